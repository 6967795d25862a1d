import type { Geometry } from "geojson";
import { LRUCache } from "lru-cache";
import { Problem } from "../../base/problem.ts";
import { count } from "../../base/text.ts";
import type { Engine, Session } from "../../duckdb/engine.ts";
import { readFooter } from "../../duckdb/footer.ts";
import { readParquet } from "../../duckdb/sql.ts";
import type { GivenTable } from "../../duckdb/worker/protocol.ts";
import { indexPolygons, type PolygonIndex } from "../../geometry/polygon-index.ts";

const MAX_FEATURES = 50_000;
/** About three million corners. */
const MAX_GEOMETRY_BYTES = 50e6;
const KEPT_BYTES = 2e6;
/** What a row's objects weigh beside its corners. */
const ROW_BYTES = 100;

/** A layer's polygons, ready to be searched. */
export interface Area extends PolygonIndex {
  /** One for each row of the layer. */
  geometries: (Geometry | null)[];
}

/** A search follows on the buffer that it is for, and one boundary is searched for many things. */
const geometriesByFile = new LRUCache<string, (Geometry | null)[]>({ maxSize: KEPT_BYTES });

/** A layer's shapes as JavaScript objects, hence the limit. They are shared, so change none. */
export async function readGeometries(
  engine: Engine,
  layerFile: string,
  signal?: AbortSignal,
): Promise<(Geometry | null)[]> {
  const known = geometriesByFile.get(layerFile);
  if (known) return known;
  const { rows, shapeBytes } = await readFooter(layerFile, engine, signal);
  if (rows > MAX_FEATURES || shapeBytes > MAX_GEOMETRY_BYTES)
    throw new Problem(
      "too_large",
      `That layer is too large for this: the limits are ${count(MAX_FEATURES, "row")} and ${MAX_GEOMETRY_BYTES / 1e6} MB of shapes. Filter or simplify it with query first.`,
    );
  const geometries: (Geometry | null)[] = [];
  const select = `SELECT geometry FROM ${readParquet(layerFile)}`;
  for await (const batch of engine.batches(select, { signal, isBounded: true }))
    for (const { geometry } of batch) geometries.push(geometry as Geometry | null);
  geometriesByFile.set(layerFile, geometries, { size: shapeBytes + (rows + 1) * ROW_BYTES });
  return geometries;
}

export async function readArea(
  engine: Engine,
  layerFile: string,
  signal?: AbortSignal,
): Promise<Area> {
  const geometries = await readGeometries(engine, layerFile, signal);
  const index = indexPolygons(geometries);
  if (index.boxes.length === 0)
    throw new Problem(
      "invalid_area",
      "That layer has no polygon, so nothing can be inside it. get_search_area gives it a radius.",
    );
  return { ...index, geometries };
}

/** The area's row that a candidate belongs to, and how far it is from that row's centre or line. */
export interface Placement {
  feature: number;
  meters: number;
}

export interface AreaFilter<Cells> {
  /** SELECTs the rows to consider. */
  candidates: string;
  /** The only columns that become JavaScript objects. */
  columns: (keyof Cells & string)[];
  place(cells: Cells): Placement | undefined;
}

/** The candidates that `sift` placed, with `area_feature` and `area_meters`. */
export const SIFTED = "(FROM candidates POSITIONAL JOIN placed WHERE area_feature IS NOT NULL)";

const UNPLACED = [null, null];

/** Places a session's candidates. A statement that is given the result can read `SIFTED`. */
export async function sift<Cells>(
  session: Session,
  { candidates, columns, place }: AreaFilter<Cells>,
): Promise<GivenTable> {
  // Streamed with the rows, a statement that reads Parquet would be planned twice.
  await session.run(`CREATE TEMP TABLE candidates AS ${candidates}`);
  const rows: GivenTable["rows"] = [];
  for await (const batch of session.batches(`SELECT ${columns.join(", ")} FROM candidates`)) {
    for (const row of batch) {
      const placement = place(row as Cells);
      rows.push(placement ? [placement.feature, placement.meters] : UNPLACED);
    }
  }
  return { name: "placed", columns: { area_feature: "INTEGER", area_meters: "DOUBLE" }, rows };
}
