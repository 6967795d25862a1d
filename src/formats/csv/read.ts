import { pipeline } from "node:stream/promises";
import { CsvError, type Options, parse } from "csv-parse";
import { parse as parseAll } from "csv-parse/sync";
import { literal } from "../../duckdb/sql.ts";
import { decode } from "../reading/decode.ts";
import { Stage, type TextJob, tidied } from "../reading/stage.ts";
import { newTable, type Table } from "../reading/table.ts";

const SEPARATORS = new Map([
  ["\t", "tabs"],
  [";", "semicolons"],
  [",", "commas"],
  ["|", "bars"],
]);
const HEAD_CHARACTERS = 1 << 16;
const MAX_GAPS = 20;
/** Past this, planning how to tidy each column takes DuckDB longer than parsing takes us. */
const MAX_WIDTH = 200;
const EXCEL_HINT = /^"?sep=(.)"?(?=[\r\n])/i;

const dialect = (delimiter: string): Options => ({
  delimiter,
  record_delimiter: ["\r\n", "\n", "\r"],
  relax_column_count: true,
  relax_quotes: true,
  ltrim: delimiter !== "\t" && delimiter !== " ",
  max_record_size: 64 << 20,
});

/**
 * CSV and its kin. DuckDB reads a long, regular file of UTF-8 by itself, and strictly. Whatever it
 * cannot read, or would read otherwise, goes through a parser that forgives what people type.
 */
export async function parseDelimited(job: TextJob): Promise<Table[]> {
  const { file, encoding, reading } = job;
  let head = "";
  for await (const chunk of decode(file, encoding)) {
    head += chunk;
    if (head.length > HEAD_CHARACTERS) break;
  }
  if ((head.match(/[^\P{Cc}\s]/gu)?.length ?? 0) > Math.max(4, head.length / 20)) {
    throw new Error(
      "It is not text, nor any other kind of file that can be read. If it is text, set encoding.",
    );
  }
  const separator = reading.separator ?? EXCEL_HINT.exec(head)?.[1] ?? guessSeparator(head);
  const isLong = head.length > HEAD_CHARACTERS;
  const table =
    (isLong && encoding === "utf-8" && !job.irregular && leftToDuckDb(file, head, separator)) ||
    (await parseRows(job, head, separator));
  if (!table) return [];
  table.notes.unshift(
    `Read as ${encoding} text, separated by ${SEPARATORS.get(separator) ?? JSON.stringify(separator)}.`,
  );
  return [{ ...table, reading: { separator } }];
}

function leftToDuckDb(file: string, head: string, separator: string): Table | undefined {
  const rows: string[][] = parseAll(head, { ...dialect(separator), skip_records_with_error: true });
  const lines = head.split(/\r\n?|\n/);
  const width = rows.reduce((widest, { length }) => Math.max(widest, length), 0);
  // DuckDB passes over an empty line without counting it.
  const gaps = rows
    .slice(0, -1)
    .flatMap((cells, index) => (cells.length === 1 && !cells[0] ? [index] : []));
  const isUnusual =
    EXCEL_HINT.test(head) ||
    head.includes(`${separator} "`) ||
    lines.some((line) => /^\s+$/.test(line));
  if (isUnusual || width < 2 || width > MAX_WIDTH || gaps.length > MAX_GAPS) return undefined;

  const names = Array.from({ length: width }, (_, at) => `c${at}`);
  // Padding short rows is refused where a cell holds a line break, so it is asked for only if needed.
  const pads = !rows.some((cells) => cells.some((cell) => cell.includes("\n")));
  const select = `SELECT ${names.map((name) => `${tidied(name)} AS ${name}`)}
    FROM read_csv(${literal(file)}, auto_detect = false, header = false, delim = ${literal(separator)},
      quote = '"', escape = '"', strict_mode = true, null_padding = ${pads}, hive_partitioning = false,
      columns = {${names.map((name) => `${name}: 'VARCHAR'`)}})`;
  return newTable(select, { grid: { width, gaps, multiline: !pads } });
}

/** Undefined if every row is empty. */
async function parseRows(
  { file, folder, encoding }: TextJob,
  head: string,
  separator: string,
): Promise<Table | undefined> {
  const stage = new Stage(folder);
  let number = -1;
  const parser = parse(dialect(separator)).on("data", (cells: string[]) => {
    try {
      stage.addLine(++number, cells);
    } catch (error) {
      parser.destroy(error as Error);
    }
  });
  await pipeline(async function* () {
    // The parser is slow on every row that is not as wide as the first, which may be a title.
    // So an empty row 0 goes before it.
    yield `${separator.repeat(usualWidth(head, separator).width - 1)}\r\n`;
    let isFirst = true;
    for await (const chunk of decode(file, encoding)) {
      yield isFirst ? chunk.replace(EXCEL_HINT, "") : chunk;
      isFirst = false;
    }
  }, parser).catch((error) => {
    const isUnclosed = error instanceof CsvError && /QUOTE_NOT_CLOSED|MAX_RECORD/.test(error.code);
    throw isUnclosed
      ? new Error(`A quote opens in row ${number + 1} and never closes. Close it or remove it.`)
      : error;
  });
  return stage.rows ? stage.finish() : undefined;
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
