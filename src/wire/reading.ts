import { z } from "zod";

const column = z.string().min(1).max(300);
const rowNumbers = z.array(z.number().int().min(1)).max(1000);

/** How to read a file. Whatever is left out is worked out from the file, or asked. */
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
  shortYears: z.enum(["past", "future"]).optional().describe("Whether 58 is 1958 or 2058."),
  encoding: z.string().max(40).optional().describe("Such as utf-8, windows-1252 or shift_jis."),
  types: z
    .record(column, z.enum(["text", "number", "date"]))
    .optional()
    .describe("By column. A cell that does not fit the type is missing."),
  missing: z
    .record(column, z.array(z.number()).max(50))
    .optional()
    .describe("By column, the numbers that stand for no data. An empty list: none does."),
  fillDown: z
    .array(column)
    .max(50)
    .optional()
    .describe("Columns in which an empty cell means the one above."),
  totals: z.enum(["keep", "drop"]).optional().describe("For rows that may be sums of others."),
  keepRows: rowNumbers.optional().describe("Rows to put back, by their numbers in the file."),
  dropRows: rowNumbers.optional().describe("Rows to set aside, by their numbers in the file."),
  longitude: column.optional().describe("The column of longitudes, or of eastings."),
  latitude: column.optional().describe("The column of latitudes, or of northings."),
  geometry: column
    .optional()
    .describe('The column of shapes, or of both coordinates. "none": keep a plain table.'),
  axisOrder: z.enum(["lat-lon", "lon-lat"]).optional().describe("Of two coordinates in one cell."),
  angles: z
    .enum(["degrees", "ddmm", "ddmmss", "e6", "e7", "semicircles"])
    .optional()
    .describe("What a coordinate counts. ddmm: 3746.49 is 37°46.49'. e7: ten-millionths."),
  negate: z
    .enum(["none", "longitude", "latitude", "both"])
    .optional()
    .describe("Coordinates that lack their minus sign, being west or south."),
  crs: z.string().max(4000).optional().describe("What the coordinates are in, such as EPSG:2263."),
});

/** Two readings are plausible. Until one is chosen, the columns stay text, or unmapped. */
export const questionSchema = z.object({
  text: z.string(),
  columns: z.array(z.string()),
  /** A few cells, as the file has them. */
  examples: z.array(z.string()),
  choices: z.array(
    z.object({
      label: z.string(),
      /** What each of the examples would be. */
      preview: z.array(z.string()),
      /** To choose it, read the file again with these. */
      corrections: readingSchema,
    }),
  ),
});

/** A row of the file that is not data. */
export const setAsideRowSchema = z.object({
  /** As a spreadsheet or an editor shows it, from 1. */
  row: z.number(),
  reason: z.enum(["title", "labels", "header", "total", "footnote", "chosen"]),
  cells: z.array(z.string()),
});

const bound = z.union([z.number(), z.string()]).optional();

export const columnSummarySchema = z.object({
  name: z.string(),
  type: z.string(),
  /** Rows with no value. */
  missing: z.number(),
  /** Of numbers and dates. */
  min: bound,
  max: bound,
});

/** What became of a file. Its guesses are in the value's `notes`, and the weighty ones in `doubts`. */
export const fileFactsSchema = z.object({
  name: z.string(),
  /** The sheet or layer, when the file has several. */
  part: z.string().optional(),
  /** The choices that were given. */
  corrections: readingSchema,
  /** The choices that were made, given or guessed. One that does not apply is absent. */
  reading: readingSchema,
  questions: z.array(questionSchema),
  /** How many rows were set aside, and the first hundred. */
  setAside: z.object({ total: z.number(), rows: z.array(setAsideRowSchema) }),
  columns: z.array(columnSummarySchema),
});

export type Reading = z.output<typeof readingSchema>;
export type Question = z.output<typeof questionSchema>;
export type SetAsideRow = z.output<typeof setAsideRowSchema>;
export type ColumnSummary = z.output<typeof columnSummarySchema>;
export type FileFacts = z.output<typeof fileFactsSchema>;
