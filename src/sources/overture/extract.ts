import type { Geometry } from "geojson";
import type { Job } from "../../duckdb/parquet.ts";
import { copyToParquet } from "../../duckdb/sql.ts";
import { indexPolygons } from "../../geometry/polygon-index.ts";
import { interiorPointOf } from "../../geometry/shapes.ts";
import { type Area, SIFTED, sift } from "./area.ts";
import { OVERTURE_TABLES, type TableName } from "./tables.ts";

interface Cells {
  longitude: number;
  latitude: number;
  geometry: Geometry | null;
}

/** Writes the rows of `sql` that belong to the area. Shapes are kept whole, not cut at its edge. */
export async function writeRowsInArea(
  name: TableName,
  sql: string,
  area: Area,
  { engine, scratch, signal }: Job,
): Promise<string> {
  const file = await scratch("parquet");
  const arePoints = "longitude" in OVERTURE_TABLES[name].columns;
  const belongs = arePoints
    ? ({ longitude, latitude }: Cells) => area.containing(longitude, latitude).length > 0
    : shapeRule(name, area);
  await engine.connected(async (session) => {
    const placed = await sift<Cells>(session, {
      candidates: `FROM ${sql}`,
      columns: arePoints ? ["longitude", "latitude"] : ["geometry"],
      place: (cells) => (belongs(cells) ? { feature: 0, meters: 0 } : undefined),
    });
    const select = `SELECT * EXCLUDE (area_feature, area_meters) FROM ${SIFTED} ORDER BY id`;
    await session.run(copyToParquet(select, file), placed);
  }, signal);
  return file;
}

function shapeRule(name: TableName, area: Area): (cells: Cells) => boolean {
  if (name !== "divisions") return ({ geometry }) => area.touches(geometry);
  // A city touches every neighbouring parish, so touching is not enough.
  const middles = area.geometries.map(interiorPointOf).filter((middle) => middle !== undefined);
  return ({ geometry }) => {
    const middle = interiorPointOf(geometry);
    if (middle && area.containing(...middle).length > 0) return true;
    const division = indexPolygons([geometry]);
    return middles.some((point) => division.containing(...point).length > 0);
  };
}
