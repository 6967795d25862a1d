import { Problem } from "../../../base/problem.ts";
import { count } from "../../../base/text.ts";
import type { StoredTable } from "../../../duckdb/stored-table.ts";

export const TIMEOUT_SECONDS = 600;

const MAX_ROWS = 1_000_000;
const MAX_SHAPE_MB = 400;

export function checkSize({ name, rows, shapeBytes = 0 }: StoredTable): void {
  if (rows <= MAX_ROWS && shapeBytes <= MAX_SHAPE_MB * 1e6) return;
  throw new Problem(
    "too_large",
    `${name} has ${count(rows, "row")} and ${Math.round(shapeBytes / 1e6)} MB of shapes. The limits are ${count(MAX_ROWS, "row")} and ${MAX_SHAPE_MB} MB.`,
    { fixHint: "Use query to take a part of it, or to simplify its shapes." },
  );
}
