import { createWorkerPool } from "../base/workers.ts";

type Tasks = typeof import("./worker.ts");

const WORKER = new URL("./worker.ts", import.meta.url);
/** geotiff.js cannot be imported in a thread that has no `workerData`. */
const workerData = {};

/** For tasks of milliseconds. Give them no signal: ending a worker costs more than finishing. */
export const quickWorkers = createWorkerPool<Tasks>(WORKER, { workerData, idleTimeout: 300_000 });

/** For tasks that can take seconds, which must not hold up the quick ones. */
export const slowWorkers = createWorkerPool<Tasks>(WORKER, { workerData });
