import type { Context } from "hono";
import { Problem } from "../base/problem.ts";
import { withScratch } from "../base/scratch.ts";
import type { Job } from "../duckdb/parquet.ts";
import { readWork, type Work } from "../replay/work.ts";
import { type HttpEnv, type HttpServices, threadOf } from "./router.ts";

const goingByApp = new WeakMap<HttpServices, Map<string, number>>();

/** For what reads all of a thread's data. */
export async function withWork<Result>(
  services: HttpServices,
  c: Context<HttpEnv>,
  use: (work: Work, job: Required<Job>) => Promise<Result>,
): Promise<Result> {
  const thread = await threadOf(services, c);
  return withJob(services, c, async (job) => use(await readWork(services, thread), job));
}

/** For long work outside any run, of which a user may have only so much going. */
export function withJob<Result>(
  services: HttpServices,
  c: Context<HttpEnv>,
  use: (job: Required<Job>) => Promise<Result>,
): Promise<Result> {
  const { config, engine } = services;
  const { owner } = c.var;
  const going = goingByApp.get(services) ?? new Map<string, number>();
  goingByApp.set(services, going);
  const tally = (change: number) => going.set(owner, (going.get(owner) ?? 0) + change);
  if ((going.get(owner) ?? 0) >= config.MAX_RUNS_PER_USER) {
    const detail = `You have ${config.MAX_RUNS_PER_USER} replays, refreshes or downloads going (MAX_RUNS_PER_USER). Wait for one to end.`;
    throw new Problem("too_many_runs", detail, { status: 429 });
  }
  tally(1);
  return withScratch(config.cacheDir, (scratch) =>
    use({ engine, scratch, signal: c.req.raw.signal }),
  ).finally(() => tally(-1));
}
