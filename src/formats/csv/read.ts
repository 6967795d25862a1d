import { pipeline } from "node:stream/promises";
import { CsvError, type Options, parse } from "csv-parse";
import { parse as parseAll } from "csv-parse/sync";
import { decode } from "../reading/decode.ts";
import { Grid } from "../reading/grid.ts";
import type { ParseJob } from "../reading/stage.ts";
import { someRows, type Table } from "../reading/table.ts";

const SEPARATORS = new Map([
  ["\t", "tabs"],
  [";", "semicolons"],
  [",", "commas"],
  ["|", "bars"],
]);
const HEAD_CHARACTERS = 1 << 16;
const EXCEL_HINT = /^"?sep=(.)"?(?=[\r\n])/i;

const dialect = (delimiter: string): Options => ({
  delimiter,
  record_delimiter: ["\r\n", "\n", "\r"],
  relax_column_count: true,
  relax_quotes: true,
  ltrim: delimiter !== "\t" && delimiter !== " ",
  max_record_size: 64 << 20,
});

/** CSV and its kin. DuckDB's own reader drops every row after a quote that is never closed. */
export async function parseDelimited({ file, folder, reading }: ParseJob): Promise<Table[]> {
  const text = decode(file, reading.encoding);
  const chunks = text.chunks[Symbol.asyncIterator]();
  let head = "";
  while (head.length < HEAD_CHARACTERS) {
    const { done, value } = await chunks.next();
    if (done) break;
    head += value;
  }
  if ((head.match(/[^\P{Cc}\s]/gu)?.length ?? 0) > Math.max(4, head.length / 20)) {
    throw new Error(
      "It is not text, nor any other kind of file that can be read. If it is text, set encoding.",
    );
  }
  const separator = reading.separator ?? EXCEL_HINT.exec(head)?.[1] ?? guessSeparator(head);

  const grid = new Grid(folder, { ...reading, separator });
  const spanning: number[] = [];
  let number = -1;
  const parser = parse(dialect(separator)).on("data", (cells: string[]) => {
    number++;
    // A stray quote swallows the rows after it, separators and all.
    if (cells.some((cell) => cell.includes("\n") && cell.includes(separator)))
      spanning.push(number);
    try {
      grid.add(number, cells);
    } catch (error) {
      parser.destroy(error as Error);
    }
  });
  await pipeline(async function* () {
    // The parser is slow on every row that is not as wide as the first, which may be a title.
    // So an empty row 0 goes before it.
    yield `${separator.repeat(usualWidth(head, separator).width - 1)}\r\n`;
    yield head.replace(EXCEL_HINT, "");
    yield* { [Symbol.asyncIterator]: () => chunks };
  }, parser).catch((error) => {
    const isUnclosed = error instanceof CsvError && /QUOTE_NOT_CLOSED|MAX_RECORD/.test(error.code);
    throw isUnclosed
      ? new Error(`A quote opens in row ${number + 1} and never closes. Close it or remove it.`)
      : error;
  });

  const table = grid.finish();
  if (!table) return [];
  const encoding = text.encoding().toLowerCase().replace("utf8", "utf-8");
  const notes = [
    `Read as ${encoding} text, separated by ${SEPARATORS.get(separator) ?? JSON.stringify(separator)}.`,
  ];
  if (spanning.length) {
    notes.push(
      `A quoted cell runs over several lines in ${someRows(spanning.length, spanning.slice(0, 5))} of the file. Check that no quote was left open.`,
    );
  }
  return [
    {
      ...table,
      notes: [...notes, ...table.notes],
      reading: { separator, encoding, ...table.reading },
    },
  ];
}

/** The separator that gives the most rows the same number of cells. */
function guessSeparator(head: string): string {
  const scored = [...SEPARATORS.keys()].map((separator) => ({
    separator,
    ...usualWidth(head, separator),
  }));
  const [best] = scored.sort((a, b) => b.share - a.share);
  return best && best.share > 0.25 ? best.separator : ",";
}

/** The commonest number of cells above one, and the share of rows that have it. */
function usualWidth(head: string, separator: string): { width: number; share: number } {
  const rows = parseAll(head, {
    ...dialect(separator),
    skip_empty_lines: true,
    skip_records_with_error: true,
    to: 200,
  });
  const byWidth = new Map<number, number>();
  for (const { length } of rows)
    if (length > 1) byWidth.set(length, (byWidth.get(length) ?? 0) + 1);
  const [[width, times] = [1, 0]] = [...byWidth].sort((a, b) => b[1] - a[1]);
  return { width, share: times / (rows.length || 1) };
}
