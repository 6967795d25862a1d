import { identifier, literal } from "../../../../duckdb/sql.ts";
import type { StoredTable } from "../../../../duckdb/stored-table.ts";
import { US_STATES } from "../../../../sources/gazetteer/us-states.ts";
import type { Source } from "../../../../wire/values.ts";

/** One way to refer to a boundary: a column, or a system of codes. */
export interface Scheme {
  /** What `boundary_on` calls it. */
  name: string;
  /** A `parent` holds several boundaries, as a state does. A `group` is any other shared value. */
  role: "name" | "code" | "parent" | "group";
  /** SQL for the list of texts that stand for one boundary. */
  texts: string;
  /** What a person calls it, where another system has the same codes for other boundaries. */
  title?: string;
  /** Headers that point to it. */
  header?: RegExp;
  /** It is never taken unasked over another scheme that fits. */
  isRare?: boolean;
  /** It means nothing without a parent, so only a column with such a header is read as it. */
  isPartial?: boolean;
}

/** Boundaries, and what a join needs to know of them. */
export interface Boundaries extends StoredTable {
  /**
   * SQL for their numbered rows, with whatever else `label` and `schemes` read. Rows past the last
   * are boundaries that no longer exist, and list their `SUCCESSORS`.
   */
  listing: string;
  /** SQL for how one is shown to someone who must choose. */
  label: string;
  /** Of two that fit alike, the earlier is taken. */
  schemes: Scheme[];
  /** Words that may be left out of a name at this level, such as "county". */
  kinds: string[];
  /** For built-in outlines, which are all that there are of their kind. */
  builtIn?: {
    /** How far out an edge may be. */
    edgeMeters: number;
    /** The country that they are all in. */
    country?: string;
    /** Names of what is larger than any parent, whose rows are totals. */
    wider: string[];
    /** The boundaries to use for a table of parents. */
    parents?: string;
  };
  /** Runs a query on them once for all threads, where they never change. */
  derive?(select: string): Promise<string>;
  /** Where their shapes came from. */
  sources?: Source[];
  notes: string[];
}

export const SUCCESSORS = "plumbline_successors";

export const cellText = (name: string): string => `nullif(trim(${identifier(name)}::VARCHAR), '')`;

export function columnScheme(name: string, role: Scheme["role"]): Scheme {
  return { name, role, texts: `[${cellText(name)}]` };
}

/** SQL for the value that `pairs` gives a text, or else NULL. */
export function lookUp(text: string, pairs: [key: string, sql: string][]): string {
  return `MAP {${pairs.map(([key, sql]) => `${literal(key)}: ${sql}`).join(", ")}}[${text}]`;
}

/** SQL for every way to write the US state that a text names, or NULL if it names none. */
export function stateSpellings(text: string): string {
  const pairs = US_STATES.flatMap(({ fips, postal, name, otherNames }) => {
    const all = [name, postal, fips, `US-${postal}`, `${fips}000`, ...otherNames];
    return all.slice(0, 4).map((key): [string, string] => [key, literal(all.join("/"))]);
  });
  return `string_split(${lookUp(text, pairs)}, '/')`;
}
