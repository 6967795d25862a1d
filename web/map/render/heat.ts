import type {
  ExpressionSpecification as Expression,
  HeatmapLayerSpecification,
  MapLibreMap,
} from "maplibre-gl";
import { isRecord } from "../../../src/base/json.ts";
import { HEAT_COLORS } from "../../../src/map/look.ts";
import { TILE_COUNT_FIELD, TILE_WEIGHT_FIELD } from "../../../src/map/tiles.ts";
import { STANDS_FOR } from "./paint.ts";

const RADIUS = 24;
/** MapLibre spreads a point as a Gaussian of this height, and of a third of the radius in width. */
const PEAK = 1 / Math.sqrt(2 * Math.PI);
/** A square cell of this side weighs its points as that Gaussian does. */
const CELL = RADIUS / 3 / PEAK;

export function heatLook(
  layerId: string,
  by: { field: string } | undefined,
  opacity: number,
): Pick<HeatmapLayerSpecification, "paint" | "metadata"> {
  const weight: Expression = by
    ? ["max", 0, ["to-number", ["coalesce", ["get", TILE_WEIGHT_FIELD], ["get", by.field]], 0]]
    : STANDS_FOR;
  const stops = HEAT_COLORS.flatMap((stop, index) => [(index + 1) / HEAT_COLORS.length, stop]);
  const clear = `${HEAT_COLORS[0]}00`;
  return {
    metadata: { weight: by?.field },
    paint: {
      "heatmap-weight": weight,
      "heatmap-color": ["interpolate", ["linear"], ["heatmap-density"], 0, clear, ...stops],
      "heatmap-intensity": ["to-number", ["global-state", layerId]],
      "heatmap-radius": RADIUS,
      "heatmap-opacity": opacity,
    },
  };
}

/**
 * Stretches each heat layer's colours over the densities in view. Any fixed scale would be all
 * white for one table or zoom, and blank for another.
 */
export function balanceHeat(map: MapLibreMap): void {
  let stale = true;
  for (const event of ["moveend", "sourcedata"] as const) {
    map.on(event, () => {
      stale = true;
    });
  }
  map.on("idle", () => {
    if (!stale) return;
    stale = false;
    for (const id of map.getLayersOrder()) {
      const layer = map.getLayer(id);
      if (layer?.type !== "heatmap" || !isRecord(layer.metadata)) continue;
      const weights = cellWeights(map, layer, layer.metadata.weight).sort((a, b) => b - a);
      // One crowded cell should not dim all the others.
      const dense = weights[Math.floor(weights.length / 200)];
      if (dense) map.setGlobalStateProperty(id, 1 / (PEAK * dense));
    }
  });
}

function cellWeights(
  map: MapLibreMap,
  { source, sourceLayer }: { source: string; sourceLayer?: string },
  field: unknown,
): number[] {
  const { clientWidth, clientHeight } = map.getContainer();
  const middle = map.getCenter().lng;
  // A point near a tile's edge is in its neighbour too.
  const features = new Map(map.querySourceFeatures(source, { sourceLayer }).map((f) => [f.id, f]));
  const cells = new Map<string, number>();
  for (const { geometry, properties } of features.values()) {
    if (geometry.type !== "Point" && geometry.type !== "MultiPoint") continue;
    const [longitude = 0, latitude = 0] = geometry.coordinates.flat();
    const nearestCopy = longitude + 360 * Math.round((middle - longitude) / 360);
    const { x, y } = map.project([nearestCopy, latitude]);
    if (x < 0 || y < 0 || x > clientWidth || y > clientHeight) continue;
    const own =
      typeof field === "string"
        ? Math.max(Number(properties[TILE_WEIGHT_FIELD] ?? properties[field]) || 0, 0)
        : (properties[TILE_COUNT_FIELD] ?? 1);
    const cell = `${Math.floor(x / CELL)} ${Math.floor(y / CELL)}`;
    cells.set(cell, (cells.get(cell) ?? 0) + own);
  }
  return [...cells.values()];
}
