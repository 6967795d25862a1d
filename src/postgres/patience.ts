import pRetry from "p-retry";
import { Problem } from "../base/problem.ts";

/** How long a run waits for a database that is restarting. */
const PATIENCE_MS = 20_000;

/** Tries a write that is safe to repeat until the database answers. */
export function patiently<Result>(write: () => Promise<Result>): Promise<Result> {
  return pRetry(write, {
    retries: Number.POSITIVE_INFINITY,
    maxRetryTime: PATIENCE_MS,
    minTimeout: 100,
    maxTimeout: 1000,
    shouldRetry: ({ error }) => error instanceof Problem && error.kind === "database_unavailable",
  });
}
