import { type Event, EventType } from "@ag-ui/core";
import { createParser } from "eventsource-parser";
import { Problem } from "../../src/base/problem.ts";
import { request } from "./api.ts";

/** The server sends at least a comment every 15 s, so a stream this quiet is dead. */
const SILENCE_MS = 40_000;
const MAX_PAUSE_MS = 5000;

interface RunFollower {
  id: string;
  runId: string;
  signal: AbortSignal;
  /** The events that arrived together. Each is given once, in order. */
  onEvents: (events: Event[]) => void;
  onConnection: (connected: boolean) => void;
}

/** Whether asking again may help: no answer, or a proxy's while the server restarts. */
function isPassing(error: unknown): boolean {
  return !(error instanceof Problem) || error.status === 0 || error.status >= 500;
}

async function* textOf(response: Response): AsyncGenerator<string> {
  const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
  while (reader) {
    const watchdog = setTimeout(() => reader.cancel(), SILENCE_MS);
    const { done, value } = await reader.read().finally(() => clearTimeout(watchdog));
    if (done) return;
    yield value;
  }
}

/** Reads a run to its last event, from `started` if given, and takes up where a lost stream left off. */
export async function followRun(follower: RunFollower, started?: Response): Promise<void> {
  const { id, runId, signal } = follower;
  let lastId: string | undefined;
  let ended = false;
  let failures = 0;

  async function read(response: Response): Promise<void> {
    const arrived: Event[] = [];
    const parser = createParser({
      onEvent({ id, data }) {
        const event: Event = JSON.parse(data);
        lastId = id ?? lastId;
        ended = event.type === EventType.RUN_FINISHED || event.type === EventType.RUN_ERROR;
        arrived.push(event);
      },
    });
    follower.onConnection(true);
    for await (const text of textOf(response)) {
      signal.throwIfAborted();
      failures = 0;
      parser.feed(text);
      if (arrived.length > 0) follower.onEvents(arrived.splice(0));
    }
  }

  const resume = () =>
    request("GET /threads/:id/runs/:runId/events", {
      id,
      runId,
      headers: lastId ? { "Last-Event-ID": lastId } : {},
      signal,
    });

  for (let response = started; ; response = undefined) {
    try {
      await read(response ?? (await resume()));
    } catch (error) {
      if (signal.aborted) return;
      if (!isPassing(error)) throw error;
    }
    if (ended) return;
    follower.onConnection(false);
    const pause = Math.min(250 * 2 ** failures++, MAX_PAUSE_MS);
    await new Promise((resolve) => setTimeout(resolve, pause));
  }
}
