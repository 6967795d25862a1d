import { z } from "zod";
import { columnSchema, valueKindSchema } from "./values.ts";

const column = z.string().min(1).max(300);

/** How to read a file. Whatever is left out is guessed, and the guess is reported. */
export const readingSchema = z.object({
  separator: z.string().length(1).optional().describe("Between a text file's cells."),
  headerRow: z.coerce
    .number<number | string>()
    .int()
    .min(0)
    .max(1000)
    .optional()
    .describe("The row that names the columns, counted from 1. 0: there is none."),
  decimal: z.enum([".", ","]).optional().describe("The decimal mark."),
  dateOrder: z.enum(["dmy", "mdy"]).optional().describe("What 01/02/2024 means."),
  encoding: z.string().max(40).optional().describe("Such as utf-8, windows-1252 or shift_jis."),
  longitude: column.optional().describe("The column of longitudes, or of eastings."),
  latitude: column.optional().describe("The column of latitudes, or of northings."),
  geometry: column.optional().describe('The column of WKT shapes. "none": keep a plain table.'),
  crs: z.string().max(4000).optional().describe("What the coordinates are in, such as EPSG:2263."),
});

const importedSchema = z.object({
  key: z.string(),
  name: z.string(),
  kind: valueKindSchema,
  /** 0 for an image. */
  rows: z.number(),
  columns: z.array(columnSchema),
  /** What was guessed, repaired or left out. */
  notes: z.array(z.string()),
  /** The sheet or layer, when the file has several. */
  part: z.string().optional(),
  /** The choices that were made, given or guessed. One that does not apply is absent. */
  reading: readingSchema,
});

/** The file's first sheet or layer. Each further one is a value of its own. */
export const uploadReplySchema = importedSchema.extend({ others: z.array(importedSchema) });

export type Reading = z.output<typeof readingSchema>;
export type Imported = z.output<typeof importedSchema>;
export type UploadReply = z.output<typeof uploadReplySchema>;
