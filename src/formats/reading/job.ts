import { mkdir } from "node:fs/promises";
import type { Config } from "../../config/index.ts";
import { needsSpatial } from "../../duckdb/extensions.ts";
import type { Job } from "../../duckdb/parquet.ts";
import type { Reading } from "../../wire/reading.ts";

/** What every step of an import is given. */
export interface ImportJob extends Job {
  config: Config;
  /** The user's corrections. */
  reading: Reading;
}

export async function newFolder({ scratch }: Job): Promise<string> {
  const folder = await scratch("d");
  await mkdir(folder);
  return folder;
}

export function requireSpatial({ engine }: Job, purpose: string): void {
  if (!engine.spatial) throw needsSpatial(purpose);
}
