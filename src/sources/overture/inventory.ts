import { readdir, readFile, rm, stat, writeFile } from "node:fs/promises";
import { basename, join } from "node:path";
import { writeAtomically } from "../../base/files.ts";
import type { Config } from "../../config/index.ts";
import { fingerprint } from "./flatten.ts";
import { overtureFolder } from "./releases.ts";

/** What is cached of one release, or of the files in `OVERTURE_PLACES` ("local", "urls"). */
export interface CachedRelease {
  release: string;
  bytes: number;
  /** By table. */
  rowGroups: Record<string, number>;
  /** The areas that were downloaded by name. */
  areas: string[];
}

const ROW_GROUP_FILE = /^(\w+)-\w+\.\d+\.parquet$/;
const AREA_FILE = /^area-\w+\.txt$/;

export async function listHoldings(config: Config): Promise<CachedRelease[]> {
  const root = overtureFolder(config);
  const entries = await readdir(root, { withFileTypes: true }).catch(() => []);
  const releases = entries.filter((entry) => entry.isDirectory()).map(({ name }) => name);
  return Promise.all(releases.sort().map((release) => holdingOf(release, join(root, release))));
}

async function holdingOf(release: string, folder: string): Promise<CachedRelease> {
  const holding: CachedRelease = { release, bytes: 0, rowGroups: {}, areas: [] };
  for (const path of await readdir(folder, { recursive: true })) {
    const found = await stat(join(folder, path)).catch(() => undefined);
    if (!found?.isFile()) continue;
    holding.bytes += found.size;
    const table = ROW_GROUP_FILE.exec(basename(path))?.[1];
    if (table) holding.rowGroups[table] = (holding.rowGroups[table] ?? 0) + 1;
    if (AREA_FILE.test(path)) holding.areas.push(await readFile(join(folder, path), "utf8"));
  }
  holding.areas.sort();
  return holding;
}

export async function recordArea(config: Config, release: string, label: string): Promise<void> {
  const path = join(overtureFolder(config), release, `area-${fingerprint(label)}.txt`);
  await writeAtomically(path, (file) => writeFile(file, label));
}

export async function clearHoldings(config: Config): Promise<void> {
  await rm(overtureFolder(config), { recursive: true, force: true, maxRetries: 3 });
}
