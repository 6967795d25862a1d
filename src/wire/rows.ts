import { z } from "zod";
import { bboxSchema, columnSchema, valueSchema } from "./values.ts";

const MAX_PAGE_ROWS = 5000;
export const MAX_SELECTED_ROWS = 1_000_000;

/** A row's identity: its place in the stored value, from 0. Sorting and filtering never change it. */
const rowNumbers = z.array(z.number().int().min(0)).max(MAX_SELECTED_ROWS);

export const rowFilterSchema = z.object({
  column: z.string(),
  /** Text is compared without regard to case or accents. */
  test: z.enum(["contains", "=", "!=", "<", "<=", ">", ">=", "empty", "filled"]),
  value: z.union([z.string().max(1000), z.number(), z.boolean()]).optional(),
});

/** A row must pass everything that is given. */
export const rowChoiceSchema = z.object({
  /** Looked for in every column. */
  search: z.string().max(1000).optional(),
  filters: z.array(rowFilterSchema).max(50).default([]),
  rowNumbers: rowNumbers.optional(),
});

export const rowRequestSchema = rowChoiceSchema.extend({
  sort: z
    .array(z.object({ column: z.string(), descending: z.boolean().default(false) }))
    .max(10)
    .default([]),
  offset: z.number().int().min(0).default(0),
  limit: z.number().int().min(0).max(MAX_PAGE_ROWS).default(100),
  /** Include the geometry, as GeoJSON. */
  geometry: z.boolean().default(false),
});

export const downloadRequestSchema = rowChoiceSchema.extend({
  sort: rowRequestSchema.shape.sort,
  format: z.string().meta({ description: "geojson, csv, tsv, parquet, gpkg or xlsx" }),
  /** Starts a CSV or TSV with a byte-order mark, without which Excel garbles accents. */
  bom: z.boolean().default(false),
});

export const rowPageSchema = z.object({
  /** The rows that pass, on all pages. */
  total: z.number(),
  columns: z.array(columnSchema),
  rows: z.array(z.record(z.string(), z.unknown())),
  /** One for each of `rows`. */
  rowNumbers: z.array(z.number()),
});

export const chosenRowsSchema = z.object({
  total: z.number(),
  /** In stored order, as far as `MAX_SELECTED_ROWS`. */
  rowNumbers: z.array(z.number()),
  /** Where they are. Needs the spatial extension. */
  bbox: bboxSchema.optional(),
});

const title = z.string().max(300).optional();

/** Clicks on a web map, where edges are straight on screen and the world repeats. */
const sketchSchema = z.object({
  type: z.enum(["Point", "LineString", "Polygon"]),
  points: z
    .array(z.tuple([z.number(), z.number().min(-89).max(89)]))
    .min(1)
    .max(2000),
});

export const drawingSchema = z.object({
  geojson: z.record(z.string(), z.unknown()).optional(),
  sketch: sketchSchema.optional(),
  title,
});

export const selectionSchema = rowChoiceSchema.extend({ table: z.string().max(200), title });

export const storedSchema = z.object({ value: valueSchema, mapRevision: z.number().optional() });

export const boundChartSchema = z.object({
  /** Vega-Lite with its rows in `data.values`, ready to draw. */
  spec: z.record(z.string(), z.unknown()),
  /** The short name of the table that the rows are from. */
  table: z.string(),
});

export const rowsBehindSchema = z.object({
  /** Rows of the result that are alike, with the rows of a layer that they were made from. */
  groups: z.array(
    z.object({ rows: z.array(z.number()), layer: z.string(), behind: z.array(z.number()) }),
  ),
});

export type RowsBehind = z.output<typeof rowsBehindSchema>;
export type RowFilter = z.output<typeof rowFilterSchema>;
export type RowChoice = z.output<typeof rowChoiceSchema>;
export type RowRequest = z.output<typeof rowRequestSchema>;
export type DownloadRequest = z.output<typeof downloadRequestSchema>;
export type RowPage = z.output<typeof rowPageSchema>;
export type ChosenRows = z.output<typeof chosenRowsSchema>;
export type Stored = z.output<typeof storedSchema>;
export type BoundChart = z.output<typeof boundChartSchema>;
