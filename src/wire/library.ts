import { z } from "zod";
import { idSchema } from "./threads.ts";
import { columnSchema, sourceSchema, valueKindSchema } from "./values.ts";

/** One value of one of the caller's threads. */
export const valueAddressSchema = z.object({
  threadId: idSchema,
  value: z.string().max(200).describe("Its short name, or a handle."),
});

const versionSchema = z.object({
  /** From 1. SQL knows it as `<name>_v<version>`. */
  version: z.number(),
  /** What it was called where it was kept from. */
  title: z.string(),
  rows: z.number().optional(),
  bytes: z.number(),
  keptAt: z.string(),
});

/** A name in the library, as its newest version has it. */
export const libraryItemSchema = versionSchema.extend({
  name: z.string(),
  kind: valueKindSchema,
  columns: z.array(columnSchema).optional(),
  sources: z.array(sourceSchema),
  doubts: z.array(z.string()),
  /** Set when it can be refreshed. */
  link: z.object({ url: z.string(), checkedAt: z.string() }).optional(),
  /** Newest first, this one among them. */
  versions: z.array(versionSchema),
});

export const refreshedSchema = z.object({
  /** False when the link gave the same rows, and no version was added. */
  changed: z.boolean(),
  /** One line: "Version 2: 7 rows, now 8: 1 added". */
  display: z.string(),
  item: libraryItemSchema,
});

export type ValueAddress = z.output<typeof valueAddressSchema>;
export type LibraryItem = z.output<typeof libraryItemSchema>;
export type Refreshed = z.output<typeof refreshedSchema>;
