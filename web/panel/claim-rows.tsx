import { useEffect, useMemo, useState } from "react";
import { count } from "../../src/base/text.ts";
import type { CitedRows } from "../../src/wire/claims.ts";
import type { Value } from "../../src/wire/values.ts";
import { formatCell, isNumeric, readableColumns } from "../table/cells.ts";
import { DataTable } from "../table/data-table.tsx";
import type { RowQuery } from "../table/use-rows.ts";
import { currentThread } from "../threads/current.ts";
import { titleOf } from "../ui/format.ts";
import { Scroller } from "../ui/scroller.tsx";
import { isMappable } from "../values/shape.ts";
import { useShownRows } from "./linked-table.tsx";

export type Part = CitedRows["parts"][number];

/** Some rows of a stored table, which are also lit on the map. */
export function StoredRows({
  value,
  rowNumbers,
  column,
}: {
  value: Value;
  rowNumbers?: number[];
  column?: string;
}) {
  const { source } = useShownRows(value);
  const [query, setQuery] = useState<RowQuery>({});
  const columns = useMemo(() => {
    // The figure's column comes straight after the first, which usually names the row.
    const [first, ...rest] = readableColumns(value.table?.columns ?? []);
    const rank = ({ name }: { name: string }) => Number(name !== column);
    return first ? [first, ...rest.sort((a, b) => rank(a) - rank(b))] : [];
  }, [value, column]);

  useEffect(() => {
    const thread = currentThread();
    if (!isMappable(value)) return;
    const lit = rowNumbers && { name: value.name, rows: rowNumbers };
    thread.set({ inspected: { ...thread.state.inspected, lit } });
    thread.viewTurn(null);
    if (rowNumbers?.length) void thread.showRows(value, rowNumbers);
    else thread.map.show(value);
  }, [value, rowNumbers]);

  return (
    <DataTable
      label={titleOf(value)}
      {...{ source, columns }}
      query={{ ...query, rowNumbers }}
      onQuery={(changes) => setQuery({ ...query, ...changes })}
    />
  );
}

/** Rows of a join, a document or a built-in table, which have no place in a stored one. */
export function ListedRows({ title, total, rows, columns: all }: Part) {
  const columns = readableColumns(all);
  return (
    <Scroller className="claim-rows" label={title}>
      <table>
        <caption className="hint">
          {rows.length < total && `The first ${rows.length.toLocaleString()} of `}
          {count(total, "row")}
        </caption>
        <thead>
          <tr>
            {columns.map((column) => (
              <th key={column.name} data-numeric={isNumeric(column)}>
                {column.name}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {[...rows.entries()].map(([place, row]) => (
            <tr key={place}>
              {columns.map((column) => (
                <td key={column.name} className="truncate" data-numeric={isNumeric(column)}>
                  {formatCell(row[column.name], column)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </Scroller>
  );
}
