import { z } from "zod";
import { fileFactsSchema } from "./reading.ts";
import { columnSchema, valueKindSchema } from "./values.ts";

const outcomeSchema = fileFactsSchema
  .pick({ part: true, reading: true, questions: true, setAside: true })
  .extend({
    kind: valueKindSchema,
    /** 0 for an image. */
    rows: z.number(),
    columns: z.array(columnSchema),
    /** What was guessed, repaired or left out, and what is asked. */
    notes: z.array(z.string()),
    /** Those of the notes that travel with every figure made from it. */
    doubts: z.array(z.string()),
  });

const importedSchema = outcomeSchema.extend({ key: z.string(), name: z.string() });

/** The file's first sheet or layer. Each further one is a value of its own. */
export const uploadReplySchema = importedSchema.extend({ others: z.array(importedSchema) });

/** What a reading would give, with nothing stored. */
export const readingPreviewSchema = outcomeSchema.extend({
  /** The first rows, as text, in the order of `columns`. */
  cells: z.array(z.array(z.string().nullable())),
});

export type Imported = z.output<typeof importedSchema>;
export type UploadReply = z.output<typeof uploadReplySchema>;
export type ReadingPreview = z.output<typeof readingPreviewSchema>;
