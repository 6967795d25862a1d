import { codeOf, messageOf, Problem } from "../base/problem.ts";
import type { Config } from "../config/index.ts";
import type { Column } from "../wire/values.ts";
import { explainFailure } from "./failures.ts";
import type { Pool } from "./pool.ts";
import type { Row } from "./rows.ts";
import type { InputOf, ResultOf, SandboxTable, SharedPaths } from "./worker/protocol.ts";

export type { SandboxTable, SharedPaths };

export interface SandboxQuery {
  /** One SELECT that has passed `checkReads`. */
  sql: string;
  tables: SandboxTable[];
  /** Rows past this many are not worked out. */
  maxRows: number;
  /** Default: QUERY_TIMEOUT_SECONDS. */
  seconds?: number;
  signal?: AbortSignal;
}

/** Runs the SQL that a model or a user wrote, in a locked instance inside a worker. */
export interface Sandbox {
  /** Writes the result to `output` as Parquet, and gives the number of rows. */
  run(query: SandboxQuery & { output: string }): Promise<number>;
  /** For a few rows. No file is written. */
  rows(query: SandboxQuery): Promise<{ columns: Column[]; rows: Row[] }>;
}

export function createSandbox(
  pool: Pool,
  { config, spatial, shared }: { config: Config; spatial: boolean; shared: SharedPaths },
): Sandbox {
  async function perform<Name extends "writeBoxed" | "readBoxed">(
    name: Name,
    input: InputOf<Name>,
    { signal, seconds = config.QUERY_TIMEOUT_SECONDS }: Pick<SandboxQuery, "signal" | "seconds">,
  ): Promise<ResultOf<Name>> {
    pool.boxToOpen = shared;
    const deadline = { seconds, problem: () => tooSlow(seconds) };
    try {
      return await pool.lease({ signal, deadline, repeatable: true }, (worker, signal) =>
        worker.perform(name, input, { signal }),
      );
    } catch (error) {
      if (signal?.aborted || codeOf(error)) throw error;
      if (!(error instanceof Problem)) throw explainFailure(messageOf(error), { spatial });
      throw error.kind === "out_of_memory" ? tooLarge(config) : error;
    }
  }

  return {
    run: ({ signal, seconds, ...query }) =>
      perform("writeBoxed", { ...query, shared }, { signal, seconds }),
    async rows({ signal, seconds, ...query }) {
      const { columns, rows } = await perform(
        "readBoxed",
        { ...query, shared },
        { signal, seconds },
      );
      return { columns, rows: JSON.parse(rows) };
    },
  };
}

function tooSlow(seconds: number): Problem {
  return new Problem("timeout", `The query was stopped after ${seconds} s.`, {
    fixHint:
      "Filter before joining, and join with = , ST_Intersects or within_m rather than on a distance. QUERY_TIMEOUT_SECONDS sets the limit.",
  });
}

function tooLarge({ QUERY_MEMORY_MB: megabytes }: Config): Problem {
  return new Problem("query_failed", `The query needs more than ${megabytes} MB of memory.`, {
    fixHint: "Filter or aggregate before joining and sorting. QUERY_MEMORY_MB sets the limit.",
  });
}
