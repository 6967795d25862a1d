import { z } from "zod";

const color = z.string().regex(/^#[0-9a-f]{6}$/i);

/** All can be told apart with any common colour blindness. The last two diverge from a middle. */
export const PALETTES = [
  "blues",
  "greens",
  "oranges",
  "purples",
  "reds",
  "viridis",
  "blue_red",
  "brown_teal",
] as const;

/** Fully worked out, so that the map and the legend both follow from it with no look at the rows. */
export const layerStyleSchema = z.object({
  color: z
    .discriminatedUnion("type", [
      z.object({ type: z.literal("single"), color }),
      z.object({
        type: z.literal("category"),
        field: z.string(),
        /** A legend shows a class's `label`, or else its value. */
        classes: z.array(z.object({ value: z.string(), color, label: z.string().optional() })),
        /** For values past the last class, when there are any. */
        other: color.optional(),
        noData: color.optional(),
      }),
      z.object({
        type: z.literal("graduated"),
        field: z.string(),
        method: z.enum(["quantile", "equal", "natural", "given"]),
        /**
         * The lowest edge, each inner break and the highest edge: one more than `colors`.
         * A value on a break belongs to the class above it.
         */
        breaks: z.array(z.number()),
        colors: z.array(color),
        palette: z.enum(PALETTES).optional(),
        noData: color.optional(),
      }),
      z.object({
        type: z.literal("heat"),
        weight: z.object({ field: z.string(), max: z.number() }).optional(),
      }),
    ])
    .optional(),
  /** A point's area is in proportion to the field, whose values run from `min` to `max`. */
  size: z.object({ field: z.string(), min: z.number(), max: z.number() }).optional(),
  label: z.object({ field: z.string() }).optional(),
  /** Its areas are a raster's cells, too small to be drawn with lines between them. */
  isGrid: z.boolean().optional(),
});

export const MAX_BREAKS = 10;

const STYLE_METHODS = ["category", "quantile", "equal", "natural", "heat"] as const;

/** What a person or a model asks for. The server looks at the rows and makes it a `LayerStyle`. */
export const styleRequestSchema = z.object({
  color_by: z.string().optional().describe("Column"),
  method: z.enum(STYLE_METHODS).optional(),
  classes: z.number().int().min(2).max(9).optional(),
  breaks: z.array(z.number()).max(MAX_BREAKS).optional().describe("Own class limits"),
  palette: z.enum(PALETTES).optional(),
  color: z.string().optional().describe("One colour for all"),
  size_by: z.string().optional(),
  label_by: z.string().optional(),
});

export const workedStyleSchema = z.object({
  style: layerStyleSchema,
  /** The legend in words, with the number of rows in each class. */
  description: z.string(),
});

export type LayerStyle = z.output<typeof layerStyleSchema>;
export type StyleRequest = z.output<typeof styleRequestSchema>;
export type WorkedStyle = z.output<typeof workedStyleSchema>;
