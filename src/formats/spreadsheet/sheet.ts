import { Stage } from "../reading/stage.ts";
import type { Table } from "../reading/table.ts";

/** A block of merged cells. Rows and columns count from 0. */
export interface Merge {
  startRow: number;
  endRow: number;
  startCol: number;
}

/** A number as a spreadsheet shows it, where its format changes what it means. */
export function shown(number: number, format: string, from1904 = false): string | number {
  // A ZIP or FIPS code is often a number that is only shown with its zeros.
  if (/^00+$/.test(format) && /^\d+$/.test(String(number)))
    return String(number).padStart(format.length, "0");
  const isDate = /[dy]|mmm/i.test(format);
  if (!(isDate || (/h|m:s/i.test(format) && number < 1)) || !(number >= 0 && number < 2_958_466))
    return number;
  // Excel counts a 29 February 1900.
  const epoch = from1904 ? Date.UTC(1904, 0, 1) : Date.UTC(1899, 11, number < 60 ? 31 : 30);
  const stamp = new Date(epoch + Math.round(number * 86_400) * 1000).toISOString().slice(0, 19);
  return isDate ? stamp.replace("T00:00:00", "") : stamp.slice(11);
}

/** Stages a sheet's rows. A label that is merged down over several rows belongs to each of them. */
export class Sheet {
  readonly #stage: Stage;
  readonly #starts = new Map<number, Merge[]>();
  readonly #numeric = new Set<number>();
  #open: (Merge & { value: string | number })[] = [];
  #filled = 0;

  constructor(folder: string, merges: Merge[]) {
    this.#stage = new Stage(folder);
    for (const merge of merges.filter(({ startRow, endRow }) => endRow > startRow))
      this.#starts.set(merge.startRow, [...(this.#starts.get(merge.startRow) ?? []), merge]);
  }

  /** `index` counts from 0. */
  add(index: number, cells: (string | number | undefined)[]): void {
    this.#open = this.#open.filter(({ endRow }) => endRow >= index);
    if (cells.every((cell) => cell === undefined || cell === "")) return;
    for (const { startCol, value } of this.#open) cells[startCol] = value;
    this.#filled += this.#open.length;
    for (const merge of this.#starts.get(index) ?? []) {
      const value = cells[merge.startCol] ?? "";
      // An amount that was repeated would be added up again. Years and codes stand on the left.
      const isLabel =
        typeof value === "string" ||
        merge.startCol === cells.findIndex(Boolean) ||
        /^(19|20)\d\d$/.test(String(value));
      if (isLabel) this.#open.push({ ...merge, value });
    }
    for (const [column, cell] of cells.entries())
      if (typeof cell === "number") this.#numeric.add(column);
    this.#stage.addLine(
      index + 1,
      Array.from(cells, (cell) => cell?.toString()),
    );
  }

  /** Undefined if every row was empty. */
  finish(part?: string): Table | undefined {
    if (this.#stage.rows === 0) return undefined;
    const table = this.#stage.finish({ numeric: [...this.#numeric] });
    if (this.#filled) table.notes.push("A label in merged cells was given to each of their rows.");
    return { ...table, part };
  }
}
