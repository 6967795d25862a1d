import { identifier, literal } from "../../../../duckdb/sql.ts";
import { numbered, ROW, typeOf } from "../../../../duckdb/stored-table.ts";
import { fold, foldSql } from "../../../../sources/gazetteer/fold.ts";
import type { Sides } from "./fits.ts";
import { keyColumns } from "./headers.ts";
import { status } from "./links.ts";
import type { Scheme } from "./schemes.ts";

const MAX_TRIED_MEASURES = 20;

/**
 * SQL that takes a state's own row out of a table of its counties, where it would otherwise land on
 * a county of the same name. It gives each `row` its `boundary` or `status`, and `may_be_total`.
 */
export function withoutOtherLevels(matched: string, sides: Sides, key: Scheme): string {
  const wider = (sides.boundaries.builtIn?.wider ?? []).map((name) => literal(fold(name)));
  const isWider = `boundary IS NULL AND folded IN (${["NULL", ...wider].join(", ")})`;
  return `WITH matched AS MATERIALIZED (FROM ${matched}), ${verdicts(sides, key)}
    SELECT row, value, has_kind, may_be_total,
      if(is_out, ${status("another level")}, coalesce(status, if(text IS NULL, ${status("unmatched")}, NULL))) AS status,
      if(is_out, NULL, boundary) AS boundary,
      if(is_out AND matched.boundary IS NULL, [], coalesce(candidates, [])) AS candidates
    FROM (SELECT *, coalesce(is_total OR (${isWider}), false) AS is_out FROM matched LEFT JOIN verdicts USING (row)) AS matched`;
}

/**
 * A row that names a parent is the parent's own when:
 * - it fits no boundary; or
 * - one of its numbers is the sum of the other rows in that parent, or exceeds it while the name
 *   comes twice; or, failing such a row,
 * - the table has other parents' rows, or most rows say "County" or their state and it does not.
 */
function verdicts({ table, boundaries, keys }: Sides, key: Scheme): string {
  const parents = boundaries.schemes.filter((scheme) => scheme.role === "parent");
  if (parents.length === 0)
    return "verdicts AS (SELECT 0::BIGINT AS row, false AS is_total, false AS may_be_total LIMIT 0)";
  const keyed = keyColumns(table);
  const measures = table.columns
    .filter((column) => typeOf(column) === "number" && !keyed.includes(column))
    .slice(0, MAX_TRIED_MEASURES)
    .map(({ name }, at) => ({ cell: `m${at}`, sql: `${identifier(name)}::DOUBLE` }));
  /** Whether some number, less the same number of the parent's other rows, passes a test. */
  const excess = (own: (cell: string) => string, test: (share: string) => string) => {
    const each = measures.map(
      ({ cell }) =>
        `(${own(cell)} > 0 AND ${test(`(1 + is_inside::INT - total_${cell} / ${own(cell)})`)})`,
    );
    return `coalesce(${each.join(" OR ") || "false"}, false)`;
  };
  const isNil = (share: string) => `abs(${share}) < 1e-9`;
  const isLost = `(boundary IS NULL AND status <> ${status("several boundaries")})`;
  return `spellings AS (FROM ${keys} WHERE tier = 2 AND scheme IN (${parents.map(({ name }) => literal(name))})),
    members AS MATERIALIZED (SELECT DISTINCT key AS parent, boundary FROM spellings WHERE key IN (SELECT folded FROM matched)),
    own AS (SELECT ${ROW} AS row ${measures.map(({ cell, sql }) => `, ${sql} AS ${cell}`).join("")} FROM ${numbered(table)}),
    parents AS (
      SELECT parent, count(DISTINCT boundary) = 1 AS is_whole, count(row) AS rows,
        count(DISTINCT boundary) FILTER (row IS NOT NULL) AS filled
        ${measures.map(({ cell }) => `, sum(${cell}) AS total_${cell}`).join("")}
      FROM members LEFT JOIN matched USING (boundary) LEFT JOIN own USING (row) GROUP BY parent),
    named AS (
      SELECT own.*, parents.*, matched.boundary, status, said[1] AS qualifier, members.boundary IS NOT NULL AS is_inside
      FROM matched JOIN parents ON parent = folded JOIN own USING (row)
      LEFT JOIN members ON members.parent = folded AND members.boundary = matched.boundary
      WHERE status = ${status("unmatched")} OR (${key.role === "name"} AND NOT is_fixed)),
    -- "Texas, OK" has said that it is the county in Oklahoma.
    suspects AS MATERIALIZED (
      FROM named WHERE qualifier IS NULL OR status = ${status("unmatched")}
        OR (parent, ${foldSql("qualifier")}) IN (SELECT (parent, key) FROM members JOIN spellings USING (boundary))),
    signs AS (
      SELECT EXISTS (FROM suspects WHERE ${isLost}) AS is_mixed,
        (SELECT coalesce(avg((has_kind OR contains(text, ','))::INT) >= 0.5, false) FROM matched WHERE boundary IS NOT NULL) AS says_kind),
    weighed AS (
      SELECT *, count(*) OVER alike AS copies, filled - is_inside::INT > 1 AS has_parts,
        has_parts AND is_inside AND copies * (filled - 1) = 2 * (rows - copies) AS comes_twice,
        ${excess(
          (cell) => cell,
          (share) => `${share} > -1e-9`,
        )} AS is_larger,
        ((has_parts OR is_mixed) AND ${excess((cell) => cell, isNil)}) OR (is_larger AND copies = 2 AND (comes_twice OR is_mixed)) AS is_sum,
        has_parts AND ${excess((cell) => `sum(${cell}) OVER alike`, isNil)} AS are_sum
      FROM suspects, signs WINDOW alike AS (PARTITION BY parent, boundary)),
    verdicts AS (
      SELECT row, is_larger AND has_parts AND copies = 1 AS may_be_total, CASE
        WHEN ${isLost} THEN true
        WHEN bool_or(is_sum) OVER alike THEN row = min(row) FILTER (is_sum) OVER alike
        ELSE NOT is_whole AND (are_sum OR comes_twice OR is_mixed OR says_kind) END AS is_total
      FROM weighed WINDOW alike AS (PARTITION BY parent, boundary))`;
}
