import { createHash } from "node:crypto";
import { copyFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { z } from "zod";
import { parseJson } from "../../base/json.ts";
import { Problem } from "../../base/problem.ts";
import { withScratch } from "../../base/scratch.ts";
import { cleanJson } from "../../base/text.ts";
import { selectToParquet } from "../../duckdb/parquet.ts";
import { literal } from "../../duckdb/sql.ts";
import { type Reply, type RequestOptions, request } from "../../outbound/request.ts";
import type { StatisticsJob } from "./publisher.ts";

/** A reply that the World Bank has not cached can take most of a minute. */
const SILENCE_MS = 90_000;
const MAX_JSON_MB = 30;

export function get(
  url: string,
  { signal }: StatisticsJob,
  headers?: RequestOptions["headers"],
): Promise<Reply> {
  return request(url, { signal, headers, timeoutMs: SILENCE_MS });
}

/** The reply, if it is a success. The kind of failure for a 404 is `not_published`. */
export function succeeded(reply: Reply, url: string): Reply {
  if (reply.ok) return reply;
  const { host, pathname } = new URL(url);
  if (reply.status === 404)
    throw new Problem("not_published", `${host} has no ${pathname.split("/").at(-1)}.`);
  throw new Problem("unreachable", `${host} answered ${reply.status}. Try again later.`, {
    status: 502,
  });
}

export function unreadableReply(url: string): Problem {
  const detail = `${new URL(url).host} sent something other than its figures. It may be down for upkeep.`;
  return new Problem("unreachable", detail, { status: 502 });
}

export function jsonOf<Shape>({ body }: Reply, schema: z.ZodType<Shape>, url: string): Shape {
  if (body.length > MAX_JSON_MB * 1e6) {
    const detail = `${new URL(url).host} sent more than ${MAX_JSON_MB} MB. Ask for less.`;
    throw new Problem("too_large", detail);
  }
  const read = schema.safeParse(parseJson(new TextDecoder().decode(body)));
  if (!read.success) throw unreadableReply(url);
  return read.data;
}

/** The file that `make` gives, made once for each key. Calls that want it at once share the work. */
export function cached(
  key: string,
  job: StatisticsJob,
  make: (job: StatisticsJob) => Promise<string>,
): Promise<string> {
  const { cache, config } = job;
  const name = createHash("sha256").update(key).digest("hex").slice(0, 24);
  return cache.ensure(join(config.cacheDir, "statistics", name), job.signal, (to, signal) =>
    withScratch(config.cacheDir, async (scratch) =>
      copyFile(await make({ ...job, scratch, signal }), to),
    ),
  );
}

/** For the key of something that changes slowly. */
export const thisMonth = (): string => new Date().toISOString().slice(0, 7);

/** Records as Parquet, with these columns and DuckDB types even where every cell is empty. */
export async function typedRows(
  records: object[],
  columns: Record<string, string>,
  job: StatisticsJob,
): Promise<string> {
  const file = await job.scratch("ndjson");
  await writeFile(file, records.map(cleanJson).join("\n"));
  const types = Object.entries(columns).map(([name, type]) => `${name}: '${type}'`);
  return selectToParquet(
    `FROM read_json(${literal(file)}, format = 'newline_delimited', columns = {${types}})`,
    job,
  );
}

/** A Problem is returned, for work that can go on without. Stopping is still thrown. */
export function orProblem<Result>(work: Promise<Result>): Promise<Result | Problem> {
  return work.catch((error) => (error instanceof Problem ? error : Promise.reject(error)));
}
