import { Problem } from "../../../../base/problem.ts";
import { identifier } from "../../../../duckdb/sql.ts";
import {
  findColumn,
  numbered,
  ROW,
  type StoredTable,
  typeOf,
} from "../../../../duckdb/stored-table.ts";
import { columnNames } from "../../../../formats/columns/names.ts";
import type { Column } from "../../../../wire/values.ts";
import { type Links, labelOf, labels, STATUSES, status } from "./links.ts";
import type { Boundaries } from "./schemes.ts";

export interface Join {
  table: StoredTable;
  boundaries: Boundaries;
  links: Links;
}

const MAX_CANDIDATES = 40;

type Output = [name: string, sql: string];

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
      FROM ${links.pairs} AS pair JOIN ${numbered(table)} AS own ON own.${ROW} = pair.row GROUP BY pair.boundary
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
    LEFT JOIN ${links.pairs} AS pair ON pair.row = own.${ROW}
    LEFT JOIN ${numbered(boundaries)} AS theirs ON theirs.${ROW} = pair.boundary
    ORDER BY own.${ROW}, pair.boundary`;
}

/** The rows that someone should look at, and why. */
export function report({ table, boundaries, links }: Join): string {
  const outputs: Output[] = [
    ["row", "flagged.row + 1"],
    ["status", "flagged.status"],
    ["value", "flagged.value"],
    ["candidates", "named.names"],
    ...ownColumns(table),
  ];
  const urgency = STATUSES.map((name, at) => `WHEN ${status(name)} THEN ${at}`).join(" ");
  return `WITH flagged AS MATERIALIZED (FROM ${links.flags}),
    named AS (SELECT candidates, string_agg(label, '; ' ORDER BY list_position(candidates, boundary)) AS names
      FROM (SELECT candidates, unnest(candidates[:${MAX_CANDIDATES}]) AS boundary FROM (SELECT DISTINCT candidates FROM flagged))
      JOIN ${labels(boundaries)} USING (boundary) GROUP BY candidates)
    SELECT ${listed(outputs)} FROM flagged LEFT JOIN named USING (candidates)
    JOIN ${numbered(table)} AS own ON own.${ROW} = flagged.row ORDER BY CASE flagged.status ${urgency} END, flagged.row`;
}

/** SQL for each `boundary` that got no row, its `label`, and a `rank`: first, those in a state that has rows. */
export function emptyBoundaries({ boundaries, links }: Join): string {
  const { listing, label, schemes, rows } = boundaries;
  const parent = schemes.find(({ role }) => role === "parent");
  return `(SELECT boundary, label, row_number() OVER (ORDER BY is_among_filled DESC, boundary) AS rank FROM (
    SELECT *, bool_or(is_filled) OVER (PARTITION BY parent) AS is_among_filled FROM (
      SELECT ${ROW} AS boundary, ${labelOf(label)} AS label, ${parent ? `(${parent.texts})[1]` : "NULL"} AS parent,
        ${ROW} IN (SELECT DISTINCT boundary FROM ${links.pairs}) AS is_filled FROM ${listing} WHERE ${ROW} < ${rows}))
    WHERE NOT is_filled)`;
}

/** The boundaries that got no row, without their shapes. */
export function withoutRows(join: Join): string {
  const outputs: Output[] = [
    ["boundary", "empty.label"],
    ...plain(join.boundaries).map(({ name }): Output => [name, `theirs.${identifier(name)}`]),
  ];
  return `SELECT ${listed(outputs)} FROM ${numbered(join.boundaries)} AS theirs
    JOIN ${emptyBoundaries(join)} AS empty ON empty.boundary = theirs.${ROW} ORDER BY empty.rank`;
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
