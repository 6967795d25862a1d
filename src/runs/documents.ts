import { EventType } from "@ag-ui/core";
import type { Database } from "../postgres/database.ts";
import type { Thread } from "../state/threads.ts";
import type { ThreadDocument, Turn, Turns } from "../wire/threads.ts";
import { questionsOf } from "./endings.ts";
import { toolStateOf } from "./reporter.ts";
import type { Runs } from "./runs.ts";
import { readMessages, selectRuns } from "./store.ts";

interface Readers {
  database: Database;
  runs: Runs;
}

/** Everything that a reload needs. */
export async function threadDocument(
  { database, runs }: Readers,
  thread: Thread,
): Promise<ThreadDocument> {
  const last = await runs.latest(thread);
  const isRunning = last?.status === "running";
  const [turns, entries] = await Promise.all([
    readMessages(database, thread.id, last?.turn ?? 0),
    thread.values.entries(),
  ]);
  // The run may have ended since, and its follower must not get those messages twice.
  if (isRunning) turns.at(-1)?.splice(1);
  return {
    threadId: thread.name,
    title: thread.title,
    agent: thread.agent,
    messages: turns.flat(),
    state: { toolState: toolStateOf(entries) },
    activeRunId: isRunning ? last.id : null,
    interrupts: questionsOf(last),
  };
}

export async function turnsDocument({ database, runs }: Readers, thread: Thread): Promise<Turns> {
  await runs.latest(thread);
  const [records, entries] = await Promise.all([
    selectRuns(database, "thread_id = $1 ORDER BY turn", [thread.id]),
    thread.values.entries(),
  ]);
  let toolState = {};
  let next = 0;
  const history = records.map(
    ({ turn, question, id, status, ending, startedAt, endedAt }): Turn => {
      const from = next;
      while ((entries[next]?.turn ?? Number.POSITIVE_INFINITY) <= turn) next++;
      toolState = { ...toolState, ...toolStateOf(entries.slice(from, next)) };
      return {
        turn,
        question,
        checkpointId: id,
        state: { toolState },
        status,
        ...(ending?.type === EventType.RUN_ERROR && {
          error: { error: ending.code ?? "failed", detail: ending.message },
        }),
        usage: ending?.usage ?? [],
        startedAt: startedAt.toISOString(),
        endedAt: endedAt?.toISOString() ?? null,
      };
    },
  );
  return { threadId: thread.name, turns: history.length, total: history.length, history };
}
