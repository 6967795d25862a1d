import { Problem } from "../../base/problem.ts";
import { count, cut } from "../../base/text.ts";
import type { Reading } from "../../wire/files.ts";

/** One sheet or layer on its way from a file to a stored value. */
export interface Table {
  /** Our own SQL, which gives its rows in the file's order. */
  select: string;
  /** The sheet's or layer's name. */
  part?: string;
  /** What the file says that its coordinates are in. */
  crs?: string;
  notes: string[];
  /** The choices made so far, given or guessed. */
  reading: Reading;
}

export const MAX_COLUMNS = 2000;
export const MAX_PARTS = 100;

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
