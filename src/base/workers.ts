import { createRequire } from "node:module";
import { pathToFileURL } from "node:url";
import type { MessagePort } from "node:worker_threads";
import { Piscina } from "piscina";
import { FairQueue } from "./fair-queue.ts";
import { codeOf, Problem } from "./problem.ts";

/** Two for any one user, and one that is kept for the others. */
const THREADS = 3;
const MAX_HEAP_MB = 2048;

type PoolOptions = NonNullable<ConstructorParameters<typeof Piscina>[0]>;

type Task = (input: never) => unknown;

interface TaskOptions {
  /** Aborting ends the worker that is running the task. */
  signal?: AbortSignal;
  transferList?: (ArrayBuffer | MessagePort)[];
}

/** Runs a module's exported one-argument functions off the main thread. */
export interface WorkerPool<Tasks> {
  run<Name extends keyof Tasks & string>(
    name: Name,
    input: Tasks[Name] extends Task ? Parameters<Tasks[Name]>[0] : never,
    options?: TaskOptions,
  ): Promise<Tasks[Name] extends Task ? Awaited<ReturnType<Tasks[Name]>> : never>;
  close(): Promise<void>;
}

const FROM_SOURCE = import.meta.url.endsWith(".ts");

/** Node 20 does not pass a TypeScript loader on to workers. */
function loaderArguments(): string[] {
  const api = pathToFileURL(
    createRequire(import.meta.url)
      .resolve("tsx/esm/api")
      .replace(/cjs$/, "mjs"),
  );
  const script = `import { register } from ${JSON.stringify(api)}; register();`;
  return ["--import", `data:text/javascript,${encodeURIComponent(script)}`];
}

/** How a thread or a process starts one of our modules, from the source or from the build. */
export function runnable(module: URL): { filename: string; execArgv: string[] } {
  return FROM_SOURCE
    ? { filename: module.href, execArgv: loaderArguments() }
    : { filename: module.href.replace(/\.ts$/, ".js"), execArgv: [] };
}

/**
 * Workers start on demand, are shared fairly and leave when idle. Errors lose their class on the way back.
 *
 *     createWorkerPool<typeof import("./decode.ts")>(new URL("./decode.ts", import.meta.url))
 */
export function createWorkerPool<Tasks>(module: URL, options: PoolOptions = {}): WorkerPool<Tasks> {
  const { maxThreads = THREADS } = options;
  const pool = new Piscina({
    ...runnable(module),
    minThreads: 0,
    maxThreads,
    idleTimeout: 30_000,
    resourceLimits: { maxOldGenerationSizeMb: MAX_HEAP_MB },
    ...options,
  });
  // A worker that fails during a task rejects that task; one that fails idle is replaced.
  pool.on("error", () => {});
  const queue = maxThreads > 1 ? new FairQueue(maxThreads) : undefined;
  return {
    run(name, input, taskOptions) {
      const task = () => pool.run(input, { name, ...taskOptions }).catch(explain);
      return queue ? queue.run(task, taskOptions?.signal) : task();
    },
    close: () => pool.destroy(),
  };
}

function explain(error: unknown): never {
  if (codeOf(error) !== "ERR_WORKER_OUT_OF_MEMORY") throw error;
  throw new Problem("out_of_memory", "That needs more memory than one call may use.", {
    fixHint: "Use fewer rows or simpler shapes.",
  });
}
