import { useMemo, useState } from "react";
import type { Column } from "../../src/wire/values.ts";
import { formatCell, isNumeric } from "./cells.ts";

type Cells = Record<string, unknown>;

const WIDEST = 300;

function widthOf(column: Column, rows: Cells[]): number {
  const longest = Math.max(0, ...rows.map((row) => formatCell(row[column.name], column).length));
  const content = longest * (isNumeric(column) ? 8.6 : 7.4) + 26;
  return Math.min(Math.max(content, column.name.length * 7.2 + 60), WIDEST);
}

/** Pixels for each column. They only ever grow, so the table holds still as its rows change. */
export function useWidths(columns: Column[], sample: Cells[], inView: Cells[]): number[] {
  const [kept, keep] = useState<number[]>([]);
  const sampled = useMemo(
    () => columns.map((column) => widthOf(column, sample)),
    [columns, sample],
  );
  const widths = columns.map((column, at) =>
    Math.max(kept[at] ?? 0, sampled[at] ?? 0, widthOf(column, inView)),
  );
  if (widths.some((width, at) => width !== kept[at])) keep(widths);
  return widths;
}
