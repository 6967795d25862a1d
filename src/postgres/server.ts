import { hash, randomInt } from "node:crypto";
import pg from "pg";
import type { Log } from "../base/log.ts";
import { codeOf, messageOf, Problem } from "../base/problem.ts";
import {
  type Database,
  explainFailure,
  inTransaction,
  RELOCK_MS,
  type Transaction,
} from "./database.ts";

const CHANNEL = "plumbline";
const RECONNECT_MS = RELOCK_MS / 8;
/** SQLSTATE classes for a lost connection, a refused login, no such database, and a shutdown. */
const CONNECTION_FAULT = /^(08|28|3D|57P|53300)/;

export async function openServer(connectionString: string, log: Log): Promise<Database> {
  const types = new pg.TypeOverrides();
  types.setTypeParser(pg.types.builtins.INT8, Number);
  const options = { connectionString, types, connectionTimeoutMillis: 30_000, keepAlive: true };
  const pool = new pg.Pool({ ...options, max: 10 });
  pool.on("error", (error) => log.warn({ error }, "An idle database connection was lost"));
  // A fault on a borrowed connection also rejects its query, which is where it is handled.
  pool.on("connect", (client) => client.on("error", () => {}));

  const processKey = randomInt(2 ** 47);
  const listeners: ((notice: string) => void)[] = [];
  let lifeline: pg.Client;
  let closed = false;

  /** The one connection that holds this process's lock and hears notices. */
  async function connectLifeline(): Promise<void> {
    const client = new pg.Client(options);
    client.on("error", (error) => log.debug({ error }, "The database's listener was lost"));
    client.on("notification", ({ payload }) => {
      for (const listener of listeners) listener(payload ?? "");
    });
    await client.connect();
    await client.query(`SELECT pg_advisory_lock(${processKey}); LISTEN ${CHANNEL}`);
    if (closed) return client.end();
    lifeline = client.once("end", reconnectSoon);
  }

  function reconnectSoon(): void {
    if (!closed) setTimeout(() => connectLifeline().catch(reconnectSoon), RECONNECT_MS).unref();
  }

  await connectLifeline().catch(rethrow);
  const { query } = over(pool);

  return {
    kind: "server",
    processKey,
    query,
    async transaction(work) {
      const client = await pool.connect().catch(rethrow);
      try {
        return await inTransaction(over(client), work);
      } finally {
        client.release();
      }
    },
    notify: async (notice) => void (await query("SELECT pg_notify($1, $2)", [CHANNEL, notice])),
    listen: (listener) => void listeners.push(listener),
    async close() {
      closed = true;
      await Promise.all([lifeline.end(), pool.end()]);
    },
  };
}

/** A statement that has a name is parsed and planned once for each connection, not at each use. */
function named(text: string, values: unknown[] | undefined): pg.QueryConfig {
  return { text, values, name: values && hash("sha1", text) };
}

function over(client: pg.Pool | pg.PoolClient): Transaction {
  return {
    query: async (sql, parameters) =>
      (await client.query(named(sql, parameters)).catch(rethrow)).rows,
    script: async (sql) => void (await client.query(sql).catch(rethrow)),
  };
}

function rethrow(error: unknown): never {
  const answered = error instanceof pg.DatabaseError && !CONNECTION_FAULT.test(error.code ?? "");
  if (answered) throw explainFailure(error);
  throw new Problem(
    "database_unavailable",
    `The database at DATABASE_URL is not answering (${messageOf(error) || codeOf(error)}). Try again in a moment.`,
    { status: 503, cause: error },
  );
}
