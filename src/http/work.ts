import type { Context } from "hono";
import { Problem } from "../base/problem.ts";
import { withScratch } from "../base/scratch.ts";
import type { Job } from "../duckdb/parquet.ts";
import { readWork, type Work } from "../replay/work.ts";
import { type HttpEnv, type HttpServices, threadOf } from "./router.ts";

const goingByApp = new WeakMap<HttpServices, Map<string, number>>();

/** For what reads all of a thread's data, of which a user may have only so many going. */
export async function withWork<Result>(
  services: HttpServices,
  c: Context<HttpEnv>,
  use: (work: Work, job: Required<Job>) => Promise<Result>,
): Promise<Result> {
  const { config, engine } = services;
  const going = goingByApp.get(services) ?? new Map<string, number>();
  goingByApp.set(services, going);
  const thread = await threadOf(services, c);
  const tally = (change: number) =>
    going.set(thread.owner, (going.get(thread.owner) ?? 0) + change);
  if ((going.get(thread.owner) ?? 0) >= config.MAX_RUNS_PER_USER) {
    const detail = `You have ${config.MAX_RUNS_PER_USER} replays or downloads going (MAX_RUNS_PER_USER). Wait for one to end.`;
    throw new Problem("too_many_runs", detail, { status: 429 });
  }
  tally(1);
  return withScratch(config.cacheDir, async (scratch) =>
    use(await readWork(services, thread), { engine, scratch, signal: c.req.raw.signal }),
  ).finally(() => tally(-1));
}
