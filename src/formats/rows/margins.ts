import { isMark } from "../columns/marks.ts";
import { END_ROWS, type GridRow } from "../reading/grid.ts";
import { shareOf } from "../reading/table.ts";
import { filledCells, looksNumeric } from "./header.ts";

const MAX_LABEL_ROWS = 3;
const FOOTNOTE =
  /^((data )?sources?|notes?|quelle|anmerkung(en)?|fuente|fonte|notas?|bron|źródło|källa|источник|出典|来源|注)\s?[:：]|^(\*+ ?\p{L}|©|# |```|---)/iu;

const isProse = (text = "") => text.split(/\s+/).length >= 4;

/** The columns in which most of `rows` that have anything have a number. */
function numberColumns(rows: GridRow[]): number[] {
  return (rows[0]?.cells ?? []).flatMap((_, at) => {
    const cells = rows.map(({ cells }) => cells[at] ?? "").filter((cell) => !isMark(cell));
    return shareOf(cells, looksNumeric) >= 0.6 ? [at] : [];
  });
}

/** Rows under the header that describe the columns again: units, long labels, HXL's hashtags. */
export function labelRows(body: GridRow[]): GridRow[] {
  const head = body.slice(0, END_ROWS);
  const isLabels = (row: GridRow, index: number) => {
    const filled = filledCells(row);
    const hashtags = filled.filter((cell) => /^#[a-z]\w*( ?\+\w+)*$/i.test(cell) && !isMark(cell));
    if (hashtags.length > Math.max(1, filled.length / 2)) return true;
    const below = head.slice(index + 1).filter(({ cells }) => cells.some(looksNumeric));
    const numbers = numberColumns(below);
    const words = numbers.map((at) => row.cells[at] ?? "").filter(Boolean);
    // A word that comes again further down stands for a missing figure, in a row of data.
    const recurs = (at: number) =>
      row.cells[at] && below.some(({ cells }) => cells[at] === row.cells[at]);
    if (below.length < 2 || row.cells.length < 2 || words.length === 0) return false;
    if (
      words.some(
        (word) =>
          looksNumeric(word) || (/(^|\s)[<>~]?\d[\d.,]* ?\S{0,3}$/.test(word) && !isProse(word)),
      )
    )
      return false;
    if (numbers.some(recurs)) return false;
    const isUnits = row.cells.every((cell, at) => numbers.includes(at) || isMark(cell));
    if (isUnits) return words.some((word) => !isMark(word) || word === "-");
    const labels = new Set(words.filter((word) => !isMark(word)));
    return labels.size > 1 || [...labels].some((label) => label.split(/[\s!]+/).length > 2);
  };
  const end = head.findIndex((row, index) => index === MAX_LABEL_ROWS || !isLabels(row, index));
  return head.slice(0, Math.max(0, end));
}

/** The last rows, if they are text with no figures, from one that starts as a note does. */
export function footnoteRows(body: GridRow[]): GridRow[] {
  const numbers = numberColumns(body.filter((row) => filledCells(row).length > 1));
  const usual = body.filter((row) => filledCells(row).length > 1);
  const isText = (row: GridRow) =>
    filledCells(row).length === 1
      ? !looksNumeric(filledCells(row)[0]) || FOOTNOTE.test(row.cells[0] ?? "")
      : numbers.length > 0 &&
        numbers.every(
          (at) => !row.cells[at] || !(looksNumeric(row.cells[at]) || isMark(row.cells[at])),
        );
  const start = body.findLastIndex((row) => !isText(row)) + 1;
  if (usual.length === 0)
    return body.slice(start).filter(({ cells }) => /^```/.test(cells[0] ?? ""));
  const longest = Math.max(0, ...body.slice(0, start).map(({ cells }) => cells[0]?.length ?? 0));
  const first = body.findIndex((row, index) => {
    if (index < start) return false;
    const text = filledCells(row).join(" ");
    const afterGap = row.number > (body[index - 1]?.number ?? Infinity) + 1;
    const standsOut = text.length > 2 * longest && filledCells(row).length === 1;
    return FOOTNOTE.test(text) || (index > 0 && isProse(text) && (afterGap || standsOut));
  });
  return first < 0 ? [] : body.slice(first);
}
