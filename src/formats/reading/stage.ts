import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { newId } from "../../base/ids.ts";
import { cleanText, count } from "../../base/text.ts";
import { literal } from "../../duckdb/sql.ts";
import type { Reading } from "../../wire/reading.ts";
import { type Grid, MAX_COLUMNS, newTable, type Table } from "./table.ts";

/** What every parser is given. */
export interface ParseJob {
  file: string;
  /** For its working files. */
  folder: string;
  reading: Reading;
}

export interface TextJob extends ParseJob {
  encoding: string;
  /** DuckDB has refused the file, so do not offer it again. */
  irregular?: boolean;
}

const FULL_WIDTH_NUMBER = /^[０-９．，－]+$/;
const FLUSH_CHARACTERS = 1 << 20;
const MAX_ROW_BYTES = 256 << 20;

/** SQL that tidies a cell as `Stage` does, for text that DuckDB reads by itself. */
export function tidied(cell: string): string {
  const narrowed = `if(regexp_matches(${cell}, '${FULL_WIDTH_NUMBER.source}'),
    translate(${cell}, '０１２３４５６７８９．，－', '0123456789.,-'), nfc_normalize(${cell}))`;
  const isTidy = `${cell} >= '!' AND strlen(${cell}) = length(${cell}) AND NOT suffix(${cell}, ' ') AND NOT suffix(${cell}, chr(9))
    AND NOT contains(${cell}, chr(0))`;
  return String.raw`if(${isTidy}, ${cell},
    nullif(regexp_replace(${narrowed}, '^[\s\pZ\x{FEFF}]+|[\s\pZ]+$|\x00', '', 'g'), ''))`;
}

/** Writes rows of text where DuckDB can read them. What they mean is worked out there. */
export class Stage {
  rows = 0;
  readonly #file: string;
  #pending = "";
  #width = 0;
  #longestRow = 0;
  #garbledCells = 0;
  #multiline = false;

  constructor(folder: string) {
    this.#file = join(folder, `${newId()}.ndjson`);
  }

  /** A sheet's or a text file's row, under the number that it is shown with. An empty one is none. */
  addLine(row: number, untrimmed: (string | undefined)[]): void {
    const cells = Array.from(untrimmed, (cell) => cell?.trim() || null);
    if (cells.some(Boolean)) this.add(row, cells);
  }

  add(row: number, given: (string | null)[], wkb?: Uint8Array): void {
    this.#width = Math.max(this.#width, given.findLastIndex((cell) => cell != null) + 1);
    if (this.#width > MAX_COLUMNS)
      throw new Error(`It has more than ${count(MAX_COLUMNS, "column")}.`);
    const cells = given.map((cell) => (cell && /[^ -~]/.test(cell) ? this.#tidy(cell) : cell));
    const line = JSON.stringify({ row, cells, wkb: wkb && Buffer.from(wkb).toString("hex") });
    this.rows++;
    this.#longestRow = Math.max(this.#longestRow, line.length);
    if (line.length > MAX_ROW_BYTES) throw new Error(`Row ${row} is too large.`);
    this.#pending += `${line}\n`;
    if (this.#pending.length > FLUSH_CHARACTERS) this.#flush();
  }

  finish(known: Omit<Grid, "width"> = {}): Table {
    this.#flush();
    const width = Math.max(this.#width, known.names?.length ?? 0);
    const cells = Array.from({ length: width }, (_, at) => `cells[${at + 1}] AS c${at}`);
    const select = `SELECT ${["row", ...cells, ...(known.shapes ? ["wkb"] : [])].join(", ")}
      FROM read_json(${literal(this.#file)}, format = 'newline_delimited', hive_partitioning = false,
        columns = {row: 'BIGINT', cells: 'VARCHAR[]', wkb: 'VARCHAR'},
        maximum_object_size = ${Math.max(1 << 24, this.#longestRow * 3)})`;
    const doubts = this.#garbledCells
      ? [
          `Some characters could not be read, in ${count(this.#garbledCells, "cell")}. Set encoding, to windows-1252 for example.`,
        ]
      : [];
    return newTable(select, { grid: { ...known, width, multiline: this.#multiline }, doubts });
  }

  #tidy(cell: string): string {
    if (cell.includes("\uFFFD")) this.#garbledCells++;
    this.#multiline ||= cell.includes("\n");
    return cleanText(cell).normalize(FULL_WIDTH_NUMBER.test(cell) ? "NFKC" : "NFC");
  }

  #flush(): void {
    appendFileSync(this.#file, this.#pending);
    this.#pending = "";
  }
}
