import { z } from "zod";

const position = z.tuple([z.number(), z.number()]);

export const imageViewSchema = z.enum(["true_color", "false_color", "ndvi"]);

export const imageLegendSchema = z.union([
  z.object({
    title: z.string(),
    /** Colours blend between these, lowest first. */
    stops: z.array(z.object({ value: z.number(), color: z.string() })),
    /** Whether values go on past that end, in its colour. */
    beyond: z.object({ low: z.boolean(), high: z.boolean() }).optional(),
  }),
  z.object({
    title: z.string(),
    classes: z.array(z.object({ label: z.string(), color: z.string() })),
  }),
]);

export const imageFactsSchema = z.object({
  mediaType: z.enum(["image/png", "image/jpeg"]),
  width: z.number(),
  height: z.number(),
  /**
   * Longitude and latitude, clockwise from the top left, of a picture drawn in Web Mercator.
   * Across the date line, east passes 180. Absent when it has no place on a map.
   */
  corners: z.tuple([position, position, position, position]).optional(),
  /** When it was captured: `2020-05-14`, or `2020-05-14 to 2020-06-02` for a mosaic. */
  date: z.string().optional(),
  /** The line that must be shown with it. */
  credit: z.string().optional(),
  view: imageViewSchema.optional(),
  legend: imageLegendSchema.optional(),
  /** Fields that read beside `base64` over HTTP, such as `item_datetime`. */
  details: z.record(z.string(), z.unknown()).default({}),
});

export type ImageView = z.output<typeof imageViewSchema>;
export type ImageLegend = z.output<typeof imageLegendSchema>;
export type ImageFacts = z.output<typeof imageFactsSchema>;
export type Corners = NonNullable<ImageFacts["corners"]>;
