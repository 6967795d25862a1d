import { identifier, readParquet } from "../duckdb/sql.ts";
import { withoutAccents } from "../sources/gazetteer/fold.ts";
import type { CitedTable, CitedTables } from "./tables.ts";

export interface Mention {
  start: number;
  end: number;
  cell: string;
}

const MAX_CELL_TOKENS = 14;

/** In lower case and without accents, with every character where it was. */
const fold = (text: string) =>
  text.replace(/\p{L}/gu, (letter) => {
    const base = withoutAccents(letter.toLowerCase());
    return base.length === letter.length ? base : letter;
  });

/** Every run of whole words in a text that could be a cell. Looking these up is one hash a row. */
export function phrasesOf(text: string): string[] {
  const tokens = [...text.matchAll(/[\p{sc=Latn}\p{sc=Cyrl}\p{M}\d]+|\S/gu)];
  const phrases = tokens.flatMap(({ index: start }, at) =>
    tokens
      .slice(at, at + MAX_CELL_TOKENS)
      .map(({ 0: last, index }) => text.slice(start, index + last.length)),
  );
  return [...new Set(phrases)].filter((phrase) => !phrase.includes("\n"));
}

/** The different cells of some text columns that are among `phrases`, in any letter case. */
export async function cellsAmong(
  phrases: string[],
  { file }: CitedTable,
  columns: string[],
  { job }: CitedTables,
): Promise<string[]> {
  if (columns.length === 0 || phrases.length === 0) return [];
  const cells = columns.map(
    (name) => `SELECT ${identifier(name)}::VARCHAR AS cell FROM ${readParquet(file)}
    WHERE strip_accents(lower(cell)) IN (FROM sought)`,
  );
  const rows = await job.engine.rows<{ cell: string }>(
    `WITH sought AS (SELECT strip_accents(lower(unnest($phrases::VARCHAR[])))) SELECT DISTINCT cell FROM (${cells.join(" UNION ALL ")})`,
    { parameters: { phrases }, signal: job.signal },
  );
  return rows.map(({ cell }) => cell);
}

/** Where a text has each cell as whole words. "West Virginia" is no mention of Virginia. */
export function mentionsOf(cells: string[], text: string): Mention[] {
  const folded = fold(text);
  const found: Mention[] = [];
  for (const cell of cells.filter((each) => each.trim()).toSorted((a, b) => b.length - a.length)) {
    // A code such as IN or OR is a word in any other case.
    const [within, sought] = cell.length <= 3 ? [text, cell] : [folded, fold(cell)];
    for (
      let start = within.indexOf(sought);
      start >= 0;
      start = within.indexOf(sought, start + 1)
    ) {
      const end = start + sought.length;
      const isPart =
        [start, end].some((at) =>
          /^[\p{sc=Latn}\p{sc=Cyrl}\d]{2}/u.test(text.slice(Math.max(at - 1, 0), at + 1)),
        ) || /^\d[.,]\d/.test(text.slice(Math.max(start - 2, 0), start + 1));
      const isInside = found.some(
        (other) =>
          other.start <= start && end <= other.end && other.end - other.start > sought.length,
      );
      if (!isPart && !isInside) found.push({ start, end, cell });
    }
  }
  return found;
}
