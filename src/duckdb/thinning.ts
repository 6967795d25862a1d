import type { Engine } from "./engine.ts";
import { literal } from "./sql.ts";
import { ROW } from "./stored-table.ts";

/** An order of the rows that has nothing to do with them. Offset, as data is often made with `hash`. */
export const SHUFFLED = `hash(${ROW} + 7046029254386353131)`;

/** So many of the highest values are always drawn, and so many of the lowest. */
const EXTREMES = 25;
/** A class with less than this share of the rows has so many of its rows drawn, or all of them. */
const RARE_SHARE = 0.01;
const RARE_ROWS = 250;
const MAX_RARE_CLASSES = 12;

/** How the first of a tile's fields is read. With neither, each text is a class. */
export interface Classing {
  /** Between classes of numbers. A value on one belongs above it. */
  breaks?: number[];
  /** The values that are a class each. All others share one. */
  categories?: string[];
}

export interface TileCell {
  sql: string;
  isNumber: boolean;
}

/**
 * The rows that a sample would lose and a reader would miss: the extremes of each number, and the
 * members of rare classes. `from` is a FROM clause of `total` rows.
 */
export async function standOuts(
  engine: Engine,
  { from, total, cells }: { from: string; total: number; cells: TileCell[] },
  classing: Classing,
): Promise<number[]> {
  const [first] = cells;
  if (!first) return [];
  const ends = cells
    .filter(({ isNumber }) => isNumber)
    .flatMap(({ sql }) => ["max", "min"].map((end) => `${end}_by(${ROW}, ${sql}, ${EXTREMES})`));
  const group = classOf(first, classing);
  const selects = [
    `WITH rare AS (SELECT ${group} AS class ${from} GROUP BY 1 HAVING count(*) < ${total * RARE_SHARE}
       ORDER BY count(*), 1 LIMIT ${MAX_RARE_CLASSES})
     SELECT unnest(min_by(${ROW}, ${SHUFFLED}, ${RARE_ROWS})) AS number
     FROM (SELECT ${ROW}, ${group} AS own ${from}) JOIN rare ON own IS NOT DISTINCT FROM class GROUP BY class`,
    ...(ends.length > 0 ? [`SELECT unnest(flatten([${ends}])) ${from}`] : []),
  ];
  const sql = selects.map((select) => `(${select})`).join(" UNION ");
  const rows = await engine.rows<{ number: number }>(sql);
  return rows.map(({ number }) => number);
}

function classOf({ sql, isNumber }: TileCell, { breaks = [], categories }: Classing): string {
  if (categories?.length) {
    const listed = categories.map((value) =>
      isNumber ? `TRY_CAST(${literal(value)} AS DOUBLE)` : literal(value),
    );
    const cell = isNumber ? sql : `${sql}::VARCHAR`;
    return `if(${sql} IS NULL, -1, list_position([${listed}], ${cell}))`;
  }
  if (!isNumber) return sql;
  // With no value the sum is NULL, which is a class too.
  return ["-inf", ...breaks].map((limit) => `(${sql} >= '${limit}'::DOUBLE)::INT`).join(" + ");
}
