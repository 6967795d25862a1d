import { z } from "zod";
import { citedValueSchema } from "./claims.ts";
import { imageFactsSchema } from "./images.ts";
import { threadLayerSchema } from "./map.ts";
import { bboxSchema, sourceSchema, valueKindSchema } from "./values.ts";

export const RECIPE_FORMAT = "plumbline-recipe";
export const RECIPE_VERSION = 2;
export const MAX_RECIPE_STEPS = 2000;

/** Saved files are found by these two, so neither can be a path. */
const shortName = z.string().regex(/^[\p{L}\p{M}\p{N}_]{1,80}$/u, "a short name");
const hex = z.string().regex(/^[0-9a-f]{16,64}$/, "hexadecimal digits");

/** Enough of a column to know it again under another name. */
const columnSketchSchema = z.object({
  name: z.string(),
  /** Absent if every cell is empty. */
  type: z.enum(["number", "time", "boolean", "text", "shape", "other"]).optional(),
  median: z.number().optional(),
  /** The lowest few hashes of its texts. */
  marks: z.string().optional(),
});

const outputSchema = z.object({
  name: shortName,
  /** `<toolset>/<tool>/<field>`. */
  key: z.string().max(400),
  kind: valueKindSchema,
  title: z.string().optional(),
  /** Null when retention had removed the value. */
  fingerprint: hex.nullable(),
  rows: z.number().optional(),
  columns: z.array(z.string()).optional(),
  single: z.boolean().optional(),
  /** The column that tells one row from another. */
  rowKey: z.string().optional(),
  image: imageFactsSchema.optional(),
  doubts: z.array(z.string()).optional(),
  /** For a table that was brought in: from a file, a link or the library. */
  sketches: z.array(columnSketchSchema).optional(),
  /** Its sheet or layer, if its file had several. */
  part: z.string().optional(),
  /** What its file calls those columns that a replay renamed. */
  renamed: z.record(z.string(), z.string()).optional(),
  /** The file's columns that gave its rows their place. */
  location: z.object({ longitude: z.string(), latitude: z.string() }).optional(),
});

const stepSchema = z.object({
  turn: z.number(),
  /** A tool's name, or `upload`, `library`, `draw` or `select` for what the user did. */
  tool: z.string().max(200),
  arguments: z.record(z.string(), z.unknown()),
  /** The fingerprint of each value that it read. */
  inputs: z.record(z.string(), hex.nullable()),
  outputs: z.array(outputSchema).max(200),
  /** The outside data behind its outputs. */
  sources: z.array(sourceSchema),
  /** An upload as it came, or a table from the library. A small one is written out. */
  file: z
    .object({ sha256: hex, text: z.string().optional(), base64: z.string().optional() })
    .optional(),
  /** What no call can make again, such as a drawing. */
  given: z.unknown().optional(),
  /** What a download holds in place of outside data: the rows that it fetched, or only its result. */
  saved: z.enum(["rows", "result"]).optional(),
});

export const measureSchema = z.object({
  take: z.enum(["count", "cell", "sum", "mean", "median", "min", "max"]),
  column: z.string().optional(),
  where: z.object({ column: z.string(), equals: z.string() }).optional(),
});

const figureSchema = z.object({
  text: z.string(),
  /** In words: "the number of rows in places_1". */
  how: z.string(),
  /** The values that it rests on, the one that it was read from first. */
  from: z.array(z.string()),
  sentence: z.string().optional(),
  /** Its place in the answer's text. */
  start: z.number().optional(),
  /** Its query, and what that gave. */
  citation: z.object({ sql: z.string(), value: citedValueSchema }).optional(),
  /** Version 1: how to read it again, and what that gave. */
  measure: measureSchema.extend({ was: z.number() }).optional(),
  /** Version 1, for a figure in a tool's message: the step, from 1, and its words. */
  quote: z.object({ step: z.number(), words: z.string().max(400) }).optional(),
});

/** What words round a citation may take for granted about a row that they name. */
const premiseSchema = z.object({
  /** Where the answer's text names it. */
  start: z.number(),
  end: z.number(),
  /** Its place among the other rows; that a figure is its own; or its share of the rows. */
  kind: z.enum(["rank", "owner", "share"]),
  sql: z.string(),
  /** The row that the query gave. */
  was: z.array(z.number()),
});

const answerSchema = z.object({
  turn: z.number(),
  question: z.string(),
  figures: z.array(figureSchema).max(2000),
  text: z.string().optional(),
  /** The start and end of each figure that was not traced. */
  unchecked: z.array(z.tuple([z.number(), z.number()])).optional(),
  premises: z.array(premiseSchema).max(2000).optional(),
});

const turnSchema = z.object({
  turn: z.number(),
  question: z.string(),
  /** The map's layers as the turn left them. */
  layers: z.array(threadLayerSchema).max(200),
});

const savedReadSchema = z.union([
  z.object({ source: sourceSchema, extent: bboxSchema.optional() }),
  z.object({ error: z.string(), detail: z.string() }),
]);

export const recipeSchema = z.object({
  format: z.literal(RECIPE_FORMAT),
  version: z.literal([1, RECIPE_VERSION]),
  title: z.string(),
  madeBy: z.string(),
  madeAt: z.string(),
  steps: z.array(stepSchema).max(MAX_RECIPE_STEPS),
  answers: z.array(answerSchema).max(MAX_RECIPE_STEPS),
  turns: z.array(turnSchema).max(MAX_RECIPE_STEPS).optional(),
  /** In a download: what Overture gave for each read, by a hash of what was asked. */
  overture: z.object({ isLocal: z.boolean(), reads: z.record(hex, savedReadSchema) }).optional(),
  /** For each small table, a hash of every row's identity and content. */
  rowMarks: z.record(z.string(), z.string().regex(/^[0-9a-f ]*$/)),
});

export type Recipe = z.output<typeof recipeSchema>;
export type RecipeStep = z.output<typeof stepSchema>;
export type Output = z.output<typeof outputSchema>;
export type Figure = z.output<typeof figureSchema>;
export type Measure = z.output<typeof measureSchema>;
export type SavedOverture = NonNullable<Recipe["overture"]>;
export type ColumnSketch = z.output<typeof columnSketchSchema>;
export type Premise = z.output<typeof premiseSchema>;
export type RecipeAnswer = z.output<typeof answerSchema>;
export type RecipeTurn = z.output<typeof turnSchema>;
