import { createRequire } from "node:module";
import { pathToFileURL } from "node:url";
import { Piscina } from "piscina";

type PoolOptions = NonNullable<ConstructorParameters<typeof Piscina>[0]>;

type Task = (input: never) => unknown;

interface TaskOptions {
  /** Aborting ends the worker that is running the task. */
  signal?: AbortSignal;
  transferList?: ArrayBuffer[];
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
 * Workers start on demand and leave when idle. Errors lose their class on the way back.
 *
 *     createWorkerPool<typeof import("./decode.ts")>(new URL("./decode.ts", import.meta.url))
 */
export function createWorkerPool<Tasks>(module: URL, options: PoolOptions = {}): WorkerPool<Tasks> {
  const pool = new Piscina({
    ...runnable(module),
    minThreads: 0,
    maxThreads: 2,
    idleTimeout: 30_000,
    ...options,
  });
  // A worker that fails during a task rejects that task; one that fails idle is replaced.
  pool.on("error", () => {});
  return {
    run: (name, input, taskOptions) => pool.run(input, { name, ...taskOptions }),
    close: () => pool.destroy(),
  };
}
