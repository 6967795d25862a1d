import { codeOf, messageOf, Problem } from "../base/problem.ts";

export interface Session {
  /** `json` columns come back parsed, `bigint` as numbers and `bytea` as bytes. */
  query<Row>(sql: string, parameters?: unknown[]): Promise<Row[]>;
}

export interface Transaction extends Session {
  /** Several statements, with no parameters. */
  script(sql: string): Promise<void>;
}

/** One client over a PostgreSQL server or the embedded database. */
export interface Database extends Session {
  kind: "embedded" | "server";
  /** The key of an advisory lock that is held for as long as this process lives. */
  processKey: number;
  /** The embedded database has one connection: inside `work`, use only the transaction. */
  transaction<Result>(work: (transaction: Transaction) => Promise<Result>): Promise<Result>;
  /** Tells every process, this one included. A notice can be lost, so listeners also poll. */
  notify(notice: string): Promise<void>;
  listen(listener: (notice: string) => void): void;
  close(): Promise<void>;
}

/** How long a live process may be without its lock while the server answers. It tries several times in that. */
export const RELOCK_MS = 2000;

export const UNIQUE_VIOLATION = "23505";
export const FOREIGN_KEY_VIOLATION = "23503";
const DISK_FULL = "53100";

function diskFull(cause: unknown): Problem {
  return new Problem("disk_full", "The disk is full. Free some space, then try again.", {
    status: 507,
    cause,
  });
}

/** A statement's own faults pass through; only what an operator must mend becomes a Problem. */
export function explainFailure(error: unknown): unknown {
  // Postgres, Node and DuckDB each say it in their own way.
  const isFull = codeOf(error) === DISK_FULL || /ENOSPC|No space left/i.test(messageOf(error));
  return isFull ? diskFull(error) : error;
}

export async function inTransaction<Result>(
  transaction: Transaction,
  work: (transaction: Transaction) => Promise<Result>,
): Promise<Result> {
  await transaction.query("BEGIN");
  try {
    const result = await work(transaction);
    await transaction.query("COMMIT");
    return result;
  } catch (error) {
    // On a broken connection the server has already rolled back.
    await transaction.query("ROLLBACK").catch(() => {});
    throw error;
  }
}
