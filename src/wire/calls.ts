import { z } from "zod";
import { problemSchema } from "./threads.ts";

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
  doubts: z.array(z.string()),
  /** The tool's own words, without the handles and previews that a model is also given. */
  outcome: z.union([z.object({ message: z.string() }), z.object({ failure: problemSchema })]),
});

export type CallRecord = z.output<typeof callRecordSchema>;
