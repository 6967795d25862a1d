import { Problem } from "../../../base/problem.ts";
import { identifier, readParquet } from "../../../duckdb/sql.ts";
import {
  findColumn,
  numbered,
  ROW,
  type StoredTable,
  typeOf,
} from "../../../duckdb/stored-table.ts";
import { columnNames } from "../../../formats/columns/names.ts";
import type { Column } from "../../../wire/values.ts";
import type { Boundaries } from "./boundaries.ts";
import { type Links, labels } from "./links.ts";

export interface Join {
  table: StoredTable;
  boundaries: Boundaries;
  links: Links;
}

type Output = [name: string, sql: string];

/** SQL for each `row` and `boundary` that go together. A name that fits several goes with none. */
export function pairs({ file, by }: Links): string {
  return `(SELECT row, unnest(matches) AS boundary FROM ${readParquet(file)} WHERE ${by === "key" ? "len(matches) = 1" : "true"})`;
}

/**
 * One row for each boundary, the fullest first. Only `sum` is ever added up: other
 * columns keep a value where a boundary's rows agree, since rates and averages cannot be summed.
 */
export function byBoundary({ table, boundaries, links }: Join, sum: string[]): string {
  const summed = sum.map((name) => findColumn(table, name));
  const notNumber = summed.find((column) => typeOf(column) !== "number");
  if (notNumber)
    throw new Problem(
      "invalid_arguments",
      `${notNumber.name} is not a column of numbers, so it cannot be summed.`,
    );
  const carried = links.by === "key" ? plain(table) : summed;
  const gathered = carried.map((column, index) => {
    const cell = `own.${identifier(column.name)}`;
    const total = `sum(${cell})::${column.type.includes("INT") ? "BIGINT" : "DOUBLE"}`;
    return `, ${summed.includes(column) ? total : `if(min(${cell}) = max(${cell}), min(${cell}), NULL)`} AS c${index}`;
  });
  // No points in a county is a total of zero; no row for a county is no data.
  const cellOf = (index: number) =>
    links.by === "key" ? `gathered.c${index}` : `if(gathered.rows IS NULL, 0, gathered.c${index})`;
  const outputs: Output[] = [
    ...plain(boundaries).map(({ name }): Output => [name, `theirs.${identifier(name)}`]),
    ["row_count", "coalesce(gathered.rows, 0)"],
    ...carried.map(({ name }, index): Output => [name, cellOf(index)]),
  ];
  return `SELECT ${listed(outputs)}, theirs.geometry FROM ${numbered(boundaries)} AS theirs
    LEFT JOIN (SELECT pair.boundary, count(*) AS rows ${gathered.join("")}
      FROM ${pairs(links)} AS pair JOIN ${numbered(table)} AS own ON own.${ROW} = pair.row GROUP BY pair.boundary
    ) AS gathered ON gathered.boundary = theirs.${ROW}
    ORDER BY gathered.rows DESC NULLS LAST, theirs.${ROW}`;
}

/** Every row of the table, with its boundary's columns, and its shape unless the row has its own. */
export function byRow({ table, boundaries, links }: Join): string {
  const outputs: Output[] = [
    ...ownColumns(table),
    ...plain(boundaries).map(
      ({ name }): Output => [`boundary_${name}`, `theirs.${identifier(name)}`],
    ),
  ];
  return `SELECT ${listed(outputs)}, ${table.geometryTypes ? "own" : "theirs"}.geometry FROM ${numbered(table)} AS own
    LEFT JOIN ${pairs(links)} AS pair ON pair.row = own.${ROW}
    LEFT JOIN ${numbered(boundaries)} AS theirs ON theirs.${ROW} = pair.boundary
    ORDER BY own.${ROW}, pair.boundary`;
}

/** In the order in which they need attention. */
const STATUSES = ["unmatched", "several boundaries", "shares a boundary", "near an edge"] as const;

/** The rows that someone should look at, and why. `sharing`: whether two rows on one boundary is a fault. */
export function report(
  { table, boundaries, links }: Join,
  { sharing }: { sharing: boolean },
): string {
  const outputs: Output[] = [
    ["row", "flagged.row + 1"],
    ["status", `[${STATUSES.map((status) => `'${status}'`)}][flagged.status]`],
    ["value", "flagged.value"],
    ["candidates", "named.candidates"],
    ...ownColumns(table),
  ];
  const isShared = sharing ? "count(*) OVER (PARTITION BY matches) > 1" : "false";
  return `WITH flagged AS MATERIALIZED (FROM (
      SELECT row, value, (matches || near_matches)[:40] AS boundaries, CASE
        WHEN len(matches) = 0 THEN 1 WHEN len(matches) > 1 THEN 2 WHEN ${isShared} THEN 3 WHEN near_edge THEN 4 END AS status
      FROM ${readParquet(links.file)}) WHERE status IS NOT NULL),
    named AS (SELECT boundaries, string_agg(label, '; ' ORDER BY list_position(boundaries, boundary)) AS candidates
      FROM (SELECT boundaries, unnest(boundaries) AS boundary FROM (SELECT DISTINCT boundaries FROM flagged))
      JOIN ${labels(boundaries)} USING (boundary) GROUP BY boundaries)
    SELECT ${listed(outputs)} FROM flagged LEFT JOIN named USING (boundaries)
    JOIN ${numbered(table)} AS own ON own.${ROW} = flagged.row ORDER BY flagged.status, flagged.row`;
}

function plain({ columns }: StoredTable): Column[] {
  return columns.filter((column) => typeOf(column) !== "shape");
}

function ownColumns(table: StoredTable): Output[] {
  return plain(table).map(({ name }) => [name, `own.${identifier(name)}`]);
}

/** A name that is taken gets a number. */
function listed(outputs: Output[]): string {
  const names = columnNames(
    outputs.map(([name]) => name),
    ["geometry"],
  );
  return outputs.map(([, sql], index) => `${sql} AS ${identifier(names[index] ?? "")}`).join(", ");
}
