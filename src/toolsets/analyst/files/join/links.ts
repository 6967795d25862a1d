import { literal } from "../../../../duckdb/sql.ts";
import { ROW } from "../../../../duckdb/stored-table.ts";
import type { Boundaries } from "./schemes.ts";

/** Why a row is in the report, in the order in which they need attention. */
export const STATUSES = [
  "unmatched",
  "names disagree",
  "retired",
  "several boundaries",
  "another level",
  "shares a boundary",
  "may be a total",
  "near an edge",
] as const;
export type Status = (typeof STATUSES)[number];

export const status = (name: Status): string => literal(name);

/** Which boundaries each row of a table belongs to. Rows and boundaries are numbered from 0. */
export interface Links {
  /** SQL for each `row` and `boundary` that go together. */
  pairs: string;
  /** SQL for each `row` to check: its `status`, the `value` looked for, and a list of `candidates`. */
  flags: string;
  by: "location" | "key";
  /** "by location", or "on county = name". */
  description: string;
  notes: string[];
  doubts: string[];
}

export const labelOf = (label: string): string =>
  `coalesce(nullif(${label}, ''), 'row ' || (${ROW} + 1))`;

/** SQL for each `boundary` and its `label`. */
export function labels({ listing, label }: Boundaries): string {
  return `(SELECT ${ROW} AS boundary, ${labelOf(label)} AS label FROM ${listing})`;
}
