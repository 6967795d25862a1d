import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { newId } from "../../base/ids.ts";
import { cleanText, count } from "../../base/text.ts";
import { literal } from "../../duckdb/sql.ts";
import type { Reading } from "../../wire/files.ts";
import { columnNames } from "../columns/names.ts";
import { ColumnProfile } from "../columns/profile.ts";
import { type TypingHints, typeColumns } from "../columns/types.ts";
import { MAX_COLUMNS, someNames, type Table } from "./table.ts";

/** What every parser is given. */
export interface ParseJob {
  file: string;
  /** For its working files. */
  folder: string;
  reading: Reading;
}

const FULL_WIDTH_NUMBER = /^[０-９．，－]+$/;
const FLUSH_CHARACTERS = 1 << 20;
const MAX_ROW_BYTES = 256 << 20;

/** Writes rows of text where DuckDB can read them, and learns each column's type on the way. */
export class Stage {
  rows = 0;
  readonly profiles: ColumnProfile[] = [];
  readonly #file: string;
  #pending = "";
  #longestRow = 0;
  #garbledCells = 0;

  constructor(folder: string) {
    this.#file = join(folder, `${newId()}.ndjson`);
  }

  /** Notes a cell's content, and gives it as it should be passed to `add`. */
  cell(column: number, text: string, { isText = false } = {}): string {
    if (column >= MAX_COLUMNS) throw new Error(`It has more than ${count(MAX_COLUMNS, "column")}.`);
    while (this.profiles.length <= column) this.profiles.push(new ColumnProfile());
    let clean = text;
    if (/[^ -~]/.test(text)) {
      clean = cleanText(text).normalize(FULL_WIDTH_NUMBER.test(text) ? "NFKC" : "NFC");
      if (clean.includes("\uFFFD")) this.#garbledCells++;
    }
    if (isText) this.profiles[column]?.seeText(clean);
    else this.profiles[column]?.see(clean);
    return clean;
  }

  add(cells: (string | null)[], wkb?: Uint8Array): void {
    const line = JSON.stringify({ cells, wkb: wkb && Buffer.from(wkb).toString("hex") });
    this.rows++;
    this.#longestRow = Math.max(this.#longestRow, line.length);
    if (line.length > MAX_ROW_BYTES) throw new Error(`Row ${this.rows} is too large.`);
    this.#pending += `${line}\n`;
    if (this.#pending.length > FLUSH_CHARACTERS) this.#flush();
  }

  /** A column with neither a name nor any content is left out. */
  finish(given: string[], hints: TypingHints & { shapes?: boolean }): Table {
    this.#flush();
    const width = Math.max(given.length, this.profiles.length);
    const names = columnNames(
      Array.from({ length: width }, (_, index) => given[index] ?? ""),
      hints.shapes ? ["geometry"] : [],
    );
    const columns = names.flatMap((name, index) => {
      const profile = this.profiles[index] ?? new ColumnProfile();
      const isUsed = given[index] || profile.filled || profile.missing.size;
      return isUsed ? [{ name, cell: `staged.cells[${index + 1}]`, profile }] : [];
    });
    const { expressions, notes, reading } = typeColumns(columns, hints);
    if (hints.shapes) expressions.push("ST_GeomFromWKB(from_hex(staged.wkb)) AS geometry");

    const renamed = names.filter(
      (name, index) => /_\d+$/.test(name) && given[index] && name !== given[index],
    );
    if (renamed.length) notes.push(`Renamed, as the name was taken: ${someNames(renamed)}.`);
    if (this.#garbledCells) {
      notes.push(
        `Some characters could not be read, in ${count(this.#garbledCells, "cell")}. Set encoding, to windows-1252 for example.`,
      );
    }
    const select = `SELECT ${expressions.join(", ")}
      FROM read_json(${literal(this.#file)}, format = 'newline_delimited', hive_partitioning = false,
        columns = {cells: 'VARCHAR[]', wkb: 'VARCHAR'},
        maximum_object_size = ${Math.max(1 << 24, this.#longestRow * 3)}) AS staged`;
    return { select, notes, reading };
  }

  #flush(): void {
    appendFileSync(this.#file, this.#pending);
    this.#pending = "";
  }
}
