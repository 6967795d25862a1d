import pg from "pg";
import { codeOf, Problem } from "../../base/problem.ts";
import { cut } from "../../base/text.ts";
import { eitherSignal } from "../../base/waiting.ts";

const CONNECT_MS = 10_000;
const CANCEL_MS = 5000;
const CANCELLED = "57014";

/** By SQLSTATE or the system's code. The driver's own words can hold parts of the address. */
const REFUSALS: Record<string, string> = {
  "28P01": "it refused the login",
  "28000": "it refused the login",
  "3D000": "it has no database of that name",
  "53300": "it has too many connections",
  ERR_INVALID_URL: "its address is malformed; percent-encode the password",
};

/** Every cell as the database wrote it: the driver would round numbers, and shift dates by our zone. */
const AS_TEXT = { getTypeParser: () => (text: string) => text };

const SETTINGS = {
  TimeZone: "UTC",
  DateStyle: "ISO, YMD",
  IntervalStyle: "postgres",
  extra_float_digits: "3",
  // Expressions were checked by a parser that reads quotes in this way.
  standard_conforming_strings: "on",
  // A cursor is otherwise planned for its first tenth.
  cursor_tuple_fraction: "1",
  // The planner takes PostGIS's functions for so costly that it compiles even short queries.
  jit: "off",
};

export type Cell = string | null;

export interface Rows {
  fields: pg.FieldDef[];
  rows: Cell[][];
}

/** Runs one statement in the transaction. */
export type Ask = (sql: string, parameters?: unknown[]) => Promise<Rows>;

export interface Visit {
  /** The source's name, which is all that a message may say of the database. */
  name: string;
  address: string;
  seconds: number;
  /** Of all that the database sends. */
  maxBytes: number;
  /** Given a size that was passed, such as "more than 500 MB". */
  tooLarge(size: string): Problem;
  signal?: AbortSignal;
}

/**
 * Lends `work` a read-only transaction that is never committed, on a connection of its own, so that
 * nothing which one call does to a session reaches the next. Stop and the limits cancel it.
 */
export async function readOnly<Result>(
  visit: Visit,
  work: (ask: Ask) => Promise<Result>,
): Promise<Result> {
  const { name, seconds, maxBytes, signal } = visit;
  signal?.throwIfAborted();
  const client = await connect(visit);
  const limits = new AbortController();
  // A statement can lift `statement_timeout`, and each FETCH starts it anew.
  const deadline = setTimeout(() => limits.abort(tooSlow(visit)), seconds * 1000);
  // Counted as they come, since a single batch can be more than this process has room for.
  let bytes = 0;
  client.connection.stream.on("data", ({ length }: Buffer) => {
    bytes += length;
    if (bytes > maxBytes) limits.abort(visit.tooLarge(`more than ${maxBytes / 1e6} MB`));
  });
  const stop = eitherSignal(limits.signal, signal);
  const hangUp = () => {
    cancel(client);
    client.connection.stream.destroy();
  };
  const ask: Ask = async (text, values) => {
    stop.throwIfAborted();
    // The extended protocol takes one statement, so none can follow a COMMIT.
    const query = { text, values, rowMode: "array", queryMode: "extended" } as const;
    return client.query(query).catch((error) => Promise.reject(explain(error, name)));
  };
  stop.addEventListener("abort", hangUp);
  try {
    await ask("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY");
    // The database's own timeout is for when this process has died.
    const settings = { ...SETTINGS, statement_timeout: `${seconds + 5}s` };
    await ask("SELECT set_config(key, value, true) FROM json_each_text($1)", [settings]);
    return await work(ask);
  } catch (error) {
    throw stop.aborted ? stop.reason : error;
  } finally {
    await ask("ROLLBACK").catch(() => {});
    clearTimeout(deadline);
    stop.removeEventListener("abort", hangUp);
    void client.end();
  }
}

/** Undefined if `work` fails with that kind of Problem. The transaction can then go on. */
export async function unless<Result>(
  kind: "timeout" | "query_failed",
  ask: Ask,
  work: () => Promise<Result>,
): Promise<Result | undefined> {
  await ask("SAVEPOINT attempt");
  try {
    return await work();
  } catch (error) {
    if (!(error instanceof Problem) || error.kind !== kind) throw error;
    await ask("ROLLBACK TO attempt");
    return undefined;
  }
}

async function connect({ name, address }: Visit): Promise<pg.Client> {
  try {
    const client = new pg.Client({
      connectionString: address,
      connectionTimeoutMillis: CONNECT_MS,
      application_name: "plumbline",
      types: AS_TEXT,
    });
    // A fault on the connection also rejects its query, which is where it is handled.
    client.on("error", () => {});
    await client.connect();
    return client;
  } catch (error) {
    const code = codeOf(error);
    const reason = code ? (REFUSALS[code] ?? code) : "no answer, or no agreement on TLS or login";
    throw new Problem("unreachable", `The database of ${name} cannot be reached (${reason}).`, {
      status: 502,
      fixHint: `Whoever runs this server should check its address under "sources" in the config file.`,
    });
  }
}

/** What the driver has, and its types leave out. */
interface Cancelling {
  processID: number;
  secretKey: number;
  connect(portOrPath: number | string, host?: string): void;
  cancel(processID: number, secretKey: number): void;
}

/** A server goes on with a statement whose client has left. Its key can cancel this session alone. */
function cancel(client: pg.Client): void {
  const { host, port, processID, secretKey } = client as pg.Client & Cancelling;
  const messenger = new pg.Connection() as pg.Connection & Cancelling;
  messenger.on("error", () => {});
  messenger.once("connect", () => messenger.cancel(processID, secretKey));
  if (host.startsWith("/")) messenger.connect(`${host}/.s.PGSQL.${port}`);
  else messenger.connect(port, host);
  setTimeout(() => messenger.stream.destroy(), CANCEL_MS).unref();
}

function explain(error: unknown, name: string): Problem {
  if (!(error instanceof pg.DatabaseError) || /^(08|57P)/.test(error.code ?? "")) {
    const detail = `The connection to the database of ${name} was lost, so no rows were kept. Try again.`;
    return new Problem("unreachable", detail, { status: 502 });
  }
  const fixHint = /unknown \(0\) SRID/.test(error.message)
    ? `Its shapes name no coordinate system. Whoever runs this server should give the source an "srid" in the config file.`
    : error.hint;
  const detail = `The database of ${name} answered: ${cut(error.message, 600)}.`;
  return new Problem(error.code === CANCELLED ? "timeout" : "query_failed", detail, { fixHint });
}

function tooSlow({ name, seconds }: Visit): Problem {
  return new Problem("timeout", `The database of ${name} was stopped after ${seconds} s.`, {
    fixHint: "Give an area, or filter on an indexed column. QUERY_TIMEOUT_SECONDS sets the limit.",
  });
}
