import { createWorkerPool, type WorkerPool } from "../../base/workers.ts";

type Writers = typeof import("./worker.ts");

let pool: WorkerPool<Writers> | undefined;

/** Idle workers leave by themselves, so there is nothing to close. */
export function writers(): WorkerPool<Writers> {
  pool ??= createWorkerPool<Writers>(new URL("./worker.ts", import.meta.url));
  return pool;
}
