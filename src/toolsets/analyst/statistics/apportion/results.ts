import { identifier } from "../../../../duckdb/sql.ts";
import { marginOfSum } from "../../../../duckdb/statistics-macros.ts";
import { numbered, ROW, type StoredTable } from "../../../../duckdb/stored-table.ts";
import { columnsBeside, finite } from "../layers.ts";
import type { Amount } from "./columns.ts";
import type { Overlay } from "./overlay.ts";

/** A piece under this share of both its source and its target comes of edges that were drawn apart. */
const SLIVER = 0.001;

export interface Sharing extends Overlay {
  from: StoredTable;
  to: StoredTable;
  amounts: Amount[];
}

export const columnsOf = (amounts: Amount[]): string[] =>
  amounts.flatMap(({ column, margin }) => (margin ? [column, margin] : column));

/** `to` with its shares. A row that draws on a source with no value has none: unknown is not zero. */
export function apportioned(sharing: Sharing): { select: string; renamed?: string } {
  const { from, to, amounts, pieces } = sharing;
  const names = columnsOf(amounts);
  const cell = (name: string) => `v${names.indexOf(name)}`;
  const sums = amounts.flatMap(({ column, margin }) => {
    const value = cell(column);
    const ifKnown = (sum: string, name: string) =>
      `if(bool_or(${value} IS NULL AND matters), NULL, ${sum}) AS ${cell(name)}`;
    const total = ifKnown(`sum(${value} ORDER BY source)`, column);
    return margin ? [total, ifKnown(marginOfSum(value, cell(margin)), margin)] : total;
  });
  const { select, renamed } = columnsBeside(to, "own", [...names, "covered_share"]);
  const added = names.map((name) => `sums.${cell(name)} AS ${identifier(name)}`);
  return {
    renamed,
    select: `
      WITH parts AS (
        SELECT source, target, size / target_size AS filled, share > ${SLIVER} OR filled > ${SLIVER} AS matters,
          ${names.map((name) => `${cell(name)} * share AS ${cell(name)}`).join(", ")}
        FROM ${pieces} JOIN (
          SELECT ${ROW} AS source, ${names.map((name) => `${finite(name)} AS ${cell(name)}`).join(", ")}
          FROM ${numbered(from)}) USING (source)),
      sums AS (
        SELECT target, round(least(sum(filled), 1), 6) AS covered, ${sums.join(", ")} FROM parts GROUP BY target)
      SELECT ${[...select, ...added].join(", ")}, coalesce(sums.covered, 0) AS covered_share
      FROM ${numbered(to)} own LEFT JOIN sums ON sums.target = own.${ROW} ORDER BY own.${ROW}`,
  };
}

/** The rows of `from` that are partly or wholly in no target, with that part's shape and amounts. */
export function leftOut({ from, amounts, sources, outside }: Sharing): string {
  const names = columnsOf(amounts);
  const labels = from.columns.filter(
    ({ name, type }) => type === "VARCHAR" && name.toLowerCase() !== "share",
  );
  const cells = [
    ...labels.map(({ name }) => identifier(name)),
    ...names.map((name) => `${finite(name)} * plumbline_share AS ${identifier(name)}`),
  ];
  return `
    SELECT ${cells.join(", ")}, plumbline_share AS share, plumbline_shape AS geometry
    FROM ${numbered(from)} JOIN (
      SELECT source AS ${ROW}, share AS plumbline_share, shape AS plumbline_shape FROM ${outside} WHERE share > 0
      UNION ALL SELECT ${ROW}, 1, NULL FROM ${numbered(from)} WHERE ${ROW} NOT IN (SELECT id FROM ${sources})
    ) USING (${ROW}) ORDER BY ${ROW}`;
}
