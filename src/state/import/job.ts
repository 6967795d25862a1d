import { mkdir } from "node:fs/promises";
import type { Config } from "../../config/index.ts";
import { needsSpatial } from "../../duckdb/extensions.ts";
import type { Reading } from "../../wire/files.ts";
import type { Workshop } from "../tables.ts";

/** What every step of an import is given. */
export interface ImportJob extends Workshop {
  config: Config;
  /** The user's corrections. */
  reading: Reading;
}

export async function newFolder({ scratch }: Workshop): Promise<string> {
  const folder = await scratch("d");
  await mkdir(folder);
  return folder;
}

export function requireSpatial({ engine }: Workshop, purpose: string): void {
  if (!engine.spatial) throw needsSpatial(purpose);
}
