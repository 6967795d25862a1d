import { z } from "zod";
import { imageFactsSchema } from "./images.ts";
import { fileFactsSchema } from "./reading.ts";

export const HANDLE_PREFIX = "@state:";

export const valueKindSchema = z.enum(["table", "layer", "image", "json"]);

/** West, south, east, north in degrees. Across the date line, east passes 180. */
export const bboxSchema = z.tuple([z.number(), z.number(), z.number(), z.number()]);

export const columnSchema = z.object({ name: z.string(), type: z.string() });

/** Only a count adds up. A `rate` is any share, average, index or ratio. */
const measureSchema = z.enum(["count", "rate", "median", "margin"]);

/** Data from outside the thread that a value was made from. */
export const sourceSchema = z.object({
  name: z.string(),
  release: z.string().optional(),
  licence: z.string().optional(),
  /** The line that a map or an export must show. */
  credit: z.string().optional(),
  /** What a careful user should know: year, scale, filters. */
  note: z.string().optional(),
  /** When it was read from a link, a service or a database, in ISO 8601. */
  fetchedAt: z.string().optional(),
  /** What the columns that it gave measure, by their names. */
  measures: z.record(z.string(), measureSchema).optional(),
});

const lineageSchema = z.object({
  /** As the tool got them, with every handle written as `@state:<short name>`. */
  arguments: z.record(z.string(), z.unknown()),
  /** Short names of the values that it was made from. */
  inputs: z.array(z.string()),
  /** Its own, and those behind its inputs. */
  sources: z.array(sourceSchema),
  /** Reasons to be careful with any figure from it: its own, and those of its inputs. */
  doubts: z.array(z.string()),
  /** What its file calls those columns that a replay gave their earlier names. */
  renamed: z.record(z.string(), z.string()).optional(),
});

/** Values that no tool made, with what stands for `<toolset>/<tool>` in their keys. */
export const USER_ORIGINS = {
  upload: "files/upload",
  drawing: "workbench/draw",
  selection: "workbench/select",
  /** Sent by an MCP client in a handle's place. */
  client: "mcp/client",
  /** A copy of one version of something in the owner's library. */
  library: "library/library",
} as const;

/** What made a value: one step of lineage. Follow `inputs` for the steps before it. */
export const originSchema = z.discriminatedUnion("type", [
  lineageSchema.extend({ type: z.literal("call"), callId: z.string() }),
  lineageSchema.extend({ type: z.enum(["upload", "drawing", "selection", "client", "library"]) }),
]);

/** What a value is for, where its kind does not say: Vega-Lite on a table, a place to look in, a URL. */
export const valueRoleSchema = z.enum(["chart", "area", "link"]);

export const tableFactsSchema = z.object({
  rows: z.number(),
  columns: z.array(columnSchema),
  /** Layers only, when some row has a geometry. World-wide if it is split at the date line. */
  bbox: bboxSchema.optional(),
  geometryTypes: z.array(z.string()).optional(),
  /** Rows with no geometry, if a layer has any. */
  unplaced: z.number().optional(),
  /** About how large its shapes are once read. A file holds a repeated shape only once. */
  shapeBytes: z.number().optional(),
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
  role: valueRoleSchema.optional(),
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
  /** For a table that was read from a file. */
  file: fileFactsSchema.optional(),
  /** The earlier reading of the same file, which this one corrected. */
  replaces: z.string().optional(),
  /** The reading of its file that is now in use. Tools refuse this one. */
  replacedBy: z.string().optional(),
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
export type Measure = z.output<typeof measureSchema>;
export type Source = z.output<typeof sourceSchema>;
export type Origin = z.output<typeof originSchema>;
export type Lineage = z.output<typeof lineageSchema>;
export type UserOrigin = keyof typeof USER_ORIGINS;
export type ValueRole = z.output<typeof valueRoleSchema>;
export type TableFacts = z.output<typeof tableFactsSchema>;
export type Value = z.output<typeof valueSchema>;
export type ToolState = z.output<typeof toolStateSchema>;
