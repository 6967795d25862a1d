import type { Value } from "../wire/values.ts";

/** The most rows that go to a browser whole, as GeoJSON or behind a chart. */
export const MAX_DRAWN_ROWS = 250_000;

/** In each of a chart's rows, its row number. */
export const CHART_ROW_FIELD = "_row";

/** The one layer in every vector tile. Feature ids are row numbers. */
export const TILE_LAYER = "rows";
/** Past this zoom, stretch the tiles of this one. */
export const TILE_MAX_ZOOM = 16;
/** In a crowded tile one feature stands for its neighbours. This property says for how many. */
export const TILE_COUNT_FIELD = "plumbline_count";

/** True for an extreme value or a member of a rare class, which a crowd must not hide. */
export const TILE_STAND_OUT_FIELD = "plumbline_stands_out";
/** The total of the `weight` column over the rows that a feature stands for. Negative values count as none. */
export const TILE_WEIGHT_FIELD = "plumbline_weight";

/** Whether a layer is too large to be drawn well from one GeoJSON document. */
export function prefersTiles({ table, bytes }: Value): boolean {
  return (table?.rows ?? 0) > 20_000 || Math.max(bytes, table?.shapeBytes ?? 0) > 4_000_000;
}
