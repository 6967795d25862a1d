import {
  DOUBLE,
  type DuckDBConnection,
  type DuckDBListValue,
  DuckDBScalarFunction,
  LIST,
  listValue,
} from "@duckdb/node-api";
import { indexNearest, type Spot } from "../../geometry/nearest.ts";

const MAX_K = 1000;
const MAX_PAIRS = 20_000_000;
/** A pair of rows is one number: the first row times this, plus the second. */
const PAIR_BASE = 2 ** 26;

/** No degree is longer than 111,700 m, and the widest are those nearest the equator. */
const SPOT = `
CREATE MACRO _spot(id, g) AS list_transform([ST_PointOnSurface(g)], lambda _on: [id, ST_X(_on), ST_Y(_on), 111700 * sqrt(
  greatest(ST_YMax(g) - ST_Y(_on), ST_Y(_on) - ST_YMin(g)) ** 2
  + (greatest(ST_XMax(g) - ST_X(_on), ST_X(_on) - ST_XMin(g)) * cos(radians(greatest(ST_YMin(g), -ST_YMax(g), 0)))) ** 2)])[1];`;

/**
 * Neighbours are searched for one after another, which the processor's cache makes far quicker.
 * Where `a` already has a column of a new one's name, it comes second and DuckDB renames it.
 */
const NEAREST = `
CREATE MACRO nearest(a, b, k := 1) AS TABLE
  WITH _a AS MATERIALIZED (SELECT row_number() OVER () AS _a_row, * FROM query_table(a)),
  _b AS MATERIALIZED (
    SELECT row_number() OVER () AS _b_row, COLUMNS('(?s)(.*)') AS 'nearest_\\1' FROM query_table(b)),
  _candidates AS (
    SELECT unnest(_nearest_pairs(
      (SELECT coalesce(flatten(list(_spot(_a_row, geometry) ORDER BY ST_Hilbert(geometry))), []) FROM _a WHERE NOT ST_IsEmpty(geometry)),
      (SELECT coalesce(flatten(list(_spot(_b_row, nearest_geometry) ORDER BY ST_Hilbert(nearest_geometry))), []) FROM (
        SELECT _b_row, nearest_geometry FROM _b WHERE NOT ST_IsEmpty(nearest_geometry)
        QUALIFY row_number() OVER (PARTITION BY hash(nearest_geometry) ORDER BY _b_row) <= k)),
      coalesce(k, 0)))::BIGINT AS _pair),
  _kept AS (
    SELECT _a_row, _b_row, distance_m(_a.geometry, _b.nearest_geometry) AS distance_m
    FROM _candidates JOIN _a ON _a_row = _pair // ${PAIR_BASE} JOIN _b ON _b_row = _pair % ${PAIR_BASE}),
  _joined AS (
    SELECT _best.distance_m, _b.*, _a.* FROM _a
    LEFT JOIN (FROM _kept QUALIFY row_number() OVER (PARTITION BY _a_row ORDER BY distance_m, _b_row) <= k) _best USING (_a_row)
    LEFT JOIN _b USING (_b_row))
  SELECT COLUMNS(lambda _name: NOT regexp_matches(_name, '^(nearest_|distance_m$|_[ab]_row$)')), COLUMNS('^nearest_'), distance_m
  FROM _joined ORDER BY _a_row, distance_m, _b_row;`;

/** Adds `nearest(a, b, k)`. A tree picks the few pairs worth measuring, which SQL alone cannot. */
export async function addNearest(connection: DuckDBConnection): Promise<void> {
  connection.registerScalarFunction(
    DuckDBScalarFunction.create({
      name: "_nearest_pairs",
      parameterTypes: [LIST(DOUBLE), LIST(DOUBLE), DOUBLE],
      returnType: LIST(DOUBLE),
      // Or DuckDB could work it out more than once, while planning.
      volatile: true,
      mainFunction(_info, input, output) {
        for (let row = 0; row < input.rowCount; row++) {
          const [from, to, k] = input.getRowValues(row) as [
            DuckDBListValue,
            DuckDBListValue,
            number,
          ];
          output.setItem(row, listValue(pairs(spotsIn(from), spotsIn(to), k)));
        }
        output.flush();
      },
    }),
  );
  await connection.run(SPOT + NEAREST);
}

function pairs(from: Spot[], to: Spot[], k: number): number[] {
  if (!Number.isInteger(k) || k < 1 || k > MAX_K) {
    throw new Error(`nearest needs a whole k from 1 to ${MAX_K.toLocaleString("en-US")}.`);
  }
  const candidatesFor = indexNearest(to, k);
  const found: number[] = [];
  for (const spot of from) {
    for (const id of candidatesFor(spot)) found.push(spot.id * PAIR_BASE + id);
    if (found.length > MAX_PAIRS) {
      throw new Error("nearest has too many pairs to measure. Use fewer rows, or a smaller k.");
    }
  }
  return found;
}

function spotsIn({ items }: DuckDBListValue): Spot[] {
  const spots: Spot[] = [];
  for (let at = 0; at < items.length; at += 4) {
    const numbers = items.slice(at, at + 4) as [number, number, number, number];
    const [id, longitude, latitude, radius] = numbers;
    if (numbers.every(Number.isFinite)) spots.push({ id, point: [longitude, latitude], radius });
  }
  return spots;
}
