import pLimit, { type LimitFunction } from "p-limit";
import { Problem } from "../../base/problem.ts";
import type { PostgisSourceConfig } from "../../config/file.ts";
import type { Config } from "../../config/index.ts";
import { fillVariables } from "../../config/variables.ts";
import type { Job } from "../../duckdb/parquet.ts";
import { type Ask, readOnly, type Visit } from "./connection.ts";
import { toParquet } from "./parquet.ts";
import { type Sample, sampleOf } from "./sample.ts";
import { type RowsRequest, statementFor } from "./statement.ts";
import { describeRemote, type RemoteTable } from "./table.ts";
import { type Transfer, transfer } from "./transfer.ts";

/** To each database, from each process. Further calls wait. */
const MAX_CONNECTIONS = 8;
const queues = new Map<string, LimitFunction>();

export interface FetchJob extends Job, Pick<Transfer, "progress"> {}

export interface Fetched {
  /** Parquet. */
  file: string;
  table: RemoteTable;
}

/** A declared table or view. Nothing of it is cached, and nothing that it gives or throws holds its address. */
export interface Postgis {
  fetch(
    request: RowsRequest,
    limit: Pick<Transfer, "maxRows" | "tooLarge">,
    job: FetchJob,
  ): Promise<Fetched>;
  /** Up to so many rows, from all over the table if it can be sampled. */
  sample(rows: number, job: Job): Promise<Fetched & Omit<Sample, "arrived">>;
}

export function createPostgis(
  name: string,
  declared: PostgisSourceConfig,
  config: Config,
): Postgis {
  const inTurn = queues.get(declared.postgres) ?? pLimit(MAX_CONNECTIONS);
  queues.set(declared.postgres, inTurn);

  async function visit<Result>(
    { signal, tooLarge }: Pick<Visit, "signal" | "tooLarge">,
    work: (ask: Ask, table: RemoteTable) => Promise<Result>,
  ): Promise<Result & { table: RemoteTable }> {
    const address = addressOf(name, declared, config);
    const seconds = config.QUERY_TIMEOUT_SECONDS;
    const maxBytes = config.MAX_UPLOAD_MB * 1e6;
    return inTurn(() =>
      readOnly({ name, address, seconds, maxBytes, tooLarge, signal }, async (ask) => {
        const table = await describeRemote(ask, name, declared);
        return { ...(await work(ask, table)), table };
      }),
    );
  }

  return {
    async fetch(request, limit, job) {
      const limited = { ...job, ...limit };
      const { table, ...arrived } = await visit(limited, async (ask, table) =>
        transfer(ask, await statementFor(ask, table, request), limited),
      );
      return { table, file: await toParquet(arrived, job) };
    },
    async sample(maxRows, job) {
      const tooLarge = (size: string) =>
        new Problem("too_large", `Even a sample of ${name} has ${size}.`);
      const limited = { ...job, progress: undefined, maxRows, tooLarge };
      const { arrived, ...found } = await visit(limited, (ask, table) =>
        sampleOf(ask, table, config.MAX_SOURCE_ROWS, limited),
      );
      return { ...found, file: await toParquet(arrived, job) };
    },
  };
}

function addressOf(
  name: string,
  { postgres }: PostgisSourceConfig,
  { environment }: Config,
): string {
  const { text, variables } = fillVariables(postgres, environment);
  const unset = variables.filter(({ value }) => value === undefined).map((each) => each.name);
  if (unset.length === 0 && /^postgres(ql)?:\/\//.test(text)) return text;
  const mend = unset.length > 0 ? `set ${unset.join(" and ")}` : "give it a postgres:// address";
  throw new Problem("unavailable", `The source ${name} cannot be read: ${mend}.`);
}
