import type { Interrupt, Message, TokenUsage } from "@ag-ui/core";
import { z } from "zod";
import { modelChoiceSchema } from "./models.ts";
import { toolStateSchema } from "./values.ts";

/** Thread, run and message ids, which a client may choose. */
export const idSchema = z.string().regex(/^[^\p{C}/\\]{1,200}$/u, {
  error: "an id is 1 to 200 printable characters, with no slash",
});

export const problemSchema = z.object({
  error: z.string(),
  detail: z.string(),
  fix_hint: z.string().optional(),
});

/** What a run may carry in `forwardedProps`. */
export const runPropsSchema = z.object({
  model: modelChoiceSchema.optional(),
  /** A named agent from the config. It stays with the thread. */
  agent: z.string().max(48).optional(),
  /** Short names of what "this" means in the message: a drawing, a selection, a file. */
  refersTo: z.array(z.string().max(200)).max(20).optional(),
});

export const turnStatusSchema = z.enum(["running", "finished", "asked", "cancelled", "failed"]);

/** A question for the user. Its buttons are `metadata.options`, of which the first gives any `consent`. */
export type Question = Interrupt & {
  message: string;
  metadata: { options: string[]; consent?: string };
};

const stateSchema = z.object({ toolState: toolStateSchema });

export const threadSummarySchema = z.object({
  threadId: z.string(),
  title: z.string(),
  agent: z.string().nullable(),
  turns: z.number(),
  updatedAt: z.string(),
});

export const threadListSchema = z.object({
  threads: z.array(threadSummarySchema),
  total: z.number(),
});

export const threadSchema = z.object({
  threadId: z.string(),
  title: z.string(),
  agent: z.string().nullable(),
  /** A user message's `metadata` holds its `turn` and `refersTo`. */
  messages: z.array(z.custom<Message>().meta({ type: "object" })),
  state: stateSchema,
  /** The run that is going on. Of its messages, only the user's is listed: follow its events. */
  activeRunId: z.string().nullable(),
  /** The question that the last turn ended on. */
  interrupts: z.array(z.custom<Question>().meta({ type: "object" })),
});

export const turnSchema = z.object({
  turn: z.number(),
  question: z.string(),
  /** The run's id. */
  checkpointId: z.string(),
  state: stateSchema,
  status: turnStatusSchema,
  error: problemSchema.optional(),
  usage: z.array(z.custom<TokenUsage>().meta({ type: "object" })),
  startedAt: z.string(),
  endedAt: z.string().nullable(),
});

export const turnsSchema = z.object({
  threadId: z.string(),
  turns: z.number(),
  total: z.number(),
  history: z.array(turnSchema),
});

export type RunProps = z.output<typeof runPropsSchema>;
export type TurnStatus = z.output<typeof turnStatusSchema>;
export type ThreadSummary = z.output<typeof threadSummarySchema>;
export type ThreadList = z.output<typeof threadListSchema>;
export type ThreadDocument = z.output<typeof threadSchema>;
export type Turn = z.output<typeof turnSchema>;
export type Turns = z.output<typeof turnsSchema>;
