import { createWorkerPool } from "../../base/workers.ts";
import type { RouterCall } from "./router.ts";
import type { Tally } from "./worker.ts";

const REPORT_MS = 250;

export const routingWorkers = createWorkerPool<typeof import("./worker.ts")>(
  new URL("./worker.ts", import.meta.url),
);

/** Reports how far a worker has got, for as long as it works. */
export async function withTally<Result>(
  { progress }: RouterCall,
  work: (tally: Tally) => Promise<Result>,
  total = 0,
): Promise<Result> {
  const tally = new Int32Array(new SharedArrayBuffer(8));
  tally[1] = total;
  const timer = setInterval(() => tally[1] && progress(tally[0] ?? 0, tally[1]), REPORT_MS);
  try {
    return await work(tally);
  } finally {
    clearInterval(timer);
  }
}
