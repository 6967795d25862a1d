import { z } from "zod";
import { problemSchema } from "./threads.ts";

const questionSchema = z.object({
  text: z.string(),
  options: z.array(
    z.object({ label: z.string(), arguments: z.record(z.string(), z.unknown()).optional() }),
  ),
  consent: z.string().optional(),
});

/** What one call did. It is its result's `metadata.call`, in the event and in the message. */
export const callRecordSchema = z.object({
  id: z.string(),
  tool: z.string(),
  /** As the tool got them, with every handle written as `@state:<short name>`. Absent if it failed. */
  arguments: z.record(z.string(), z.unknown()).optional(),
  /** Short names. */
  read: z.array(z.string()),
  /** The short name of each field that it stored. */
  made: z.record(z.string(), z.string()),
  /** What it stored is no card or layer, unless a `state.presented` names it. */
  scratch: z.boolean().optional(),
  doubts: z.array(z.string()),
  outcome: z.union([
    /** The tool's own words, without the handles and previews that a model is also given. */
    z.object({ message: z.string() }),
    /** A command that stops to ask has failed, as far as the program that sent it is concerned. */
    z.object({ failure: problemSchema, question: questionSchema.optional() }),
    z.object({ question: questionSchema }),
  ]),
});

export type CallRecord = z.output<typeof callRecordSchema>;
