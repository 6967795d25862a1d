import { PGlite, types } from "@electric-sql/pglite";
import { codeOf, messageOf } from "../base/problem.ts";

/** An Error would lose its SQLSTATE on the way to the main thread. */
export type Outcome = { rows: unknown[] } | { message: string; code: string | undefined };

let database: PGlite;

export async function open(folder: string): Promise<void> {
  database = await PGlite.create(folder, {
    // PGlite's own bytea codec works a byte at a time.
    serializers: { [types.BYTEA]: (bytes) => `\\x${Buffer.from(bytes).toString("hex")}` },
    parsers: { [types.BYTEA]: (text) => Buffer.from(text.slice(2), "hex"), [types.INT8]: Number },
  });
}

export function query({ sql, parameters }: { sql: string; parameters?: unknown[] }) {
  return settle(database.query(sql, parameters).then(({ rows }) => rows));
}

export function script(sql: string): Promise<Outcome> {
  return settle(database.exec(sql).then(() => []));
}

export function close(_nothing: null): Promise<void> {
  return database.close();
}

function settle(rows: Promise<unknown[]>): Promise<Outcome> {
  return rows.then(
    (rows) => ({ rows }),
    (error) => ({ message: messageOf(error), code: codeOf(error) }),
  );
}
