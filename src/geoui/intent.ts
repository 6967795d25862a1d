import { z } from "zod";
import { timeWindowSchema } from "./time.ts";

export const GEOUI_VERSION = "1.0.0";

export const GEOGRAPHIC = "EPSG:4326";

/** `[west, south, east, north]`, in the units of the viewport's CRS. */
export type Bbox = [number, number, number, number];

// Not a tuple: several model providers refuse the JSON Schema of one.
export const bboxSchema = z
  .array(z.number())
  .length(4, { error: "expected 4 numbers: west, south, east, north", abort: true })
  .pipe(z.tuple([z.number(), z.number(), z.number(), z.number()]))
  .refine(([, south, , north]) => south <= north, {
    error: "south is above north; the order is west, south, east, north",
  });

export const viewportSchema = z.object({
  bbox: bboxSchema.nullish(),
  crs: z.string().default(GEOGRAPHIC),
});

export const layerRefSchema = z.looseObject({
  id: z.string(),
  visible: z.boolean().default(true),
  opacity: z.number().min(0).max(1).nullish(),
});

/** The core of the protocol. Extensions' `prefix:field` keys pass through it unchecked. */
export const geoIntentSchema = z.looseObject({
  geoui_version: z.string().default(GEOUI_VERSION),
  geoui_extensions: z.array(z.string()).default([]),
  viewport: viewportSchema.prefault({}),
  time: timeWindowSchema.nullish(),
  layers: z.array(layerRefSchema).default([]).describe("The first is drawn lowest."),
});

export type Viewport = z.output<typeof viewportSchema>;
export type LayerRef = z.output<typeof layerRefSchema>;
export type GeoIntent = z.output<typeof geoIntentSchema>;

/** The JSON Schema of what a schema accepts. */
export function toJsonSchema(schema: z.ZodType): Record<string, unknown> {
  return z.toJSONSchema(schema, { io: "input" });
}

/** A geographic box across the dateline, written with east beyond 180 so that west ≤ east. */
export function unwrapBbox([west, south, east, north]: Bbox): Bbox {
  return [west, south, west > east ? east + 360 : east, north];
}
