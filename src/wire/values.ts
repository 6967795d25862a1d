import { z } from "zod";
import { imageFactsSchema } from "./images.ts";

export const HANDLE_PREFIX = "@state:";

export const valueKindSchema = z.enum(["table", "layer", "image", "json"]);

/** West, south, east, north in degrees. Across the date line, east passes 180. */
export const bboxSchema = z.tuple([z.number(), z.number(), z.number(), z.number()]);

export const columnSchema = z.object({ name: z.string(), type: z.string() });

/** Data from outside the thread that a value was made from. */
export const sourceSchema = z.object({
  name: z.string(),
  release: z.string().optional(),
  licence: z.string().optional(),
  /** The line that a map or an export must show. */
  credit: z.string().optional(),
  /** What a careful user should know: year, scale, filters. */
  note: z.string().optional(),
});

/** One step of lineage. Follow `inputs` for the steps before it. */
export const originSchema = z.object({
  callId: z.string().optional(),
  /** As the tool got them, with every handle written as `@state:<short name>`. */
  arguments: z.record(z.string(), z.unknown()),
  /** Short names of the values that the call read. */
  inputs: z.array(z.string()),
  /** Those that the call read, and those behind its inputs. */
  sources: z.array(sourceSchema),
});

export const tableFactsSchema = z.object({
  rows: z.number(),
  columns: z.array(columnSchema),
  /** Layers only, when some row has a geometry. World-wide if it is split at the date line. */
  bbox: bboxSchema.optional(),
  geometryTypes: z.array(z.string()).optional(),
  /** Reads over HTTP as one Feature rather than a collection. */
  single: z.boolean().optional(),
});

/** Everything about a stored value but its content. */
export const valueSchema = z.object({
  /** `<toolset>/<tool>/<field>`, shared by every write of that field. */
  key: z.string(),
  /** Unique in the thread, and valid in SQL. */
  name: z.string(),
  kind: valueKindSchema,
  tool: z.string(),
  seq: z.number(),
  turn: z.number(),
  bytes: z.number(),
  /** SHA-256 of the content; null once retention has removed it. */
  hash: z.string().nullable(),
  /** The file that it was made from: an upload as it came, or an image's GeoTIFF. */
  originalHash: z.string().nullable(),
  title: z.string().optional(),
  /** What was guessed, repaired or left out. */
  notes: z.array(z.string()),
  origin: originSchema,
  table: tableFactsSchema.optional(),
  image: imageFactsSchema.optional(),
});

export const stateEntrySchema = valueSchema.pick({
  kind: true,
  tool: true,
  bytes: true,
  seq: true,
  name: true,
});

/** The newest write of each key. */
export const toolStateSchema = z.record(z.string(), stateEntrySchema);

export type ValueKind = z.output<typeof valueKindSchema>;
export type Bbox = z.output<typeof bboxSchema>;
export type Column = z.output<typeof columnSchema>;
export type Source = z.output<typeof sourceSchema>;
export type Origin = z.output<typeof originSchema>;
export type TableFacts = z.output<typeof tableFactsSchema>;
export type Value = z.output<typeof valueSchema>;
export type StateEntry = z.output<typeof stateEntrySchema>;
export type ToolState = z.output<typeof toolStateSchema>;
