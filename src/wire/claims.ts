import { z } from "zod";
import { columnSchema } from "./values.ts";

/** A constant in the arithmetic or the filters behind a figure. */
export const assumptionSchema = z.object({ value: z.number(), from: z.enum(["user", "model"]) });

export const citedValueSchema = z.union([z.number(), z.string(), z.boolean()]);

/** How a mark that was stored before citations says that its figure was read. */
const readingSchema = z.object({
  step: z.string(),
  subset: z.object({ column: z.string(), label: z.string() }).optional(),
  value: z.number(),
});

const claimSourceSchema = z.object({
  /** The short name of the first value that it reads. */
  name: z.string().optional(),
  toolCallId: z.string().optional(),
  column: z.string().optional(),
  /** Its table's title, filter and source, in words that code wrote. Or why its query failed. */
  how: z.string(),
  sql: z.string().optional(),
  value: citedValueSchema.optional(),
  /** `value`, in the unit that the figure is shown in. */
  gives: z.string().optional(),
  assumptions: z.array(assumptionSchema).optional(),
  doubts: z.array(z.string()).optional(),
  /** Only in marks that were stored before citations: row numbers from 0. */
  rows: z.array(z.number()).optional(),
  reading: readingSchema.optional(),
});

/** One citation, or one figure that has none. `start` and `end` index the message's text. */
export const claimSchema = z.object({
  text: z.string(),
  start: z.number(),
  end: z.number(),
  status: z.enum(["supported", "derived", "unsupported"]),
  reason: z.enum(["failed", "not_data", "contradicted", "other_row", "uncited"]).optional(),
  source: claimSourceSchema.nullable(),
});

/** The rows behind a citation: those of its FROM and WHERE, or each table that it names. */
export const citedRowsSchema = z.object({
  parts: z.array(
    z.object({
      title: z.string(),
      /** Set when they are rows of one stored table. */
      name: z.string().optional(),
      /** Their places in that table, unless they are all of it. */
      rowNumbers: z.array(z.number()).optional(),
      total: z.number(),
      columns: z.array(columnSchema),
      /** The first 1,000, with no geometry. */
      rows: z.array(z.record(z.string(), z.unknown())),
    }),
  ),
});

export type Assumption = z.output<typeof assumptionSchema>;
export type CitedValue = z.output<typeof citedValueSchema>;
export type ClaimSource = z.output<typeof claimSourceSchema>;
export type Claim = z.output<typeof claimSchema>;
export type CitedRows = z.output<typeof citedRowsSchema>;
