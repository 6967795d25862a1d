import { type Event, EventType } from "@ag-ui/core";
import { messageOf, Problem } from "../base/problem.ts";
import type { Database } from "../postgres/database.ts";
import { errored } from "./endings.ts";
import type { LiveRuns } from "./live-runs.ts";
import { endOrphans } from "./orphans.ts";
import { type Batch, type RunKey, readBatches, readMessages, selectRuns } from "./store.ts";

/** An event has no id when it is not in the log: the word that the log cannot be read. */
export interface Numbered {
  id?: number;
  event: Event;
}

export type EventStream = AsyncGenerator<Numbered[]>;

/** A run's events after `afterId`, then each as it is stored, until the run ends or `signal` aborts. */
export async function* follow(
  { database, live }: { database: Database; live: LiveRuns },
  run: RunKey,
  afterId: number,
  signal?: AbortSignal,
): EventStream {
  const here = live.get(run);
  let position = afterId;

  async function number({ lastId, events }: Batch): Promise<Numbered[]> {
    const numbered = events.map((event, index) => ({
      id: lastId - events.length + index + 1,
      event,
    }));
    const unread = numbered.filter(({ id }) => id > position);
    position = Math.max(position, lastId);
    const snapshot = unread.find(({ event }) => event.type === EventType.MESSAGES_SNAPSHOT);
    if (snapshot) {
      const messages =
        here?.messages() ?? (await readMessages(database, run.threadId, run.turn)).flat();
      snapshot.event = { type: EventType.MESSAGES_SNAPSHOT, messages };
    }
    return unread;
  }

  try {
    while (here && !signal?.aborted) {
      const batch = here.log.read(position);
      if (batch.events.length > 0) yield await number(batch);
      else if (live.get(run) === here) await live.changed(run);
      else if (here.lost) break;
      else return;
    }
    if (here?.lost instanceof Problem && here.lost.status >= 500) throw here.lost;

    let checkedAt = 0;
    while (!signal?.aborted) {
      const changed = live.changed(run);
      const [record] = await selectRuns(database, "thread_id = $1 AND turn = $2", [
        run.threadId,
        run.turn,
      ]);
      if (!record) throw new Problem("not_found", "The thread was deleted.");
      if (record.id !== run.id) throw new Problem("interrupted", "A later run took up this turn.");
      for (const batch of await readBatches(database, run, position)) yield await number(batch);
      if (record.status !== "running") return;
      if (Date.now() - checkedAt > 400) {
        checkedAt = Date.now();
        await live.tell("watch", run);
        await endOrphans(database, (other) => Boolean(live.get(other)), run.threadId);
      }
      await changed;
    }
  } catch (error) {
    yield [
      {
        event: errored(
          error instanceof Problem ? error : new Problem("internal_error", messageOf(error)),
        ),
      },
    ];
  }
}
