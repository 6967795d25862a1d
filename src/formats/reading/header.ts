export interface GridRow {
  /** As a spreadsheet or an editor shows it, from 1. */
  number: number;
  cells: string[];
}

export const filledCells = ({ cells }: GridRow): string[] => cells.filter(Boolean);

export const looksNumeric = (cell = ""): boolean =>
  /^[-−+($€£]*\d[\d.,\s]*(e[-+]\d+)?[%€)]?$/i.test(cell);

const isYear = (cell: string) => /^(1[89]|2[01])\d\d$/.test(cell);
const isFigure = (cell = "") => looksNumeric(cell) && !isYear(cell);

/** Where the table starts among a sheet's first rows, none of which is empty. */
export function findHeader(rows: GridRow[]): { index: number; isHeader: boolean } {
  const widths = rows.map((row) => filledCells(row).length);
  const typical = widths.toSorted((a, b) => a - b)[widths.length >> 1] ?? 0;
  const isComment = (index: number) =>
    /^(#|\/\/|```)/.test(rows[index]?.cells[0] ?? "") &&
    (widths[index] ?? 0) < Math.max(typical, 2);
  let index = Math.max(
    0,
    widths.findIndex((width, at) => width > typical / 2 && !isComment(at)),
  );

  // Group names, or "Exported:, today", may lie above a fuller row of names.
  const hasFigures = (at: number) => rows[at]?.cells.some(isFigure) ?? false;
  const isNames = (at: number) =>
    !hasFigures(at) && (widths[index] === 1 || [1, 2, 3].some((below) => hasFigures(at + below)));
  while (
    (widths[index + 1] ?? 0) > (widths[index] ?? 0) &&
    isNames(index + 1) &&
    !isIndexed(rows[index])
  )
    index++;

  const [first = [], second = []] = rows.slice(index, index + 2).map(({ cells }) => cells);
  const isData =
    first.some(isFigure) &&
    second.every((cell, at) => !looksNumeric(cell) || !first[at] || looksNumeric(first[at]));
  return { index, isHeader: !isData };
}

/** Whether the first of the rows under a header has only words, and only above numbers. */
export function startsWithUnits([first, ...others]: GridRow[]): boolean {
  const below = others.slice(0, 3);
  const isUnit = (cell: string, column: number) =>
    cell.length <= 16 &&
    !looksNumeric(cell) &&
    below.every(({ cells }) => looksNumeric(cells[column]));
  const cells = first?.cells ?? [];
  return (
    below.length > 1 &&
    cells.length > 1 &&
    cells.every((cell, column) => !cell || isUnit(cell, column)) &&
    cells.some((cell) => /\p{L}|%|^-$/u.test(cell) && !/^n\/?a$/i.test(cell))
  );
}

/** R and pandas leave the name of their first column empty. */
function isIndexed(row: GridRow | undefined): boolean {
  const [first, ...others] = row?.cells ?? [];
  return first === "" && others.length > 1 && others.every(Boolean);
}
