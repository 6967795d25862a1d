import { EventEmitter } from "node:events";
import type { Event, Message } from "@ag-ui/core";
import type { SavedStep } from "../agent/turn.ts";
import { Problem } from "../base/problem.ts";
import type { Database } from "../postgres/database.ts";
import { patiently } from "../postgres/patience.ts";
import { appendBatch, type Batch, endRun, type RunKey } from "./store.ts";

/** Tokens that arrive within this of each other are stored, and so sent, together. */
const GATHER_MS = 15;

/**
 * The log of a run in this process. Nothing can be read from it until it is stored, so no client
 * ever sees an event that a crash would take back. Emits `grew` after each write.
 */
export class LiveLog extends EventEmitter {
  readonly #database: Database;
  readonly #run: RunKey;
  readonly #onLost: (reason: unknown) => void;
  readonly #events: Event[];
  #stored: number;
  #step: SavedStep | undefined;
  #gathering: NodeJS.Timeout | undefined;
  #writing = Promise.resolve();
  #ended = false;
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
    if (this.#ended || this.#lost) return;
    this.#events.push({ ...event, timestamp: Date.now() });
    this.#gathering ??= setTimeout(() => this.flush(), GATHER_MS);
  }

  /** It is stored with the next events, unless a later step has taken its place by then. */
  save(step: SavedStep): void {
    if (this.#ended || this.#lost) return;
    this.#step = { ...step, changed: { ...this.#step?.changed, ...step.changed } };
    this.#gathering ??= setTimeout(() => this.flush(), GATHER_MS);
  }

  /** Stores what has been appended, without waiting for more. */
  flush(): Promise<void> {
    clearTimeout(this.#gathering);
    this.#gathering = undefined;
    this.#writing = this.#writing.then(async () => {
      if (!this.#ended && (this.#step || this.#stored < this.#events.length))
        await this.#write((batch) => appendBatch(this.#database, this.#run, batch));
    });
    return this.#writing;
  }

  async end(last: Event[], messages: Message[]): Promise<void> {
    this.#ended = true;
    await this.flush();
    this.#events.push(...last.map((event) => ({ ...event, timestamp: Date.now() })));
    await this.#write((batch) => endRun(this.#database, this.#run, batch, messages));
  }

  async #write(store: (batch: Batch) => Promise<boolean>): Promise<void> {
    if (this.#lost) return;
    const batch = {
      lastId: this.#events.length,
      events: this.#events.slice(this.#stored),
      step: this.#step,
    };
    this.#step = undefined;
    try {
      const accepted = await patiently(() => store(batch));
      if (!accepted) throw new Problem("interrupted", "The run was ended elsewhere.");
      this.#stored = batch.lastId;
      this.emit("grew");
    } catch (error) {
      this.#lost = true;
      this.#onLost(error);
    }
  }
}
