import { ChevronLeft, ChevronRight } from "lucide-react";
import { type ReactNode, useMemo, useState } from "react";
import { count } from "../../src/base/text.ts";
import type { Column } from "../../src/wire/values.ts";
import { IconButton } from "../ui/button.tsx";
import { Chip } from "../ui/chip.tsx";
import { SearchBox } from "../ui/search-box.tsx";
import { Empty, Failed, Loading } from "../ui/status.tsx";
import { readableColumns } from "./cells.ts";
import { ColumnHeader, describeFilter } from "./column-header.tsx";
import { RowGrid } from "./row-grid.tsx";
import { type Row, type RowQuery, type RowSource, rowsBetween, useFirstPage } from "./use-rows.ts";
import "./data-table.css";

/** Firefox lays out nothing taller than 17.8 million pixels, so longer tables come in parts. */
const PART_ROWS = 500_000;

export interface TableSelection {
  rows: number[];
  onChange: (rows: number[]) => void;
}

interface DataTableProps {
  label: string;
  source: RowSource;
  columns: Column[];
  /** Which rows are shown, and in what order. */
  query: RowQuery;
  onQuery: (changes: RowQuery) => void;
  selection?: TableSelection;
  /** Controls for the end of the toolbar, given the rows that pass the search and filters. */
  tools?: (narrowing: RowQuery | undefined, total: number) => ReactNode;
}

/** A table of any length, sorted, searched, filtered and paged by its source. */
export function DataTable(props: DataTableProps) {
  const { label, source, columns: all, query, onQuery, selection, tools } = props;
  const { search, filters = [], sort: [sort] = [], rowNumbers: only } = query;
  const [wantedPart, setPart] = useState(0);
  const narrowing = { search, filters, rowNumbers: only };
  const { data: page, error, isPlaceholderData, refetch } = useFirstPage(source, query);
  const columns = useMemo(() => readableColumns(all), [all]);
  const selected = useMemo(() => new Set(selection?.rows), [selection?.rows]);

  const total = page?.total ?? 0;
  const parts = Math.ceil(total / PART_ROWS);
  const part = wantedPart < parts ? wantedPart : 0;
  const offset = part * PART_ROWS;
  const length = Math.min(total - offset, PART_ROWS);

  async function pick({ number }: Row, place: number, from?: number): Promise<void> {
    const next = new Set(selected);
    if (from !== undefined) {
      const between = await rowsBetween(
        source,
        query,
        Math.min(place, from),
        Math.max(place, from),
      );
      for (const other of between) next.add(other);
    } else if (!next.delete(number)) next.add(number);
    selection?.onChange([...next]);
  }

  const headers = columns.map((column) => {
    const own = sort?.column === column.name ? sort : undefined;
    return (
      <ColumnHeader
        key={column.name}
        column={column}
        sorted={own && (own.descending ? "descending" : "ascending")}
        onSort={() =>
          onQuery({
            sort: own?.descending ? [] : [{ column: column.name, descending: Boolean(own) }],
          })
        }
        onFilter={(filter) =>
          onQuery({
            filters: [
              ...filters.filter((other) => describeFilter(other) !== describeFilter(filter)),
              filter,
            ],
          })
        }
      />
    );
  });

  const isNarrowed = Boolean(search) || filters.length > 0;
  // In stored order a row's number is its place, so a row picked on the map can be scrolled to.
  const isInStoredOrder = !isNarrowed && !sort && !only && parts === 1;
  const revealed = isInStoredOrder && selected.size === 1 ? selection?.rows[0] : undefined;
  return (
    <div className="data-table" aria-busy={isPlaceholderData}>
      <div className="table-tools">
        <SearchBox
          label="Search rows"
          initial={search}
          onSearch={(text) => onQuery({ search: text || undefined })}
        />
        <ul className="chips" aria-label="Filters">
          {filters.map((filter) => (
            <Chip
              key={describeFilter(filter)}
              label={describeFilter(filter)}
              onRemove={() => onQuery({ filters: filters.filter((other) => other !== filter) })}
            />
          ))}
        </ul>
        <span className="hint" role="status">
          {parts > 1 &&
            `${(offset + 1).toLocaleString()} to ${(offset + length).toLocaleString()} of `}
          {page && count(total, "row")}
          {page && columns.length === 0 && ", with only a shape and no other column"}
        </span>
        {parts > 1 && (
          <span>
            <IconButton
              small
              icon={ChevronLeft}
              label="Earlier rows"
              disabled={part === 0}
              onClick={() => setPart(part - 1)}
            />
            <IconButton
              small
              icon={ChevronRight}
              label="Later rows"
              disabled={part === parts - 1}
              onClick={() => setPart(part + 1)}
            />
          </span>
        )}
        <span className="grow" />
        {tools?.(isNarrowed ? narrowing : undefined, total)}
      </div>
      {error && <Failed onRetry={refetch}>{error.message}</Failed>}
      {!page && !error && <Loading>Reading rows…</Loading>}
      {page && total === 0 && (
        <Empty>
          {isNarrowed ? "No row passes the search and filters." : "This result has no rows."}
        </Empty>
      )}
      {page && total > 0 && (
        <RowGrid
          {...{ label, source, query, columns, headers, offset, length, selected, revealed }}
          sample={page.rows}
          onPick={selection && pick}
        />
      )}
    </div>
  );
}
