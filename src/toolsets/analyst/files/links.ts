import { identifier } from "../../../duckdb/sql.ts";
import { numbered, ROW } from "../../../duckdb/stored-table.ts";
import type { Boundaries } from "./boundaries.ts";

/** Which boundaries each row of a table belongs to. */
export interface Links {
  /**
   * Parquet, with one line for each row: `row`, `value` (what was looked for), `near_edge`, and the
   * lists `matches` and `near_matches`. Rows and boundaries are numbered from 0.
   */
  file: string;
  by: "location" | "key";
  /** "by location", or "on county = name". */
  description: string;
  notes: string[];
}

/** SQL for each boundary's number and label. */
export function labels(boundaries: Boundaries): string {
  return `(SELECT ${ROW} AS boundary, coalesce(nullif(${boundaries.label}, ''), 'row ' || (${ROW} + 1)) AS label
    FROM ${numbered(boundaries)})`;
}

export const cellText = (name: string): string => `nullif(trim(${identifier(name)}::VARCHAR), '')`;
