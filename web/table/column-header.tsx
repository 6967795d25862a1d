import { ArrowDown, ArrowUp, ListFilter } from "lucide-react";
import { type FormEvent, useState } from "react";
import type { RowFilter } from "../../src/wire/rows.ts";
import type { Column } from "../../src/wire/values.ts";
import { Button, IconButton } from "../ui/button.tsx";
import { Field } from "../ui/field.tsx";
import { Popover } from "../ui/popover.tsx";
import { isNumeric } from "./cells.ts";

const TESTS: { test: RowFilter["test"]; words: string }[] = [
  { test: "contains", words: "contains" },
  { test: "=", words: "is" },
  { test: "!=", words: "is not" },
  { test: ">=", words: "is at least" },
  { test: ">", words: "is over" },
  { test: "<=", words: "is at most" },
  { test: "<", words: "is under" },
  { test: "empty", words: "is empty" },
  { test: "filled", words: "is not empty" },
];

export function describeFilter({ column, test, value = "" }: RowFilter): string {
  return `${column} ${TESTS.find((one) => one.test === test)?.words} ${value}`.trim();
}

function FilterForm({ column, onAdd }: { column: Column; onAdd: (filter: RowFilter) => void }) {
  const [test, setTest] = useState<RowFilter["test"]>(isNumeric(column) ? ">=" : "contains");
  const [typed, setTyped] = useState("");
  const takesValue = test !== "empty" && test !== "filled";
  const takesNumber = isNumeric(column) && test !== "contains";

  function submit(event: FormEvent): void {
    event.preventDefault();
    const value = takesNumber ? Number(typed) : typed;
    onAdd({ column: column.name, test, ...(takesValue && { value }) });
  }

  return (
    <form className="stack" onSubmit={submit}>
      <Field label={`Keep rows where ${column.name}`}>
        {(control) => (
          <select
            {...control}
            value={test}
            onChange={({ target }) => setTest(TESTS[target.selectedIndex]?.test ?? test)}
          >
            {TESTS.map((one) => (
              <option key={one.test} value={one.test}>
                {one.words}
              </option>
            ))}
          </select>
        )}
      </Field>
      {takesValue && (
        <input
          className="input"
          aria-label="Value"
          type={
            takesNumber ? "number" : column.type === "DATE" && test !== "contains" ? "date" : "text"
          }
          step="any"
          required
          value={typed}
          onChange={({ target }) => setTyped(target.value)}
        />
      )}
      <Button variant="primary" type="submit">
        Filter
      </Button>
    </form>
  );
}

interface ColumnHeaderProps {
  column: Column;

  sorted?: "ascending" | "descending";
  onSort: () => void;
  onFilter: (filter: RowFilter) => void;
}

export function ColumnHeader({ column, sorted, onSort, onFilter }: ColumnHeaderProps) {
  const [filtering, setFiltering] = useState(false);
  const label = `Filter ${column.name}`;
  function add(filter: RowFilter): void {
    setFiltering(false);
    onFilter(filter);
  }
  return (
    <th scope="col" aria-sort={sorted} data-numeric={isNumeric(column)}>
      <div>
        <button
          type="button"
          className="grid-sort"
          title={`Sort by ${column.name}`}
          onClick={onSort}
        >
          <span className="truncate">{column.name}</span>
          {sorted && (sorted === "ascending" ? <ArrowUp /> : <ArrowDown />)}
        </button>
        <Popover
          label={label}
          open={filtering}
          onOpenChange={setFiltering}
          trigger={<IconButton small className="grid-filter" icon={ListFilter} label={label} />}
        >
          <FilterForm column={column} onAdd={add} />
        </Popover>
      </div>
    </th>
  );
}
