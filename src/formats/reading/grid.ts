import { count } from "../../base/text.ts";
import type { Reading } from "../../wire/files.ts";
import { filledCells, findHeader, type GridRow, looksNumeric, startsWithUnits } from "./header.ts";
import { Stage } from "./stage.ts";
import { quoted, someRows, type Table } from "./table.ts";

const HEAD_ROWS = 100;
const FOOT_ROWS = 10;
const TOTAL = /^((grand |sub)?totals?|totale|totaal|sum|summe|gesamt|insgesamt):?$/i;
const FOOTNOTE = /^((data )?sources?|notes?|quelle|fuente|fonte)\s?:|^(\*+ ?\p{L}|©|# |```)/iu;

/** Finds the table in rows of cells as people lay them out: titles, gaps, totals and footnotes. */
export class Grid {
  readonly #stage: Stage;
  readonly #reading: Reading;
  readonly #notes: string[] = [];
  readonly #sums: number[] = [];
  readonly #overlong = { total: 0, first: [] as number[] };
  /** The first rows until the header is found, and from then on the last ones. */
  #held: GridRow[] = [];
  #header: GridRow | undefined;
  #width = 0;

  constructor(folder: string, reading: Reading) {
    this.#stage = new Stage(folder);
    this.#reading = reading;
  }

  add(number: number, untrimmed: string[]): void {
    const cells = untrimmed.map((cell) => cell.trim());
    if (!cells.some(Boolean)) return;
    this.#held.push({ number, cells });
    if (!this.#header) {
      if (this.#held.length < HEAD_ROWS || number <= (this.#reading.headerRow ?? 0)) return;
      this.#takeHeader();
    }
    if (this.#held.length > HEAD_ROWS) this.#release(FOOT_ROWS);
  }

  /** Undefined if every row was empty. */
  finish(): Table | undefined {
    if (!this.#header && this.#held.length === 0) return undefined;
    const header = this.#header ?? this.#takeHeader();
    this.#takeFooter();
    const { total, first } = this.#overlong;
    if (total) {
      this.#notes.push(
        `There are more cells than column names in ${someRows(total, first)} of the file, so values there may have shifted.`,
      );
    }
    const table = this.#stage.finish(header.cells, { reading: this.#reading });
    return {
      ...table,
      notes: [...this.#notes, ...table.notes],
      reading: { headerRow: header.number, ...table.reading },
    };
  }

  #takeHeader(): GridRow {
    const { headerRow } = this.#reading;
    const { index, isHeader } =
      headerRow === undefined
        ? findHeader(this.#held)
        : {
            index: headerRow && this.#held.findIndex(({ number }) => number === headerRow),
            isHeader: headerRow > 0,
          };
    if (index < 0) throw new Error(`Row ${headerRow} is empty, so it cannot be the header.`);
    const above = this.#held.splice(0, index);
    if (above[0]) {
      this.#notes.push(
        `Left out ${count(above.length, "row")} above the table, starting ${quoted(filledCells(above[0]).join(" "))}.`,
      );
    }
    if (!isHeader) this.#notes.push("No row names the columns, so they are numbered.");
    this.#header = (isHeader && this.#held.shift()) || { number: 0, cells: [] };
    const units =
      isHeader && headerRow === undefined && startsWithUnits(this.#held) && this.#held.shift();
    if (units)
      this.#notes.push(
        `Left out row ${units.number}, which gives units: ${quoted(filledCells(units).join(", "))}.`,
      );
    this.#width = this.#header.cells.findLastIndex(Boolean) + 1;
    return this.#header;
  }

  #takeFooter(): void {
    const isFootnote = (row: GridRow) => {
      const [text = "", ...others] = filledCells(row);
      return this.#width > 1 && others.length === 0 && FOOTNOTE.test(text);
    };
    const footnotes = this.#held.splice(this.#held.findLastIndex((row) => !isFootnote(row)) + 1);
    this.#release(1);
    const [last] = this.#held;
    if (last?.cells.some((cell) => TOTAL.test(cell))) {
      const addsUp = last.cells.some((cell, column) => {
        const sum = this.#sums[column];
        return sum && Math.abs(roughValue(cell) / sum - 1) < 1e-4;
      });
      if (addsUp) this.#held = [];
      this.#notes.push(
        addsUp
          ? `Left out row ${last.number}, which is the total of the others.`
          : `Row ${last.number} may be a total, but was kept: it is not the sum of the others.`,
      );
    }
    this.#release(0);
    if (footnotes[0]) {
      this.#notes.push(
        `Left out ${count(footnotes.length, "row")} below the table, starting ${quoted(filledCells(footnotes[0]).join(" "))}.`,
      );
    }
  }

  /** Passes on all but the last `keeping` rows. */
  #release(keeping: number): void {
    for (const { number, cells } of this.#held.splice(0, this.#held.length - keeping)) {
      if (this.#width && cells.findLastIndex(Boolean) >= this.#width) {
        if (this.#overlong.total++ < 5) this.#overlong.first.push(number);
      }
      this.#stage.add(
        cells.map((cell, column) => {
          if (!cell) return null;
          this.#sums[column] = (this.#sums[column] ?? 0) + roughValue(cell);
          return this.#stage.cell(column, cell);
        }),
      );
    }
  }
}

/** Good enough to recognise a total before the decimal mark is known. */
function roughValue(cell: string): number {
  if (!looksNumeric(cell)) return 0;
  return (
    Number(cell) || Number(cell.replace(/[^-\d.,]|[.,](?=\d{3}\b)/g, "").replace(",", ".")) || 0
  );
}
