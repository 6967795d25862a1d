import { z } from "zod";

/** One figure or name in an answer. `start` and `end` index the message's text. */
export const claimSchema = z.object({
  text: z.string(),
  start: z.number(),
  end: z.number(),
  status: z.enum(["supported", "derived", "unsupported"]),
  source: z
    .object({
      /** The short name of the value that it was traced to, unless only a tool's message has it. */
      name: z.string().optional(),
      toolCallId: z.string().optional(),
      /** Row numbers from 0. Absent when the figure is about all of them. */
      rows: z.array(z.number()).optional(),
      column: z.string().optional(),
      /** In words: "the number of rows in places_1". */
      how: z.string(),
    })
    .nullable(),
});

export type Claim = z.output<typeof claimSchema>;
