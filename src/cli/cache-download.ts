import { Presets, SingleBar } from "cli-progress";
import { createLog } from "../base/log.ts";
import type { Config } from "../config/index.ts";
import { openEngine } from "../duckdb/engine.ts";
import { boxesAround } from "../geometry/boxes.ts";
import { indexPolygons } from "../geometry/polygon-index.ts";
import { createGazetteer } from "../sources/gazetteer/index.ts";
import { createOverture, type Overture } from "../sources/overture/index.ts";
import { recordArea } from "../sources/overture/inventory.ts";
import { megabytes } from "../sources/overture/selection.ts";
import type { TableName } from "../sources/overture/tables.ts";
import { findPlace } from "../toolsets/analyst/places/find-place.ts";
import type { Bbox } from "../wire/values.ts";

export interface DownloadOptions {
  near?: string;
  km?: number;
  types: TableName[];
}

const MIN_DEFAULT_KM = 5;
/** A neighbourhood with no boundary is found by its centre, and routing reads other columns of a road. */
const COMPANIONS: Partial<Record<TableName, TableName[]>> = {
  divisions: ["division_points"],
  roads: ["road_network"],
};

/** Needs no database, so it can run beside a server on the same DATA_DIR. */
export async function downloadArea(
  config: Config,
  name: string,
  { near, km, types }: DownloadOptions,
) {
  const engine = await openEngine(config);
  const gazetteer = createGazetteer({ config, engine });
  const overture = createOverture({ config, engine, log: createLog(config.LOG_LEVEL) });
  try {
    const finder = { config, engine, gazetteer, overture, signal: new AbortController().signal };
    const { label, centre, boundary, radiusKm = 0 } = await findPlace(finder, { text: name, near });
    const radius = km ?? (boundary ? undefined : Math.max(radiusKm, MIN_DEFAULT_KM));
    const boxes = radius
      ? boxesAround(centre, radius * 1000)
      : indexPolygons([boundary ?? null]).boxes;
    const area = `${types.join(", ")} ${radius ? `within ${radius} km of` : "in"} ${label}`;

    const tables = types.flatMap((type) => [type, ...(COMPANIONS[type] ?? [])]);
    let [bytes, release] = [0, "OVERTURE_PLACES"];
    for (const table of tables) {
      const fetched = await withBar(overture, table, boxes, config);
      bytes += fetched.bytes;
      if (!fetched.source.release) continue;
      release = `release ${fetched.source.release}`;
      await recordArea(config, fetched.source.release, area);
    }
    return { area, source: release, bytes };
  } finally {
    await Promise.all([overture.close(), gazetteer.close()]);
    await engine.close();
  }
}

async function withBar(overture: Overture, table: TableName, boxes: Bbox[], config: Config) {
  const bar = new SingleBar(
    { format: `${table} {bar} {percentage}% of {size}, {eta_formatted} left`, noTTYOutput: true },
    Presets.shades_classic,
  );
  let bytes = 0;
  const progress = (done: number, total: number) => {
    if (done === 0) {
      bytes += total;
      bar.start(total, 0, { size: megabytes(total) });
    }
    bar.update(done);
  };
  // Rows take about twice as much room in the cache as on the wire.
  const mostBytes = (config.MAX_CACHE_MB * 1e6) / 2;
  const { source } = await overture
    .select(table, boxes, { progress, mostBytes })
    .finally(() => bar.stop());
  return { source, bytes };
}
