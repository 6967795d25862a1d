import { count, cut } from "../../base/text.ts";
import { literal } from "../../duckdb/sql.ts";
import type { SetAsideRow } from "../../wire/reading.ts";
import {
  cellNames,
  type GridRow,
  type GridTable,
  rowsWhere,
  type Sample,
  sampleOf,
} from "../reading/grid.ts";
import type { ImportJob } from "../reading/job.ts";
import { quoted, someRows } from "../reading/table.ts";
import { filledCells, findHeader, type Header } from "./header.ts";
import { footnoteRows, labelRows } from "./margins.ts";

const MAX_SHOWN_ROWS = 100;
const MAX_SHOWN_CELLS = 30;
const MAX_REPEATS = 10_000;

/** The rows of a grid that are data: all but its header, and those that have been set aside. */
export class Body {
  readonly names: string[];
  readonly table: GridTable;
  /** The number of the grid's last row. */
  readonly last: number;
  /** The sample holds every row. */
  readonly isSmall: boolean;
  readonly #sample: GridRow[];
  readonly #header: number[];
  readonly #kept: Set<number>;
  readonly #aside = new Map<number, SetAsideRow["reason"]>();

  constructor(table: GridTable, sample: Sample, header: Header, kept: number[]) {
    this.table = table;
    this.names = header.names;
    this.last = sample.last;
    this.isSmall = sample.isWhole;
    this.#sample = sample.rows;
    this.#header = header.rows.map(({ number }) => number);
    this.#kept = new Set(kept);
  }

  get select(): string {
    const others = [0, ...this.#header, ...this.#aside.keys()];
    return `FROM (${this.table.select}) WHERE row NOT IN (${others})`;
  }

  get sample(): GridRow[] {
    return this.#sample.filter(
      ({ number }) => !this.#aside.has(number) && !this.#header.includes(number),
    );
  }

  /** Whether the user has put that row back. */
  keeps(row: number): boolean {
    return this.#kept.has(row);
  }

  /** Gives those that were set aside: all but the ones that the user has put back. */
  setAside<Row extends { number: number }>(rows: Row[], reason: SetAsideRow["reason"]): Row[] {
    const going = rows.filter(({ number }) => !this.keeps(number) && !this.#aside.has(number));
    for (const { number } of going) this.#aside.set(number, reason);
    return going;
  }

  /** Puts the rows that were set aside where the user can see them. */
  async report(job: ImportJob): Promise<void> {
    if (this.#aside.size === 0) return;
    const first = [...this.#aside.keys()].sort((a, b) => a - b).slice(0, MAX_SHOWN_ROWS);
    const rows = await rowsWhere(this.table, `row IN (${first})`, MAX_SHOWN_ROWS, job);
    this.table.setAside = {
      total: this.#aside.size - first.length + rows.length,
      rows: rows.map(({ number, cells }) => ({
        row: number,
        reason: this.#aside.get(number) ?? "chosen",
        cells: cells
          .slice(0, Math.min(MAX_SHOWN_CELLS, cells.findLastIndex(Boolean) + 1))
          .map((cell) => cut(cell, 200)),
      })),
    };
  }
}

/** Finds the table in rows as people lay them out, under titles and labels and above footnotes. */
export async function findBody(table: GridTable, job: ImportJob): Promise<Body> {
  const { headerRow, keepRows = [], dropRows = [] } = job.reading;
  const { names } = table.grid;
  const sample = await sampleOf(table, job, names ? 0 : headerRow);
  const { rows } = sample;
  const header = names ? { rows: [], names, start: 0 } : findHeader(rows, headerRow, table);
  const body = new Body(table, sample, header, keepRows);
  const leaveOut = (found: GridRow[], reason: SetAsideRow["reason"], where: string) => {
    const gone = body.setAside(found, reason);
    if (!gone[0]) return;
    const start = quoted(filledCells(gone[0]).join(" "));
    table.notes.push(`Left out ${count(gone.length, "row")} ${where}, starting ${start}.`);
  };

  const chosen = dropRows.map((number) => ({ number }));
  const dropped = body.setAside(chosen, "chosen").map(({ number }) => number);
  if (dropped.length)
    table.notes.push(`Left out ${someRows(dropped.length, dropped.slice(0, 5))}, as asked.`);
  if (names) return body;

  table.reading.headerRow = header.rows.at(-1)?.number ?? 0;
  const titles = rows.filter(({ number }) => number < header.start);
  leaveOut(titles, "title", "above the table");
  const below = () => body.sample.filter(({ number }) => number >= header.start);
  const labels = header.rows.length && headerRow === undefined ? labelRows(below()) : [];
  leaveOut(labels, "labels", "of labels or units under the header");
  leaveOut(footnoteRows(below()), "footnote", "below the table");
  if (header.rows.length) {
    await findRepeats(body, [...titles.slice(-5), ...header.rows, ...labels], job);
  }
  await findIrregularRows(body, job);
  return body;
}

/** Files that were put end to end bring their `top` rows with them. */
async function findRepeats(body: Body, top: GridRow[], job: ImportJob): Promise<void> {
  const { table } = body;
  if (table.grid.width < 2) return;
  const key = (cells: string[]) => cells.join("\n").toLowerCase();
  // A column that was added afterwards has a value in every row, and so also in this one.
  const isRepeat = ({ cells }: GridRow) =>
    top.some((row) => {
      const differing = cells.filter(
        (cell, at) => cell.toLowerCase() !== row.cells[at]?.toLowerCase(),
      );
      return differing.length <= (filledCells(row).length > 3 ? 1 : 0);
    });
  const shuffled = new Set(top.map(({ cells }) => key(cells.toSorted())));
  const words = [...new Set(top.flatMap(({ cells }) => cells.map((cell) => cell.toLowerCase())))];
  const isNamed = ["c0", "c1"].map(
    (cell) => `lower(coalesce(${cell}, '')) IN (${words.map(literal)})`,
  );
  const inBody = { ...table, select: body.select };
  const found = await rowsWhere(inBody, isNamed.join(" AND "), MAX_REPEATS, job);
  const numbers = (rows: GridRow[]) =>
    someRows(
      rows.length,
      rows.slice(0, 5).map(({ number }) => number),
    );

  const repeats = found.filter(isRepeat);
  const gone = body.setAside(repeats, "header");
  if (gone.length) table.notes.push(`Left out ${numbers(gone)} where the header comes again.`);
  const others = found.filter((row) => !isRepeat(row) && shuffled.has(key(row.cells.toSorted())));
  if (others.length) {
    table.doubts.push(
      `The header comes again in another order in ${numbers(others)}, so the rows after it are in the wrong columns. Upload each part by itself.`,
    );
  }
}

/** Rows that a stray separator or quote may have broken. They are kept. */
async function findIrregularRows(body: Body, { engine, signal }: ImportJob): Promise<void> {
  const { grid, reading, doubts, notes } = body.table;
  const cells = cellNames(grid);
  const width = body.names.findLastIndex(Boolean) + 1;
  const beyond = width ? cells.slice(width).map((cell) => `${cell} IS NOT NULL`) : [];
  const { separator } = reading;
  const spans =
    separator && grid.multiline
      ? cells.map(
          (cell) => `(contains(${cell}, chr(10)) AND contains(${cell}, ${literal(separator)}))`,
        )
      : [];
  const rowsWith = (tests: string[]) => {
    const filter = `FILTER (list_bool_or([${["false", ...tests]}]))`;
    return `{total: count(*) ${filter}, first: min(row, 5) ${filter}}`;
  };
  if (beyond.length + spans.length === 0) return;
  const [found] = await engine.rows<
    Record<"long" | "spanning", { total: number; first: number[] }>
  >(`SELECT ${rowsWith(beyond)} AS long, ${rowsWith(spans)} AS spanning FROM (${body.select})`, {
    signal,
  });
  if (found?.long.total) {
    doubts.push(
      `There are more cells than column names in ${someRows(found.long.total, found.long.first)} of the file, so values there may have shifted.`,
    );
  }
  if (found?.spanning.total) {
    notes.push(
      `A quoted cell runs over several lines in ${someRows(found.spanning.total, found.spanning.first)} of the file. Check that no quote was left open.`,
    );
  }
}
