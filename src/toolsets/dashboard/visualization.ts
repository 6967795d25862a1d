import { randomUUID } from "node:crypto";
import { MAX_DRAWN_ROWS } from "../../map/tiles.ts";
import type { ThreadValues } from "../../state/values.ts";
import type { Value } from "../../wire/values.ts";

const TILES = new Map([
  [
    "dashboard/create_plotly_chart/figure",
    { source: "Inline Plotly", vizType: "plotly", w: 50, h: 40 },
  ],
  ["dashboard/create_data_table/table", { source: "Inline Table", vizType: "table", w: 50, h: 35 }],
  ["dashboard/create_card/card", { source: "Inline Card", vizType: "card", w: 25, h: 15 }],
]);

export interface Visualization {
  source: string;
  vizType: string;
  uuid: string;
  inlineData: unknown;
  w: number;
  h: number;
}

/** A dashboard tool's value as TethysDash takes it from an MCP result. Undefined for any other. */
export async function visualizationOf(
  value: Value,
  values: ThreadValues,
): Promise<Visualization | undefined> {
  const tile = TILES.get(value.key);
  if (!tile) return undefined;
  const { title, subtitle, w = tile.w, h = tile.h } = value.origin.arguments;
  const content = await values.read(value, { limit: MAX_DRAWN_ROWS });
  const inlineData = value.table ? { title, subtitle, data: content } : content;
  return { ...tile, uuid: randomUUID(), inlineData, w: Number(w), h: Number(h) };
}
