import { z } from "zod";

/** How a figure is read from its value, for a program that reads it again from newer data. */
export const readingSchema = z.object({
  /**
   * `count`: the rows. `cell`: `column` in one row.
   * `sum` to `max`: of `column`. `remark`: a tool's own words. `arithmetic`: from other figures.
   */
  step: z.enum(["count", "cell", "sum", "mean", "median", "min", "max", "remark", "arithmetic"]),
  /** Only the rows whose `column`, as text, is `label`. For a cell, the name of its row. */
  subset: z.object({ column: z.string(), label: z.string() }).optional(),
  /** The figure as the data has it, before any rounding or change of unit. */
  value: z.number(),
});

export type Reading = z.output<typeof readingSchema>;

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
      /** Absent for a name or a date. */
      reading: readingSchema.optional(),
    })
    .nullable(),
});

export type Claim = z.output<typeof claimSchema>;
