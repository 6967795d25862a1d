import { z } from "zod";
import type { Bbox } from "../geoui/intent.ts";

export const GIBS_CREDIT =
  "We acknowledge the use of imagery provided by services from NASA's Global Imagery Browse " +
  "Services (GIBS), part of NASA's Earth Science Data and Information System (ESDIS).";

/** One colour of a layer's tiles, and the values or the class that it stands for. */
const binSchema = z.object({
  color: z.string().describe("#rrggbb"),
  label: z.string(),
  low: z.number().nullable().describe("Null for a class, or for a bin that is open below."),
  high: z.number().nullable(),
});

export const colormapSchema = z.object({
  title: z.string(),
  units: z.string().optional(),
  kind: z.enum(["continuous", "discrete", "classification"]),
  minLabel: z.string().optional(),
  maxLabel: z.string().optional(),
  bins: z.array(binSchema).describe("Lowest first, without the transparent ones."),
});

export const gibsLayerSummarySchema = z.object({
  id: z.string(),
  title: z.string(),
  time: z
    .object({ start: z.string(), end: z.string(), period: z.string() })
    .optional()
    .describe("Its first and last dates, when they are known. There may be gaps between."),
});

export const gibsLayerSchema = gibsLayerSummarySchema.extend({
  base: z.boolean().describe("Whether it is an opaque picture that belongs beneath the rest."),
  tiles: z
    .string()
    .nullable()
    .describe("A Web Mercator template with {z}, {x}, {y} or {bbox-epsg-3857}, and {time}."),
  unavailable: z.string().optional().describe("Why there are no tiles."),
  incomplete: z.string().optional().describe("Why it has tiles but may lack a legend or dates."),
  maxZoom: z.int().describe("For tiles of 256 pixels."),
  dated: z.boolean(),
  periods: z.array(z.string()).describe("start/end/step. Empty if undated, or if unknown."),
  colormaps: z.array(colormapSchema).describe("Empty for a picture."),
  attribution: z.string(),
});

const seriesRowSchema = z.object({
  time: z.string(),
  mean: z.number().nullable().describe("Weighted by area. Null when no pixel had a value."),
  precision: z.number().nullable().describe("The mean of the pixels' true values is this close."),
  min: z.number().nullable(),
  max: z.number().nullable(),
  coverage: z.number().describe("The share of the area that had a value, from 0 to 1."),
  saturated: z.number().describe("The share of the values that lay beyond an end of the scale."),
});

export const gibsSeriesSchema = z.object({
  layer: z.string(),
  title: z.string(),
  units: z.string().optional(),
  rows: z.array(seriesRowSchema),
  method: z.string().describe("How the values were read, and how far they can be trusted."),
  notes: z.array(z.string()).describe("Dates that are missing or were skipped."),
});

/** The area is in degrees, and both dates are included. */
export interface SeriesQuery {
  layer: string;
  area: Bbox;
  start: string;
  end: string;
}

export type Bin = z.output<typeof binSchema>;
export type Colormap = z.output<typeof colormapSchema>;
export type GibsLayerSummary = z.output<typeof gibsLayerSummarySchema>;
export type GibsLayer = z.output<typeof gibsLayerSchema>;
export type SeriesRow = z.output<typeof seriesRowSchema>;
export type GibsSeries = z.output<typeof gibsSeriesSchema>;

/** The layer's template for one of its own times (see `resolveTime`), or null if it has none. */
export function tilesAt({ tiles }: GibsLayer, time: string | undefined): string | null {
  return tiles?.replace("{time}", time ?? "default") ?? null;
}

/** The colormaps that stand for numbers, to which palettes and limits apply. */
export function scalesOf(colormaps: Colormap[]): Colormap[] {
  return colormaps.filter(({ kind }) => kind !== "classification");
}
