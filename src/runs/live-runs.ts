import { EventEmitter, once } from "node:events";
import type { Message } from "@ag-ui/core";
import type { Database } from "../postgres/database.ts";
import type { LiveLog } from "./live-log.ts";
import type { RunKey } from "./store.ts";

/** A notice can be lost while a connection is down, so nobody waits longer than this for one. */
const POLL_MS = 500;

export interface LiveRun {
  log: LiveLog;
  /** Aborted with CANCELLED by the user, or with a Problem by the server. */
  stop: AbortController;
  /** The thread's messages, this turn's included. */
  messages(): Message[];
  /** Why its log could not be stored, if it could not. */
  lost?: unknown;
  /** Another process is following it. */
  watched?: boolean;
}

export const CANCELLED = new DOMException("The user stopped the run", "AbortError");

type Verb = "cancel" | "watch" | "grew";

const keyOf = ({ threadId, turn }: RunKey) => `${turn}/${threadId}`;

/** The runs of this process, and what processes tell each other about theirs. */
export class LiveRuns {
  readonly #database: Database;
  readonly #runs = new Map<string, LiveRun>();
  readonly #changes = new EventEmitter().setMaxListeners(0);

  constructor(database: Database) {
    this.#database = database;
    database.listen((notice) => {
      const [verb, key] = JSON.parse(notice);
      const run = this.#runs.get(key);
      if (verb === "cancel") run?.stop.abort(CANCELLED);
      if (verb === "watch" && run) run.watched = true;
      if (verb === "grew" && !run) this.#changes.emit(key);
    });
  }

  get all(): LiveRun[] {
    return [...this.#runs.values()];
  }

  get(run: RunKey): LiveRun | undefined {
    return this.#runs.get(keyOf(run));
  }

  /** Gives the function that removes it again. */
  add(key: RunKey, run: LiveRun): () => void {
    this.#runs.set(keyOf(key), run);
    run.log.on("grew", () => {
      this.#changes.emit(keyOf(key));
      if (run.watched) this.tell("grew", key).catch(() => {});
    });
    return () => {
      this.#runs.delete(keyOf(key));
      this.#changes.emit(keyOf(key));
    };
  }

  tell(verb: Verb, run: RunKey): Promise<void> {
    return this.#database.notify(JSON.stringify([verb, keyOf(run)]));
  }

  /** Settles when the run may have changed, wherever it is running. */
  async changed(run: RunKey): Promise<void> {
    const waited = new AbortController();
    const timer = setTimeout(() => waited.abort(), POLL_MS);
    await once(this.#changes, keyOf(run), { signal: waited.signal }).catch(() => {});
    clearTimeout(timer);
  }
}
