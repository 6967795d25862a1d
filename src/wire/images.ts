import { z } from "zod";

const position = z.tuple([z.number(), z.number()]);

export const imageFactsSchema = z.object({
  mediaType: z.enum(["image/png", "image/jpeg"]),
  width: z.number(),
  height: z.number(),
  /** Longitude and latitude, clockwise from the top left. Absent when it has no place on a map. */
  corners: z.tuple([position, position, position, position]).optional(),
  /** Fields that read beside `base64` over HTTP, such as `item_datetime`. */
  details: z.record(z.string(), z.json()).default({}),
});

export type ImageFacts = z.output<typeof imageFactsSchema>;
