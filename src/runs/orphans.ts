import { setTimeout as sleep } from "node:timers/promises";
import { Problem } from "../base/problem.ts";
import { type Database, RELOCK_MS } from "../postgres/database.ts";
import { lockThread } from "../state/value-rows.ts";
import { Transcript } from "../transcript/transcript.ts";
import { errored } from "./endings.ts";
import { endRun, type RunKey, readBatches, selectRuns } from "./store.ts";
import { Unfinished } from "./unfinished.ts";

export function serverStopped(): Problem {
  return new Problem(
    "interrupted",
    "The server stopped before this turn finished. What it had stored is kept; ask again to go on.",
  );
}

/**
 * Ends the runs, of one thread or of all, that no process is working on. A process holds its
 * advisory lock while it lives, so a lock that is free, and stays free, means that it has died.
 */
export async function endOrphans(
  database: Database,
  isLiveHere: (run: RunKey) => boolean,
  threadId?: string,
): Promise<void> {
  const unheld = () =>
    selectRuns(
      database,
      `status = 'running' AND thread_id = coalesce($1, thread_id)
       AND (process_key = $2 OR pg_try_advisory_xact_lock_shared(process_key))`,
      [threadId ?? null, database.processKey],
    );
  let suspects = await unheld();
  const keys = new Set(suspects.map(({ processKey }) => processKey));
  // A process that has lost its connection, as when Postgres restarts, is about to take its lock again.
  if (database.kind === "server" && [...keys].some((key) => key !== database.processKey)) {
    await sleep(RELOCK_MS);
    suspects = (await unheld()).filter(({ processKey }) => keys.has(processKey));
  }
  for (const run of suspects) {
    if (isLiveHere(run)) continue;
    await database.transaction(async (transaction) => {
      await lockThread(transaction, run.threadId);
      await selectRuns(transaction, "thread_id = $1 AND turn = $2 FOR UPDATE", [
        run.threadId,
        run.turn,
      ]);
      const events = (await readBatches(transaction, run, 0)).flatMap((batch) => batch.events);
      const unfinished = new Unfinished();
      for (const event of events) unfinished.apply(event);
      const closing = [...unfinished.allEnds(), errored(serverStopped())];
      const transcript = new Transcript();
      for (const event of [...events, ...closing]) transcript.apply(event);
      await endRun(
        transaction,
        run,
        { lastId: events.length + closing.length, events: closing },
        transcript.messages,
      );
    });
  }
}
