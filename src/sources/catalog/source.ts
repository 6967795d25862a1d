import type { Job } from "../../duckdb/parquet.ts";
import type { SandboxTable } from "../../duckdb/sandbox.ts";
import type { Source } from "../../wire/values.ts";
import type { FetchJob } from "../postgis/index.ts";
import type { RowsRequest } from "../postgis/statement.ts";

export interface CatalogSource {
  /** In SQL, in lower case. */
  name: string;
  meaning: string;
  /** What each column means. Empty when that is known only from the files. */
  columns: Record<string, string>;
  /** Some cells as SQL, where looking at the rows would mean a wait. */
  examples?: Record<string, string>;
  source: Source;
  /** Whether it is read for an area, rather than whole. */
  area?: "required" | "optional";
  /** Gets the rows onto this machine. `area` is a layer's Parquet file, and what it was made from. */
  open(job: Job, area?: { file: string; sources: Source[] }): Promise<OpenSource>;
  /** For a table in a database, which may be too large to open. */
  remote?: {
    fetch(
      request: RowsRequest,
      job: FetchJob,
    ): Promise<OpenSource & { file: string; hasOnlyPoints: boolean }>;
    sample(rows: number, job: Job): Promise<SourceSample>;
  };
}

export type Described = Pick<CatalogSource, "name" | "meaning" | "columns" | "source">;

export interface OpenSource {
  table: SandboxTable;
  source: Source;
  /** What was guessed, repaired or left out in reading it. */
  notes?: string[];
  doubts?: string[];
}

/** Some rows of a source, and what its database says of it. */
export interface SourceSample extends OpenSource, Pick<CatalogSource, "meaning" | "columns"> {
  /** The whole table's, in words. */
  size: string;
  /** The whole table's, if it is small enough to open. */
  rows?: number;
}
