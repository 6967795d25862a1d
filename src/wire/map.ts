import { z } from "zod";
import { geoIntentSchema } from "../geoui/intent.ts";
import { layerStyleSchema } from "./style.ts";

/** Our GeoUI extension, under the prefix `plumbline`. */
export const PLUMBLINE_EXTENSION_URI = "urn:plumbline:geoui:thread-layers:v1.0.0";

export const threadLayerSchema = z.object({
  /** The short name of a layer or an image. */
  id: z.string().max(200),
  visible: z.boolean().default(true),
  opacity: z.number().min(0).max(1).nullish(),
  title: z.string().max(300).optional(),
  style: layerStyleSchema.optional(),
});

/** Two of the thread's images, either side of a divider. */
export const swipeSchema = z.object({
  left: z.string(),
  right: z.string(),
  value: z.number().min(0).max(100).default(50),
});

/** The first layer is drawn lowest, and all of them above the intent's own `layers`. */
export const plumblineFields = {
  "plumbline:layers": z.array(threadLayerSchema).max(200).default([]),
  "plumbline:swipe": swipeSchema.nullish(),
};

export const mapIntentSchema = geoIntentSchema.safeExtend(plumblineFields);

export const mapDocumentSchema = z.object({
  revision: z.number().int().min(0),
  intent: mapIntentSchema,
});

export type ThreadLayer = z.output<typeof threadLayerSchema>;
export type MapIntent = z.output<typeof mapIntentSchema>;
export type MapDocument = z.output<typeof mapDocumentSchema>;

export function emptyMapIntent(): MapIntent {
  return mapIntentSchema.parse({ geoui_extensions: [PLUMBLINE_EXTENSION_URI] });
}
