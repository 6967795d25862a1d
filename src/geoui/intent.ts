import { z } from "zod";

export const GEOUI_VERSION = "1.0.0";

export const geoIntentSchema = z.looseObject({
  geoui_version: z.string().default(GEOUI_VERSION),
  geoui_extensions: z.array(z.string()).default([]),
  viewport: z
    .object({
      bbox: z.tuple([z.number(), z.number(), z.number(), z.number()]).nullish(),
      crs: z.string().default("EPSG:4326"),
    })
    .prefault({}),
  time: z
    .object({
      instant: z.string().nullish(),
      start: z.string().nullish(),
      end: z.string().nullish(),
    })
    .nullish(),
  layers: z
    .array(
      z.looseObject({
        id: z.string(),
        visible: z.boolean().default(true),
        opacity: z.number().min(0).max(1).nullish(),
      }),
    )
    .default([]),
});

export type GeoIntent = z.output<typeof geoIntentSchema>;
