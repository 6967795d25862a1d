import type { Job } from "../../duckdb/parquet.ts";
import type { SandboxTable } from "../../duckdb/sandbox.ts";
import type { Source } from "../../wire/values.ts";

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
  open(
    job: Job,
    area?: { file: string; sources: Source[] },
  ): Promise<{ table: SandboxTable; source: Source; doubts?: string[] }>;
}
