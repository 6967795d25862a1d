import { z } from "zod";
import { defineExtension, type Extension, type FieldsOf, readFields } from "./extension.ts";
import { bboxSchema, type GeoIntent, type LayerRef, layerRefSchema } from "./intent.ts";
import { timeWindowSchema } from "./time.ts";

function published(name: string): Pick<Extension, "name" | "uri" | "aliases"> {
  return {
    name,
    uri: `https://nasa-impact.github.io/geoui-intent-protocol/ext/${name}/v1.0.0/schema.json`,
    aliases: [`https://geoui.org/ext/${name}/v1.0.0`, `geoui:${name}/v1.0.0`],
  };
}

const compare = defineExtension({
  ...published("compare"),
  scope: "intent",
  summary: "Sets a second side, B, against the intent's own layers and time, which are side A.",
  fields: z.object({
    layers: z.array(layerRefSchema).min(1).describe("Side B's layers, lowest first."),
    active_side: z.enum(["A", "B"]).default("A").describe("The side that the controls act on."),
    time: timeWindowSchema.nullish().describe("Side B's time. Default: side A's."),
    mode: z
      .enum(["swipe", "spy", "opacity"])
      .default("swipe")
      .describe("A divider, a lens or a blend."),
    value: z.int().min(0).max(100).default(50).describe("Where the divider is, or B's share."),
  }),
});

const chart = defineExtension({
  ...published("chart"),
  scope: "intent",
  summary: "Charts one layer's values within an area, over a range of dates.",
  fields: z.object({
    layer: z.string().describe("A layer id."),
    area: bboxSchema.nullish().describe("x1, y1, x2, y2 in the viewport's CRS."),
    time: timeWindowSchema
      .refine(({ instant }) => !instant, { error: "a chart needs start and end, not an instant" })
      .nullish()
      .describe("start and end."),
    autoload: z.boolean().default(false).describe("Draw it without waiting for a click."),
  }),
});

const rasterStyling = defineExtension({
  ...published("raster-styling"),
  scope: "layer",
  summary: "Recolours a layer, or limits it to a range of values.",
  fields: z.object({
    palettes: z.array(z.string()).nullish().describe("A palette id for each of its colormaps."),
    style: z.string().nullish().describe("A style id."),
    min: z.number().nullish().describe("Lower values are hidden. In the data's units."),
    max: z.number().nullish().describe("Higher values are hidden."),
    squash: z.boolean().default(false).describe("Fit the whole palette between min and max."),
  }),
});

/** The three extensions that the protocol publishes. */
export const extensions = { compare, chart, rasterStyling };

export const STANDARD_EXTENSIONS: readonly Extension[] = Object.values(extensions);

export type Compare = FieldsOf<typeof compare>;
export type Chart = FieldsOf<typeof chart>;
export type RasterStyling = FieldsOf<typeof rasterStyling>;

/** The layers of both sides. */
export function allLayers(intent: GeoIntent): LayerRef[] {
  return [...intent.layers, ...(readFields(compare, intent)?.layers ?? [])];
}

/** Every layer id that the intent names, the chart's included. */
export function layerIds(intent: GeoIntent): string[] {
  const charted = readFields(chart, intent)?.layer;
  const drawn = allLayers(intent).map(({ id }) => id);
  return [...new Set(charted === undefined ? drawn : [...drawn, charted])];
}

/** A copy with `change` applied to the layers of both sides. */
export function mapLayers(intent: GeoIntent, change: (layer: LayerRef) => LayerRef): GeoIntent {
  const sideB = readFields(compare, intent)?.layers;
  return {
    ...intent,
    layers: intent.layers.map(change),
    ...(sideB && { "compare:layers": sideB.map(change) }),
  };
}
