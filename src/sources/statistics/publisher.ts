import type { Config } from "../../config/index.ts";
import type { Job } from "../../duckdb/parquet.ts";
import type { Measure, Source } from "../../wire/values.ts";
import type { CachedFiles } from "../cached-files.ts";
import type { Gazetteer } from "../gazetteer/index.ts";

export const LEVELS = [
  "country",
  "state",
  "county",
  "tract",
  "block_group",
  "place",
  "zcta",
  "nuts1",
  "nuts2",
  "nuts3",
] as const;

export type Level = (typeof LEVELS)[number];

export interface StatisticsJob extends Required<Job> {
  config: Config;
  gazetteer: Gazetteer;
  cache: CachedFiles;
  /** The publisher's address, or a mirror's. */
  root: string;
  /** Tells of a share of the figures, from 0 to 1. */
  progress(share: number): void;
}

/** An indicator as it was asked for. */
export interface Asked {
  code: string;
  /** The name that its column should have. */
  alias?: string;
}

export interface Wanted {
  indicators: Asked[];
  level: Level;
  /** Larger areas, by name or code. Empty for all. */
  names: string[];
  /** A layer's Parquet file. The publisher may give more than lies in it. */
  area?: string;
  year?: number;
}

export interface Indicator extends Asked {
  label: string;
  measure: Measure;
  /** The first part of its column's name, if it has no alias. */
  stem: string;
}

/** SQL for a table of `id` and `geometry`, with each id once. */
export interface Outlines {
  table: string;
  source: Source;
}

export interface Figures {
  /**
   * SQL for a table of `id` and `name`, and for the nth indicator `value_n`, `moe_n`, `year_n` and
   * `flag_n`, as far as `parts` lists them.
   */
  table: string;
  parts: ("moe" | "year" | "flag")[];
  indicators: Indicator[];
  /** What the publisher calls an area's code. */
  idColumn: string;
  /** "2020–2024", where it is the same for every figure. */
  period?: string;
  source: Source;
  /** Absent if none could be had, which a doubt then explains. */
  outlines?: Outlines;
  doubts: string[];
}

/** A line of a catalogue. */
export interface Entry {
  code: string;
  label: string;
  /** Everyday words for it. */
  words?: string;
}

/** An office of statistics. */
export interface Publisher {
  name: string;
  setting: "CENSUS_URL" | "WORLD_BANK_URL" | "EUROSTAT_URL";
  levels: Level[];
  isCode(text: string): boolean;
  /** Those that are most often meant. They come first in a search, and need no network. */
  common: Entry[];
  /** Parquet with the `code` and `label` of everything that it publishes. */
  catalogue(year: number | undefined, job: StatisticsJob): Promise<string>;
  fetch(wanted: Wanted, job: StatisticsJob): Promise<Figures>;
}
