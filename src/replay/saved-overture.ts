import { Problem } from "../base/problem.ts";
import { describeTable, type Job, selectToParquet } from "../duckdb/parquet.ts";
import { readParquet } from "../duckdb/sql.ts";
import { createCatalog } from "../sources/catalog/index.ts";
import { noRows } from "../sources/overture/flatten.ts";
import type { Overture } from "../sources/overture/index.ts";
import { OVERTURE_TABLES } from "../sources/overture/tables.ts";
import { Toolbox } from "../tools/toolbox.ts";
import { builtInToolsets } from "../toolsets/index.ts";
import type { SavedOverture } from "../wire/recipes.ts";
import type { Bbox, Source } from "../wire/values.ts";
import { digest, tableFingerprint } from "./fingerprint.ts";
import { overturePath, type SavedFiles } from "./saved-files.ts";
import type { RecipeServices } from "./work.ts";

/** The rows that one read of Overture gave. */
export interface Read {
  file: string;
  source: Source;
  extent?: Bbox;
}

/** Answers a read, known by a hash of what it asks. `fetch` asks Overture itself. */
export type Reader = (key: string, fetch: () => Promise<Read>) => Promise<Read>;

export interface Interception {
  live: Overture;
  isLocal: boolean;
  read: Reader;
}

/** Lends `work` every tool, with our own built afresh so that all their reads of Overture pass `read`. */
export async function withOvertureThrough<Result>(
  services: RecipeServices,
  interception: Interception,
  job: Job,
  work: (toolbox: Toolbox) => Promise<Result>,
): Promise<Result> {
  const overture = intercept(interception, job);
  const catalog = createCatalog({ ...services, overture });
  const { sandbox } = services.catalog;
  const own = new Toolbox(
    builtInToolsets({ ...services, overture, catalog: { ...catalog, sandbox } }),
  );
  try {
    return await work(new Toolbox([...own.toolsets, ...services.profiles.everything.toolsets]));
  } finally {
    await Promise.all([own.close(), catalog.close()]);
  }
}

function intercept({ live, isLocal, read }: Interception, job: Job): Overture {
  return {
    ...live,
    isLocal,
    prefetch() {},
    async select(name, boxes, options) {
      const key = keyOf(["select", name, boxes, options?.where, options?.cachedOnly]);
      const { file, source, extent } = await read(key, async () => {
        const selection = await live.select(name, boxes, options);
        return { ...selection, file: await selectToParquet(`FROM ${selection.sql}`, job) };
      });
      // Rows that were saved earlier lack any column that has been added since.
      const sql = `(FROM ${readParquet(file)} UNION ALL BY NAME FROM ${noRows(OVERTURE_TABLES[name])})`;
      return { sql, held: sql, source, extent };
    },
    async extract(name, extent, caller) {
      const { within, level } = extent;
      const area = typeof within === "string" ? await fingerprintOfFile(within, job) : within;
      // The caller's scratch folder ends with its call, and these rows must outlast it.
      const fetch = () => live.extract(name, extent, { ...caller, scratch: job.scratch });
      return read(keyOf(["extract", name, area, level]), fetch);
    },
  };
}

async function fingerprintOfFile(path: string, job: Job): Promise<string> {
  const { file, facts } = await describeTable(path, job);
  return tableFingerprint({ file, columns: facts.columns }, job);
}

function keyOf(question: unknown[]): string {
  return digest(
    JSON.stringify(question, (_key, item) => (typeof item === "number" ? item.toFixed(6) : item)),
  );
}

/** Answers from a download. What it lacks, as for a file swapped in, is asked of Overture. */
export function fromSaved({ reads }: SavedOverture, files: SavedFiles): Reader {
  return async (key, fetch) => {
    const saved = reads[key];
    if (saved && "error" in saved) throw new Problem(saved.error, saved.detail);
    const file = saved && (await files(overturePath(key)));
    return saved && file ? { ...saved, file } : fetch();
  };
}
