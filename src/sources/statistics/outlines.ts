import { writeFile } from "node:fs/promises";
import { selectToParquet } from "../../duckdb/parquet.ts";
import { readParquet } from "../../duckdb/sql.ts";
import { readToParquet } from "../../formats/reading/read.ts";
import { BUILT_IN, type BuiltInName } from "../gazetteer/catalog.ts";
import { cached, get, succeeded } from "./documents.ts";
import type { Outlines, StatisticsJob } from "./publisher.ts";

/** SQL for a published file's `id` and `geometry`. It is read as an upload is, once. */
export async function publishedOutlines(
  url: string,
  id: string,
  asker: StatisticsJob,
): Promise<string> {
  const file = await cached(url, asker, async (job) => {
    const path = await job.scratch("bin");
    await writeFile(path, succeeded(await get(url, job), url).body);
    const name = url.slice(url.lastIndexOf("/") + 1);
    const [{ file }] = await readToParquet({ path, name }, { ...job, reading: {} });
    return selectToParquet(`SELECT ${id} AS id, geometry FROM ${readParquet(file)}`, job);
  });
  return readParquet(file);
}

export async function builtInOutlines(
  name: BuiltInName,
  id: string,
  { gazetteer }: StatisticsJob,
): Promise<Outlines> {
  // A far island can have its country's code.
  const table = `(SELECT ${id} AS id, geometry FROM ${readParquet(await gazetteer.file(name))} WHERE id IS NOT NULL
    QUALIFY row_number() OVER (PARTITION BY id ORDER BY octet_length(ST_AsWKB(geometry)) DESC) = 1)`;
  return { table, source: BUILT_IN[name].source };
}
