import { mkdir } from "node:fs/promises";
import { Problem } from "../base/problem.ts";
import type { Config } from "../config/index.ts";
import { type Load, Pool } from "./pool.ts";
import type { Row } from "./rows.ts";
import { createSandbox, type Sandbox } from "./sandbox.ts";
import { readSpool } from "./spool.ts";
import type { GivenTable, Parameter, SharedPaths } from "./worker/protocol.ts";
import type { WorkerProcess } from "./worker-process.ts";

/** Reading or writing the largest file takes longer than a query may. */
const DEADLINE_IN_QUERY_TIMEOUTS = 10;

export interface QueryOptions {
  /** For `$name` in the SQL. */
  parameters?: Record<string, Parameter>;
  given?: GivenTable;
  signal?: AbortSignal;
  /** Past this it fails as `timeout`. Default: ten times QUERY_TIMEOUT_SECONDS. */
  seconds?: number;
}

export interface BatchOptions extends QueryOptions {
  /** A worker can hold the result whole. That is quicker, since a stream is planned twice. */
  isBounded?: boolean;
}

/** Statements that share temporary tables. Await each before the next. */
export interface Session {
  run(sql: string, given?: GivenTable): Promise<void>;
  rows<Shape = Row>(sql: string, given?: GivenTable): Promise<Shape[]>;
  batches(sql: string): AsyncGenerator<Row[]>;
}

/**
 * Runs the SQL that we wrote, in child processes with a deadline and a cap on memory, since its data
 * may be anyone's. Calls share nothing but files, and a slow `run` or `rows` may be started over.
 */
export interface Engine {
  /** Whether the spatial extension is loaded. */
  spatial: boolean;
  run(sql: string, options?: QueryOptions): Promise<void>;
  rows<Shape = Row>(sql: string, options?: QueryOptions): Promise<Shape[]>;
  /** For results too large to hold. A slow reader keeps no other query waiting. */
  batches(sql: string, options?: BatchOptions): AsyncGenerator<Row[]>;
  /** Holds a worker throughout, so do not call the engine from inside. */
  connected<Result>(
    work: (session: Session) => Promise<Result>,
    signal?: AbortSignal,
  ): Promise<Result>;
  /** For the SQL that a model or a user wrote. */
  sandbox(shared: SharedPaths): Sandbox;
  load(): Load;
  close(): Promise<void>;
}

export async function openEngine(config: Config): Promise<Engine> {
  await mkdir(config.DATA_DIR, { recursive: true });
  const pool = new Pool(config);
  const limits = ({
    signal,
    seconds = config.QUERY_TIMEOUT_SECONDS * DEADLINE_IN_QUERY_TIMEOUTS,
  }: QueryOptions) => ({ signal, deadline: { seconds, problem: () => tooSlow(seconds) } });
  const perform = (
    name: "run" | "rows",
    sql: string,
    { parameters, given, ...options }: QueryOptions,
  ) =>
    pool.lease({ ...limits(options), repeatable: true }, (worker, signal) =>
      worker.perform(name, { sql, parameters, given }, { signal }),
    );

  const { spatial } = await pool.lease(limits({}), (worker, signal) =>
    worker.perform("start", null, { signal }),
  );
  return {
    spatial,
    run: async (sql, options = {}) => void (await perform("run", sql, options)),
    rows: async (sql, options = {}) => JSON.parse(String(await perform("rows", sql, options))),
    batches: (sql, { parameters, given, isBounded, ...options } = {}) =>
      readSpool(config.cacheDir, options.signal, (folder, signal, onBatch) =>
        pool.lease(limits({ ...options, signal }), (worker, signal) =>
          worker.perform(
            "spool",
            { sql, parameters, given, isBounded, folder },
            { signal, onBatch },
          ),
        ),
      ),
    connected: (work, signal) =>
      pool.lease(limits({ signal }), (worker, signal) =>
        work(sessionOn(worker, config.cacheDir, signal)),
      ),
    sandbox: (shared) => createSandbox(pool, { config, spatial, shared }),
    load: () => pool.load,
    close: () => pool.close(),
  };
}

function sessionOn(worker: WorkerProcess, cacheDir: string, signal: AbortSignal): Session {
  const options = { signal, inSession: true };
  return {
    run: (sql, given) => worker.perform("run", { sql, given }, options),
    rows: async (sql, given) => JSON.parse(await worker.perform("rows", { sql, given }, options)),
    batches: (sql) =>
      readSpool(cacheDir, signal, (folder, signal, onBatch) =>
        worker.perform("spool", { sql, folder }, { ...options, signal, onBatch }),
      ),
  };
}

function tooSlow(seconds: number): Problem {
  return new Problem("timeout", `Working on that data was stopped after ${seconds} s.`, {
    fixHint: "Use fewer rows or simpler shapes. QUERY_TIMEOUT_SECONDS raises the limit.",
  });
}
