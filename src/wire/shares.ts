import { z } from "zod";
import type { CitedRows, Claim } from "./claims.ts";
import type { GibsLayer } from "./gibs.ts";
import type { MapIntent } from "./map.ts";
import type { TurnStatus } from "./threads.ts";
import { type Value, valueKindSchema } from "./values.ts";

/** The most rows of one table that a share holds. */
export const MAX_SHARED_ROWS = 10_000;

/** The id of the element that holds a share page's data. */
export const SHARE_DATA_ID = "share-data";

const names = z.array(z.string().max(200)).max(5000).default([]);

export const shareRequestSchema = z.strictObject({
  withhold: names.describe("Values to keep back, with all that was made from them"),
  allow: names.describe("Values to show although they were made from a withheld one"),
  seen: z.string().optional().describe("From the contents. Refuses if they have since changed"),
});

/** One value of the thread, and what of it a share shows unless it is withheld. */
export const shareItemSchema = z.object({
  name: z.string(),
  title: z.string(),
  kind: valueKindSchema,
  inputs: z.array(z.string()),
  /** Values that hold the same rows, so that withholding one of them withholds this. */
  follows: z.array(z.string()),
  /** A chart's table. */
  table: z.string().optional(),
  rows: z.number().optional(),
  columns: z.array(z.string()).optional(),
  /** Whether a reader can open it. */
  opens: z.boolean(),
  onMap: z.boolean(),
  /** How many figures open rows of it. */
  figures: z.number(),
});

export const shareContentsSchema = z.object({
  turns: z.number(),
  /** Oldest first. */
  items: z.array(shareItemSchema),
  seen: z.string(),
  /** Whether a link would open on the server's own machine only. */
  isLocal: z.boolean(),
});

export const shareSchema = z.object({
  id: z.string(),
  url: z.string(),
  createdAt: z.string(),
  turns: z.number(),
  withheld: z.array(z.string()),
});

export type ShareRequest = z.output<typeof shareRequestSchema>;
export type ShareItem = z.output<typeof shareItemSchema>;
export type Share = z.output<typeof shareSchema>;

export interface SharedClaim extends Claim {
  /** Its rows' place in the snapshot's `figures`. */
  figure?: number;
  withheld?: true;
}

export interface SharedTurn {
  number: number;
  question: string;
  status: TurnStatus;
  passages: { text: string; claims: SharedClaim[] }[];
  /** Whether some of its reply is left out, since it might quote withheld rows. */
  abridged: boolean;
  /** The short names of what it brought or showed. */
  results: string[];
}

export type SharedContent =
  | { type: "table"; rows: Record<string, unknown>[] }
  | { type: "chart"; spec: Record<string, unknown> }
  | { type: "image"; url: string }
  | { type: "document"; document: unknown };

export interface SharedValue {
  value: Value;
  content: SharedContent;
  /** For a layer that is on the map. */
  features?: GeoJSON.FeatureCollection;
}

/** All that a share holds. It is stored, so a change of shape needs a new `version`. */
export interface Snapshot {
  version: 1;
  title: string;
  createdAt: string;
  turns: SharedTurn[];
  values: SharedValue[];
  /** Results that are named, but not shown. */
  missing: { name: string; title: string; reason: "withheld" | "expired" }[];
  figures: CitedRows[];
  map: MapIntent;
  /** Each of the map's NASA layers, or why there is none. */
  nasa: Record<string, GibsLayer | string>;
  /** Markdown. */
  method: string;
}

export interface SharePageData {
  basemapStyleUrl?: string;
  /** Absent from a downloaded file. */
  downloadUrl?: string;
  snapshot: Snapshot;
}
