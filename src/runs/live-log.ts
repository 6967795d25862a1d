import { EventEmitter } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import type { Event, Message } from "@ag-ui/core";
import pRetry from "p-retry";
import { Problem } from "../base/problem.ts";
import type { Database } from "../postgres/database.ts";
import { appendBatch, type Batch, endRun, type RunKey } from "./store.ts";

/** Tokens that arrive within this of each other are stored, and so sent, together. */
const GATHER_MS = 15;
/** How long a run waits for a database that is restarting. */
const PATIENCE_MS = 20_000;

/**
 * The log of a run in this process. Nothing can be read from it until it is stored, so no client
 * ever sees an event that a crash would take back. Emits `grew` after each write.
 */
export class LiveLog extends EventEmitter {
  readonly #database: Database;
  readonly #run: RunKey;
  readonly #onLost: (reason: unknown) => void;
  readonly #events: Event[];
  readonly #hurry = new AbortController();
  #stored: number;
  #writing: Promise<void> | undefined;
  #lost = false;

  /** `started` is stored already. `onLost` is told when nothing more can be. */
  constructor(database: Database, run: RunKey, started: Event, onLost: (reason: unknown) => void) {
    super();
    this.#database = database;
    this.#run = run;
    this.#onLost = onLost;
    this.#events = [started];
    this.#stored = 1;
  }

  read(afterId: number): Batch {
    return {
      lastId: Math.max(this.#stored, afterId),
      events: this.#events.slice(afterId, this.#stored),
    };
  }

  append(event: Event): void {
    // A tool that outlives its run may still report progress.
    if (this.#hurry.signal.aborted || this.#lost) return;
    this.#events.push({ ...event, timestamp: Date.now() });
    this.#writing ??= this.#writeGathered();
  }

  async end(last: Event[], messages: Message[]): Promise<void> {
    this.#hurry.abort();
    await this.#writing;
    this.#events.push(...last.map((event) => ({ ...event, timestamp: Date.now() })));
    await this.#write((batch) => endRun(this.#database, this.#run, batch, messages));
  }

  async #writeGathered(): Promise<void> {
    const { signal } = this.#hurry;
    while (this.#stored < this.#events.length && !this.#lost) {
      await sleep(GATHER_MS, undefined, { signal }).catch(() => {});
      if (signal.aborted) break;
      await this.#write((batch) => appendBatch(this.#database, this.#run, batch));
    }
    this.#writing = undefined;
  }

  async #write(store: (batch: Batch) => Promise<boolean>): Promise<void> {
    if (this.#lost) return;
    const batch = { lastId: this.#events.length, events: this.#events.slice(this.#stored) };
    try {
      const accepted = await pRetry(() => store(batch), {
        retries: Number.POSITIVE_INFINITY,
        maxRetryTime: PATIENCE_MS,
        minTimeout: 100,
        maxTimeout: 1000,
        shouldRetry: ({ error }) =>
          error instanceof Problem && error.kind === "database_unavailable",
      });
      if (!accepted) throw new Problem("interrupted", "The run was ended elsewhere.");
      this.#stored = batch.lastId;
      this.emit("grew");
    } catch (error) {
      this.#lost = true;
      this.#onLost(error);
    }
  }
}
