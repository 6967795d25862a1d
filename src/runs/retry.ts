import type { Message } from "@ag-ui/core";
import type { Database } from "../postgres/database.ts";
import { lockThread } from "../state/value-rows.ts";
import { interrupted } from "../tools/invoke.ts";
import { callsIn } from "../transcript/calls.ts";
import { type Claimed, insertRun, type NewRun } from "./store.ts";

/** What a turn that was cut off keeps when it goes on: its question, and the calls that finished. */
export function finishedPart(messages: Message[]): Message[] {
  const stopped = interrupted().kind;
  const calls = callsIn(messages).filter(
    ({ message, failure, question }) =>
      !question && (failure ? failure.error !== stopped : message !== undefined),
  );
  const kept = new Set<unknown>(calls.map(({ id }) => id));
  return messages.flatMap((message): Message[] => {
    if (message.role === "tool") return kept.has(message.toolCallId) ? [message] : [];
    if (message.role === "activity") {
      const { toolCallId, messageId } = message.content;
      const lasts = message.activityType === "state.presented" || kept.has(toolCallId ?? messageId);
      return lasts ? [message] : [];
    }
    if (message.role !== "assistant") return [message];
    const toolCalls = message.toolCalls?.filter(({ id }) => kept.has(id)) ?? [];
    if (toolCalls.length === 0) return [];
    kept.add(message.id);
    return [{ ...message, toolCalls }];
  });
}

/**
 * Puts a new run in the place of the one that left the thread's last turn unfinished. What the user
 * has stored or moved since then becomes part of that turn.
 */
export async function replaceRun(
  database: Database,
  replacedId: string,
  run: NewRun,
): Promise<Claimed> {
  const key = [run.threadId, run.turn];
  return database.transaction(async (transaction) => {
    if ((await lockThread(transaction, run.threadId)) !== run.turn + 1) return "taken";
    await transaction.query("SAVEPOINT replacing");
    const replaced = await transaction.query(
      `DELETE FROM runs WHERE thread_id = $1 AND turn = $2 AND id = $3 AND id <> $4
       AND NOT EXISTS (SELECT FROM runs WHERE thread_id = $1 AND turn > $2) RETURNING turn`,
      [...key, replacedId, run.id],
    );
    const outcome = replaced.length > 0 ? await insertRun(transaction, run) : "taken";
    if (outcome !== "inserted") {
      await transaction.query("ROLLBACK TO replacing");
      return outcome;
    }
    await transaction.query(
      `WITH reopened AS (UPDATE threads SET ended_turns = $2 - 1 WHERE id = $1),
       stored AS (UPDATE thread_values SET turn = $2 WHERE thread_id = $1 AND turn > $2),
       moved AS (DELETE FROM maps WHERE thread_id = $1 AND turn > $2 RETURNING revision, intent)
       INSERT INTO maps (thread_id, turn, revision, intent) SELECT $1, $2, revision, intent FROM moved
       ON CONFLICT (thread_id, turn) DO UPDATE SET revision = excluded.revision, intent = excluded.intent`,
      key,
    );
    return outcome;
  });
}
