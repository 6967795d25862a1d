import { LocateFixed, MessageSquare, X } from "lucide-react";
import { useEffect, useEffectEvent, useMemo } from "react";
import { count } from "../../src/base/text.ts";
import type { Column, Value } from "../../src/wire/values.ts";
import { focusMessage } from "../chat/message-input.tsx";
import { api } from "../client/api.ts";
import { notifyFailure } from "../store/toasts.ts";
import { DataTable, type TableSelection } from "../table/data-table.tsx";
import type { RowQuery, RowSource } from "../table/use-rows.ts";
import { currentThread, useThread } from "../threads/current.ts";
import { Button, IconButton } from "../ui/button.tsx";
import { titleOf } from "../ui/format.ts";
import { isMappable } from "../values/shape.ts";
import { selectRows, useSelectedRows } from "./selection.ts";
import { useView } from "./use-view.ts";

const NO_COLUMNS: Column[] = [];

/** The rows that a value's table shows, as the user has narrowed and sorted them. */
export function useShownRows({ name }: Value, linked?: TableSelection) {
  const id = useThread((state) => state.id);
  const [{ search, filters, sort, onlySelected }, arrange] = useView(name);
  const own = useSelectedRows(name);
  const selected = linked?.rows ?? own;
  const source = useMemo<RowSource>(
    () => ({
      id: `${id}/${name}`,
      load: (json, signal) =>
        api("POST /threads/:id/values/:name/rows", { id, name, json, signal }),
    }),
    [id, name],
  );
  const rowNumbers = onlySelected && selected.length > 0 ? selected : undefined;
  return { source, query: { search, filters, sort, rowNumbers }, selected, arrange };
}

interface LinkedTableProps {
  value: Value;
  /** In place of the value's own selection. */
  linked?: TableSelection;
}

/** A value's table, whose selection is the map's and the chart's too. */
export function LinkedTable({ value, linked }: LinkedTableProps) {
  const { name } = value;
  const { source, query, selected: rows, arrange } = useShownRows(value, linked);
  const onlySelected = query.rowNumbers !== undefined;
  // Wherever the selection is cleared, the next one starts among all rows.
  const showAll = useEffectEvent(() => arrange({ onlySelected: false }));
  useEffect(() => {
    if (!onlySelected) showAll();
  }, [onlySelected]);

  function select(next: number[]): void {
    if (linked) linked.onChange(next);
    else selectRows(value, next);
  }

  async function selectAll(json: RowQuery): Promise<void> {
    const { rowNumbers } = await api("POST /threads/:id/values/:name/row-numbers", {
      id: currentThread().id,
      name,
      json,
    });
    select(rowNumbers);
  }

  function zoom(): void {
    void currentThread().showRows(value, rows);
    currentThread().showPane("map");
  }

  const tools = (narrowing: RowQuery | undefined, total: number) => (
    <>
      {narrowing && total > 0 && (
        <Button small onClick={() => selectAll(narrowing).catch(notifyFailure)}>
          Select {count(total, "row")}
        </Button>
      )}
      {rows.length > 0 && (
        <span className="table-selection">
          <Button
            small
            aria-pressed={onlySelected}
            onClick={() => arrange({ onlySelected: !onlySelected })}
          >
            Only the {rows.length.toLocaleString()} selected
          </Button>
          <IconButton
            small
            icon={MessageSquare}
            label="Ask about the selection"
            onClick={focusMessage}
          />
          {isMappable(value) && (
            <IconButton small icon={LocateFixed} label="Zoom to the selection" onClick={zoom} />
          )}
          <IconButton small icon={X} label="Clear the selection" onClick={() => select([])} />
        </span>
      )}
    </>
  );

  return (
    <DataTable
      label={titleOf(value)}
      source={source}
      columns={value.table?.columns ?? NO_COLUMNS}
      query={query}
      onQuery={arrange}
      selection={{ rows, onChange: select }}
      tools={tools}
    />
  );
}
