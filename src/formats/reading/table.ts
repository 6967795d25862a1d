import { Problem } from "../../base/problem.ts";
import { count, cut } from "../../base/text.ts";
import type { FileFacts, Question, Reading } from "../../wire/reading.ts";

/** What reading has found so far. Each step adds to it. */
export interface Findings {
  /** What was done on good evidence. */
  notes: string[];
  /** What was done on a guess that would change figures if it were wrong. */
  doubts: string[];
  questions: Question[];
  /** The choices made so far, given or guessed. */
  reading: Reading;
  setAside: FileFacts["setAside"];
}

/** One sheet or layer on its way from a file to a stored value. */
export interface Table extends Findings {
  /** Our own SQL, which gives its rows in the file's order. */
  select: string;
  /** Present while its cells are still the file's text. */
  grid?: Grid;
  /** The sheet's or layer's name. */
  part?: string;
  /** What the file says that its coordinates are in. */
  crs?: string;
  /** What it says that its columns hold. */
  types?: Reading["types"];
}

/** Says that `select` gives each row's number as `row`, and its cells as text: `c0`, `c1`, … */
export interface Grid {
  width: number;
  /** From a format that names its columns. Otherwise a header has to be found. */
  names?: string[];
  /** Columns that hold true numbers, whose decimal mark is a point in any language. */
  numeric?: number[];
  /** Columns that hold JSON's strings. */
  quoted?: number[];
  /** `select` gives no `row`. It passes over the empty lines at these places, counted from 0. */
  gaps?: number[];
  /** Some cell may hold a line break. */
  multiline?: boolean;
  /** A column to leave out. */
  unused?: number;
  /** `select` also gives `wkb`, in hex. */
  shapes?: boolean;
}

export const MAX_COLUMNS = 2000;
export const MAX_PARTS = 100;

export function newTable(select: string, known: Partial<Table> = {}): Table {
  const setAside = { total: 0, rows: [] };
  return { select, notes: [], doubts: [], questions: [], reading: {}, setAside, ...known };
}

export function unreadable(detail: string, cause?: unknown): Problem {
  return new Problem("unreadable_file", detail, { cause });
}

/** A file's own text, inside one of our sentences. */
export function quoted(text: string): string {
  return JSON.stringify(cut(text, 60));
}

/** "12 rows (3, 7, 9, …)". */
export function someRows(total: number, first: readonly number[]): string {
  return `${count(total, "row")} (${first.join(", ")}${total > first.length ? ", …" : ""})`;
}

/** `"a", "b", "c" and 4 more`. */
export function someNames(names: readonly string[], most = 6): string {
  const listed = names.slice(0, most).map(quoted).join(", ");
  return names.length > most ? `${listed} and ${names.length - most} more` : listed;
}

/** The share of `items` that pass, and 0 of none. */
export function shareOf<Item>(items: readonly Item[], test: (item: Item) => unknown): number {
  return items.filter(test).length / (items.length || 1);
}
