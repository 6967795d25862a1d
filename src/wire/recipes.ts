import { z } from "zod";
import { citedValueSchema } from "./claims.ts";
import { imageFactsSchema } from "./images.ts";
import { bboxSchema, sourceSchema, valueKindSchema } from "./values.ts";

export const RECIPE_FORMAT = "plumbline-recipe";
export const RECIPE_VERSION = 2;
export const MAX_RECIPE_STEPS = 2000;

/** Saved files are found by these two, so neither can be a path. */
const shortName = z.string().regex(/^[\p{L}\p{M}\p{N}_]{1,80}$/u, "a short name");
const hex = z.string().regex(/^[0-9a-f]{16,64}$/, "hexadecimal digits");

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
});

const stepSchema = z.object({
  turn: z.number(),
  /** A tool's name, or `upload`, `draw` or `select` for what the user did. */
  tool: z.string().max(200),
  arguments: z.record(z.string(), z.unknown()),
  /** The fingerprint of each value that it read. */
  inputs: z.record(z.string(), hex.nullable()),
  outputs: z.array(outputSchema).max(200),
  /** The outside data behind its outputs. */
  sources: z.array(sourceSchema),
  /** An upload as it came. A small one is written out. */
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
  /** Its query, and what that gave. */
  citation: z.object({ sql: z.string(), value: citedValueSchema }).optional(),
  /** Version 1: how to read it again, and what that gave. */
  measure: measureSchema.extend({ was: z.number() }).optional(),
  /** Version 1, for a figure in a tool's message: the step, from 1, and its words. */
  quote: z.object({ step: z.number(), words: z.string().max(400) }).optional(),
});

const answerSchema = z.object({
  turn: z.number(),
  question: z.string(),
  figures: z.array(figureSchema).max(2000),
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
  /** In a download: what Overture gave for each read, by a hash of what was asked. */
  overture: z.object({ isLocal: z.boolean(), reads: z.record(hex, savedReadSchema) }).optional(),
  /** For each small table, a hash of every row's identity and content. */
  rowMarks: z.record(z.string(), z.string().regex(/^[0-9a-f ]*$/)),
});

export const replayRequestSchema = z.object({
  swap: z
    .record(z.string(), z.string())
    .default({})
    .describe("For an upload's short name, that of another upload to read in its place."),
  secrets: z
    .record(z.string(), z.string())
    .default({})
    .describe("What was taken out of addresses, by the names in `GET /threads/{id}/secrets`."),
});

/** A part of an address that a replay must be given. */
export const neededSecretSchema = z.object({
  /** Also that of its environment variable. */
  name: z.string(),
  host: z.string(),
  parameter: z.string(),
});

const rowExampleSchema = z.object({
  change: z.enum(["added", "removed", "altered"]),
  label: z.string(),
  /** For an altered row whose earlier cells are at hand. */
  cells: z.array(
    z.object({ column: z.string(), was: z.string().nullable(), now: z.string().nullable() }),
  ),
});

const resultChangeSchema = z.object({
  name: z.string(),
  /** One line: "7 rows, now 8: 2 added, 1 removed, 1 altered". */
  display: z.string(),
  rows: z.object({ was: z.number(), now: z.number() }).optional(),
  /** Absent for what is not a table, and for a large one whose earlier rows are not at hand. */
  counts: z.object({ added: z.number(), removed: z.number(), altered: z.number() }).optional(),
  examples: z.array(rowExampleSchema),
});

const stepReportSchema = z.object({
  /** From 1. */
  step: z.number(),
  tool: z.string(),
  outputs: z.array(z.string()),
  /** `restored`: it was not run, and its saved result stood in. */
  status: z.enum(["same", "changed", "failed", "skipped", "restored"]),
  reason: z.string().optional(),
  changes: z.array(resultChangeSchema),
});

const figureReportSchema = z.object({
  turn: z.number(),
  question: z.string(),
  text: z.string(),
  how: z.string(),
  sentence: z.string().optional(),
  /** `moved`: its sentence no longer holds. `unsure`: it could not be worked out again. */
  status: z.enum(["same", "moved", "unsure"]),
  was: citedValueSchema.optional(),
  /** Null when its row is gone. */
  now: citedValueSchema.nullish(),
  /** One line: "“7” (the number of rows in places_1) was 7, now 8". */
  display: z.string(),
});

export const replayReportSchema = z.object({
  /** No result changed and no step failed. */
  same: z.boolean(),
  summary: z.string(),
  steps: z.array(stepReportSchema),
  figures: z.array(figureReportSchema),
  /** Sources whose release is another than before. */
  releases: z.array(z.object({ name: z.string(), was: z.string(), now: z.string() })),
  /** A new thread that holds the new results, when the server ran it and some changed. */
  threadId: z.string().optional(),
});

export type Recipe = z.output<typeof recipeSchema>;
export type RecipeStep = z.output<typeof stepSchema>;
export type Output = z.output<typeof outputSchema>;
export type Figure = z.output<typeof figureSchema>;
export type Measure = z.output<typeof measureSchema>;
export type SavedOverture = NonNullable<Recipe["overture"]>;
export type RowExample = z.output<typeof rowExampleSchema>;
export type ResultChange = z.output<typeof resultChangeSchema>;
export type StepReport = z.output<typeof stepReportSchema>;
export type FigureReport = z.output<typeof figureReportSchema>;
export type ReplayReport = z.output<typeof replayReportSchema>;
export type NeededSecret = z.output<typeof neededSecretSchema>;
