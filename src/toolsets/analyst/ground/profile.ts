import type { StoredTable } from "../../../duckdb/stored-table.ts";
import { slowWorkers } from "../../../raster/pool.ts";
import type { Station } from "../../../raster/zonal/profile.ts";
import { Draft } from "../../../state/drafts.ts";
import type { ToolContext } from "../../../tools/tool.ts";
import type { Subject } from "./subject.ts";

const MAX_PROFILED_ROWS = 20;

/** Points along a few lines, to be measured after the layer's own shapes. */
export async function stationsOn(layer: StoredTable, shapes: string, context: ToolContext) {
  const hasLines = layer.geometryTypes?.some((type) => type.includes("LineString"));
  if (!hasLines || layer.rows > MAX_PROFILED_ROWS) return undefined;
  const file = await context.scratch("wkb");
  const stations = await slowWorkers.run(
    "stationsAlong",
    { shapes, file },
    { signal: context.signal },
  );
  return stations.length > 0 ? { file, stations } : undefined;
}

/** `values` has one for each station. */
export function profileOf(
  stations: Station[],
  values: Float64Array,
  subject: Subject,
  title: string,
): Draft {
  const records = stations.map(({ row, metres, longitude, latitude }, at) => {
    const value = values[at] ?? Number.NaN;
    return {
      line: row + 1,
      distance_m: Math.round(metres * 10) / 10,
      value: Number.isNaN(value) ? null : value,
      ...(subject.isClassed && { class: subject.classNames?.[value] ?? null }),
      longitude,
      latitude,
    };
  });
  return Draft.records(records, { title, previewRows: 0 });
}
