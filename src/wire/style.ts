import { z } from "zod";

const color = z.string().regex(/^#[0-9a-f]{6}$/i);

/** Fully worked out, so that the map and the legend both follow from it with no look at the rows. */
export const layerStyleSchema = z.object({
  color: z
    .discriminatedUnion("type", [
      z.object({ type: z.literal("single"), color }),
      z.object({
        type: z.literal("category"),
        field: z.string(),
        classes: z.array(z.object({ value: z.string(), color })),
        /** For values past the last class, when there are any. */
        other: color.optional(),
        noData: color.optional(),
      }),
      z.object({
        type: z.literal("graduated"),
        field: z.string(),
        method: z.enum(["quantile", "equal", "natural", "given"]),
        /** The lowest edge, each inner break and the highest edge: one more than `colors`. */
        breaks: z.array(z.number()),
        colors: z.array(color),
        noData: color.optional(),
      }),
      z.object({
        type: z.literal("heat"),
        weight: z.object({ field: z.string(), max: z.number() }).optional(),
      }),
    ])
    .optional(),
  /** A point's area grows with the field, from `min` to `max`. */
  size: z.object({ field: z.string(), min: z.number(), max: z.number() }).optional(),
  label: z.object({ field: z.string() }).optional(),
});

export type LayerStyle = z.output<typeof layerStyleSchema>;
