import { z } from "zod";
import { citedValueSchema } from "./claims.ts";
import { valueAddressSchema } from "./library.ts";
import { questionSchema, readingSchema } from "./reading.ts";

/** By an input's short name or its file's name: how a new file answers to the one that was read. */
export const mappingSchema = z.record(
  z.string(),
  z.strictObject({
    columns: z
      .record(z.string(), z.string().nullable())
      .optional()
      .describe("For each earlier column, what the new file calls it. Null: it is gone."),
    part: z.string().optional().describe("The sheet or layer to read."),
    reading: readingSchema.strict().optional().describe("Corrections of how it is read."),
  }),
);

const swapSchema = z.union([
  z.string().describe("The short name of another of the thread's uploads."),
  valueAddressSchema,
  z.object({ library: z.string().max(200) }),
]);

export const replayRequestSchema = z.object({
  swap: z
    .record(z.string(), swapSchema)
    .default({})
    .describe("For an upload's short name, or a name in the library, what to read in its place."),
  mapping: mappingSchema.default({}),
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

const sentenceReportSchema = z.object({
  /**
   * `updated`: it stands, with new figures. `false`: it no longer holds. `check`: its words may not
   * fit the new figures. `words`: it cites nothing, so nothing in it was checked.
   */
  status: z.enum(["holds", "updated", "false", "check", "words"]),
  /** Its earlier text in pieces, with no Markdown. A figure that has changed has `now`. */
  parts: z.array(
    z.object({ text: z.string(), now: z.string().optional(), unchecked: z.boolean().optional() }),
  ),
  /** Why it is `false`, or to `check`. */
  reasons: z.array(z.string()),
});

const answerReportSchema = z.object({
  turn: z.number(),
  question: z.string(),
  sentences: z.array(sentenceReportSchema),
});

const columnExampleSchema = z.object({ name: z.string(), examples: z.array(z.string()) });

/** What must be settled about one input before anything is worked out from it. */
const columnQuestionSchema = z.object({
  /** The key to answer under, in `mapping`. */
  input: z.string(),
  /** What was read in its place. */
  title: z.string(),
  /** The earlier columns that are in doubt. */
  columns: z.array(
    columnExampleSchema.extend({ proposed: z.string().nullable(), why: z.string() }),
  ),
  /** The new columns that they may be. */
  candidates: z.array(columnExampleSchema),
  /** Open questions on how to read the file. A choice's corrections go in `reading`. */
  readings: z.array(questionSchema),
});

export const replayReportSchema = z.object({
  /** No result changed and no step failed. */
  same: z.boolean(),
  summary: z.string(),
  steps: z.array(stepReportSchema),
  figures: z.array(figureReportSchema),
  answers: z.array(answerReportSchema),
  /** If there are any, no further step was run. Answer them in the request's `mapping`. */
  questions: z.array(columnQuestionSchema),
  /** Sources whose release is another than before. */
  releases: z.array(z.object({ name: z.string(), was: z.string(), now: z.string() })),
  /** A new thread that holds the new results, when the server ran it and some changed. */
  threadId: z.string().optional(),
});

export type RowExample = z.output<typeof rowExampleSchema>;
export type ResultChange = z.output<typeof resultChangeSchema>;
export type StepReport = z.output<typeof stepReportSchema>;
export type FigureReport = z.output<typeof figureReportSchema>;
export type ReplayReport = z.output<typeof replayReportSchema>;
export type NeededSecret = z.output<typeof neededSecretSchema>;
export type Mapping = z.output<typeof mappingSchema>;
export type SwapRequest = z.output<typeof swapSchema>;
export type ColumnQuestion = z.output<typeof columnQuestionSchema>;
export type SentenceReport = z.output<typeof sentenceReportSchema>;
export type AnswerReport = z.output<typeof answerReportSchema>;
