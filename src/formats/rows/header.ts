import { END_ROWS, type GridRow } from "../reading/grid.ts";
import type { Findings } from "../reading/table.ts";

/** The rows that name the columns: none, one, or a few that do so together. */
export interface Header {
  rows: GridRow[];
  names: string[];
  /** The number of the table's first row, header included. */
  start: number;
}

const MAX_HEADER_ROWS = 3;

export const filledCells = ({ cells }: GridRow): string[] => cells.filter(Boolean);

export const looksNumeric = (cell = ""): boolean =>
  /^[-−+($€£]*\d[\d.,'’\s]*(e[-+]\d+)?[-%€)]?$/i.test(cell);

const isYear = (cell: string) => /^(1[89]|2[01])\d\d$/.test(cell);
const isFigure = (cell = "") => looksNumeric(cell) && !isYear(cell);
const widthOf = ({ cells }: GridRow) => cells.findLastIndex(Boolean) + 1;

/** `given` is the user's choice of row, which is taken as it is. */
export function findHeader(sample: GridRow[], given: number | undefined, found: Findings): Header {
  if (given === 0) return { rows: [], names: [], start: 0 };
  if (given) {
    const row = sample.find(({ number }) => number === given);
    if (!row) throw new Error(`Row ${given} is empty, so it cannot be the header.`);
    return { rows: [row], names: row.cells, start: given };
  }
  const rows = sample.slice(0, END_ROWS);
  const index = startOfTable(rows);
  const first = rows[index];
  if (!first || isData(first, rows[index + 1])) {
    if (first) found.notes.push("No row names the columns, so they are numbered.");
    return { rows: [], names: [], start: first?.number ?? 0 };
  }
  const stacked = stackedRows(rows, index);
  const start = stacked[0]?.number ?? 0;
  if (stacked.length > 1) {
    found.notes.push(`Rows ${start} to ${stacked.at(-1)?.number} together name the columns.`);
    return { rows: stacked, names: joinedNames(stacked), start };
  }
  if (
    !hasRowNames(
      first,
      sample.slice(index + 1).filter((row) => widthOf(row) > 1),
    )
  )
    return { rows: stacked, names: first.cells, start };
  found.doubts.push(
    'Every row has one cell more than the header, as R writes tables, so the first column was named "row_name".',
  );
  return { rows: stacked, names: ["row_name", ...first.cells.slice(0, -1)], start };
}

/** The first row that is about as wide as most, unless a fuller row of names follows it. */
function startOfTable(rows: GridRow[]): number {
  const widths = rows.map((row) => filledCells(row).length);
  const typical = widths.toSorted((a, b) => a - b)[widths.length >> 1] ?? 0;
  const isComment = (index: number) =>
    /^(#|\/\/|```)/.test(rows[index]?.cells[0] ?? "") &&
    (widths[index] ?? 0) < Math.max(typical, 2);
  // "Exported:, today" can be as wide as a narrow table.
  const isDetail = (index: number) =>
    widths[index] === 2 &&
    rows.slice(index, index + 10).some((row, at, [first]) => {
      const follows = at > 0 && row.number > (rows[index + at - 1]?.number ?? 0) + 1;
      const isMarked = first && /[:：]$/.test(filledCells(first)[0] ?? "");
      return at > 0 && (follows || isMarked) && isHeading(rows, index + at, follows && !isMarked);
    });
  let index = Math.max(
    0,
    widths.findIndex((width, at) => width > typical / 2 && !isComment(at) && !isDetail(at)),
  );
  const isNames = (at: number) =>
    widths[index] === 1 ? !rows[at]?.cells.some(isFigure) : isHeading(rows, at);
  while (
    (widths[index + 1] ?? 0) > (widths[index] ?? 0) &&
    isNames(index + 1) &&
    !isIndexed(rows[index])
  )
    index++;
  return index;
}

/** Words with figures under them. If `alone`, no row above may have figures in the same place. */
function isHeading(rows: GridRow[], index: number, alone = false): boolean {
  const row = rows[index];
  if (!row || row.cells.some(isFigure)) return false;
  const below = rows.slice(index + 1, index + 4);
  if (!alone) return below.some(({ cells }) => cells.some(isFigure));
  return row.cells.some(
    (cell, at) =>
      cell &&
      below.length > 0 &&
      below.slice(0, 2).every(({ cells }) => looksNumeric(cells[at])) &&
      !rows.slice(1, index).every(({ cells }) => looksNumeric(cells[at])),
  );
}

function isData({ cells: first }: GridRow, next: GridRow | undefined): boolean {
  return (
    first.some(isFigure) &&
    (next?.cells ?? []).every(
      (cell, at) => !looksNumeric(cell) || !first[at] || looksNumeric(first[at]),
    )
  );
}

/** R and pandas leave the name of their first column empty. */
function isIndexed(row: GridRow | undefined): boolean {
  const [first, ...others] = row?.cells.slice(0, widthOf(row)) ?? [];
  return first === "" && others.length > 1 && others.every(Boolean);
}

/** Takes in the row above or below for as long as that tells more columns apart. */
function stackedRows(rows: GridRow[], index: number): GridRow[] {
  const told = (stack: GridRow[]) => new Set(joinedNames(stack).filter(Boolean)).size;
  const isGroups = (row: GridRow | undefined) =>
    row && widthOf(row) > 1 && !/[:：]$/.test(row.cells[0] ?? "");
  let [from, to] = [index, index + 1];
  while (to - from < MAX_HEADER_ROWS) {
    const stack = rows.slice(from, to);
    const helps = (start: number, end: number) => {
      const larger = rows.slice(start, end);
      const isUnbroken = larger.at(-1)?.number === (larger[0]?.number ?? 0) + end - start - 1;
      return isUnbroken && told(larger) > told(stack);
    };
    if (isGroups(rows[from - 1]) && helps(from - 1, to)) from--;
    else if (namesParts(rows, to, stack) && helps(from, to + 1)) to++;
    else break;
  }
  return rows.slice(from, to);
}

/** Whether a row has words, above figures, wherever `stack` leaves a column without a name. */
function namesParts(rows: GridRow[], index: number, stack: GridRow[]): boolean {
  const names = joinedNames(stack);
  const below = rows.slice(index + 1, index + 4);
  const unnamed = (rows[index]?.cells ?? []).flatMap((cell, at) =>
    cell && (!names[at] || names.indexOf(names[at]) < at) ? [at] : [],
  );
  return (
    isHeading(rows, index) &&
    unnamed.length > 0 &&
    unnamed.every((at) => below.some(({ cells }) => isFigure(cells[at])))
  );
}

/** A group's name stands over its first column only, and holds until the next one. */
function joinedNames(stack: GridRow[]): string[] {
  const lowest = stack.at(-1)?.cells ?? [];
  const levels = stack.map(({ cells }) => {
    let group = "";
    return cells.map((cell, at) => {
      group = cell || (lowest[at] ? group : "");
      return cells === lowest ? cell : group;
    });
  });
  return lowest.map((_, at) =>
    [...new Set(levels.map((cells) => cells[at]).filter(Boolean))].join(" "),
  );
}

function hasRowNames(header: GridRow, body: GridRow[]): boolean {
  const width = widthOf(header);
  const full = body.filter((row) => widthOf(row) === width + 1);
  return (
    filledCells(header).length === width &&
    full.every(({ cells }) => cells[0]) &&
    full.length > Math.max(1, body.length * 0.7) &&
    body.every((row) => widthOf(row) <= width + 1) &&
    new Set(full.map(({ cells }) => cells[0])).size === full.length
  );
}
