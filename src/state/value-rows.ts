import { Problem } from "../base/problem.ts";
import { cleanJson } from "../base/text.ts";
import type { Database, Session } from "../postgres/database.ts";
import type { Value } from "../wire/values.ts";
import { nextName } from "./names.ts";

type Facts = Pick<Value, "title" | "notes" | "origin" | "table" | "image">;

/** Enough to name a value, and cheap to list for a long thread. */
export type ValueEntry = Pick<Value, "key" | "name" | "kind" | "tool" | "seq" | "turn" | "bytes">;

export const ENTRY_COLUMNS = "key, name, kind, tool, seq, turn, bytes";

/** The values that a clause picks out of one thread. `$1` is the thread's id. */
export async function selectValues(
  session: Session,
  clause: string,
  parameters: [threadId: string, ...rest: unknown[]],
): Promise<Value[]> {
  const rows = await session.query<Omit<Value, keyof Facts> & { facts: Facts }>(
    `SELECT ${ENTRY_COLUMNS}, hash, original_hash AS "originalHash", facts
     FROM thread_values WHERE thread_id = $1 ${clause}`,
    parameters,
  );
  return rows.map(({ facts, ...columns }) => ({ ...columns, ...facts }));
}

/** Numbers and names a value under its thread's lock, so that writers side by side never clash. */
export function insertValue(
  database: Database,
  threadId: string,
  value: Omit<Value, "name" | "seq" | "turn">,
  naming: { stem: string; bareFirst: boolean },
): Promise<Value> {
  return database.transaction(async (transaction) => {
    const turn = await lockThread(transaction, threadId);
    const taken = await transaction.query<{ name: string }>(
      "SELECT name FROM thread_values WHERE thread_id = $1 AND starts_with(name, $2)",
      [threadId, naming.stem],
    );
    const name = nextName(
      naming.stem,
      taken.map((row) => row.name),
      naming.bareFirst,
    );
    const { key, kind, tool, bytes, hash, originalHash, ...facts } = value;
    const [inserted] = await transaction.query<{ seq: number }>(
      `INSERT INTO thread_values
         (thread_id, seq, turn, key, name, kind, tool, bytes, hash, original_hash, facts)
       VALUES ($1, (SELECT coalesce(max(seq), 0) + 1 FROM thread_values WHERE thread_id = $1),
         $2, $3, $4, $5, $6, $7, $8, $9, $10::text::json)
       RETURNING seq`,
      [threadId, turn, key, name, kind, tool, bytes, hash, originalHash, cleanJson(facts)],
    );
    return { ...value, name, turn, seq: inserted?.seq ?? 0 };
  });
}

/** Holds the thread until the transaction ends, and gives the turn that a write now belongs to. */
export async function lockThread(transaction: Session, threadId: string): Promise<number> {
  const [thread] = await transaction.query<{ turn: number }>(
    "UPDATE threads SET updated_at = now() WHERE id = $1 RETURNING ended_turns + 1 AS turn",
    [threadId],
  );
  if (!thread) throw unknownThread(threadId);
  return thread.turn;
}

export function unknownThread(threadId: string): Problem {
  return new Problem("not_found", `There is no thread ${JSON.stringify(threadId)}.`, {
    status: 404,
  });
}
