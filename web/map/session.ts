import { dequal } from "dequal/lite";
import { messageOf } from "../../src/base/problem.ts";
import { type Edit, goTo, replay, showLayer } from "../../src/map/edits.ts";
import { extentOf } from "../../src/map/extent.ts";
import type { MapDocument, MapIntent } from "../../src/wire/map.ts";
import type { Bbox, Value } from "../../src/wire/values.ts";
import { api, hasStatus } from "../client/api.ts";

export interface MapState {
  /** The server's map, with the edits that are still on their way to it. */
  intent: MapIntent;
  loaded: boolean;
  canUndo: boolean;
  canRedo: boolean;
  /** Why the map could not be read or saved. */
  failure: string | null;
}

interface SessionOptions {
  threadId: string;
  /** An earlier turn, whose map can be explored but is never saved. */
  turn: number | null;
  /** Whether the server has the thread. */
  exists: () => boolean;
  /** Headers that keep a save from making a deleted thread again. */
  precondition: () => Record<string, string>;
  onCreated: () => void;
  onChange: (state: MapState) => void;
}

interface Change {
  before: MapIntent;
  after: MapIntent;
  /** Edits in a row with one name, such as the moves of a slider, are one step. */
  name?: string;
}

const SAVE_DELAY_MS = 400;
const UNDO_STEPS = 100;

// Spelled out, since the schema that would supply it is too heavy for the first load.
const EMPTY_INTENT: MapIntent = {
  geoui_version: "1.0.0",
  geoui_extensions: [],
  viewport: { crs: "EPSG:4326" },
  layers: [],
  "plumbline:layers": [],
};

/** Keeps one thread's map in step with the server, while the user and the agent both edit it. */
export class MapSession {
  readonly #options: SessionOptions;
  #stored: MapDocument = { revision: 0, intent: EMPTY_INTENT };
  #pending: Edit[] = [];
  #done: Change[] = [];
  #undone: Change[] = [];
  #loaded = false;
  #failure: string | null = null;
  #timer?: ReturnType<typeof setTimeout>;
  #queue = Promise.resolve();
  /** The newest edit or undo that is not done yet. */
  #lastStep?: Promise<void>;

  constructor(options: SessionOptions) {
    this.#options = options;
  }

  get state(): MapState {
    return {
      intent: this.#intent,
      loaded: this.#loaded,
      canUndo: this.#done.length > 0 || this.#lastStep !== undefined,
      canRedo: this.#undone.length > 0,
      failure: this.#failure,
    };
  }

  get #intent(): MapIntent {
    return this.#pending.reduce((intent, edit) => edit(intent), this.#stored.intent);
  }

  /** A thread that the server does not have yet has an empty map, with no need to ask. */
  start(): void {
    this.#loaded = !this.#options.exists();
    this.#publish();
    if (!this.#loaded) this.refresh();
  }

  /** Shows at once, is saved soon, and can be undone. */
  edit(edit: Edit, name?: string): void {
    this.#inOrder(() => this.#edit(edit, name));
  }

  /** An edit that takes time to work out from the map. Later edits and undos wait their turn. */
  editSlowly(workOut: (intent: MapIntent) => Promise<Edit>): Promise<void> {
    return this.#asStep(async () => this.#edit(await workOut(this.#intent)));
  }

  /** Looking about is not a step to undo, and is no reason to create a thread. */
  look(edit: Edit): void {
    this.#apply(edit, this.#options.exists());
  }

  zoomTo(bbox: Bbox): void {
    this.look(goTo(bbox));
  }

  /** Puts a layer or an image on the map, and goes there. */
  show(value: Value, bbox = extentOf(value)): void {
    this.edit(showLayer(value.name, value.title));
    if (bbox) this.zoomTo(bbox);
  }

  undo(): void {
    this.#inOrder(() => {
      const change = this.#done.pop();
      if (!change) return;
      this.#undone.push(change);
      this.#apply(replay(change.after, change.before));
    });
  }

  redo(): void {
    this.#inOrder(() => {
      const change = this.#undone.pop();
      if (!change) return;
      this.#done.push(change);
      this.#apply(replay(change.before, change.after));
    });
  }

  /** Saves now. It never rejects: a failure shows on the map, and the edits are kept. */
  async flush(): Promise<void> {
    if (this.#lastStep) await this.#lastStep;
    clearTimeout(this.#timer);
    return this.#inTurn(() => this.#save());
  }

  refresh(): Promise<void> {
    return this.#inTurn(async () => {
      await this.#read();
      // A read that works must not clear the notice of a save that did not.
      if (this.#failure) await this.#save();
    });
  }

  #inOrder(step: () => void): void {
    if (this.#lastStep) void this.#asStep(step);
    else step();
  }

  #asStep(step: () => void | Promise<void>): Promise<void> {
    const done = Promise.resolve(this.#lastStep).then(step);
    const ended = () => {
      if (this.#lastStep === last) this.#lastStep = undefined;
      this.#publish();
    };
    const last = done.then(ended, ended);
    this.#lastStep = last;
    this.#publish();
    return done;
  }

  #edit(edit: Edit, name?: string): void {
    const before = this.#intent;
    const after = edit(before);
    if (dequal(before, after)) return;
    const joined = name !== undefined && this.#done.at(-1)?.name === name && this.#done.pop();
    this.#record({ before: joined ? joined.before : before, after, name });
    this.#apply(edit);
  }

  #apply(edit: Edit, save = true): void {
    this.#pending.push(edit);
    this.#publish();
    if (!save) return;
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.flush(), SAVE_DELAY_MS);
  }

  #record(change: Change): void {
    this.#done = [...this.#done, change].slice(-UNDO_STEPS);
    this.#undone = [];
  }

  /** One request at a time, so that a late reply cannot replace a newer map. */
  #inTurn(work: () => Promise<void>): Promise<void> {
    this.#queue = this.#queue.then(async () => {
      try {
        await work();
        this.#failure = null;
      } catch (error) {
        this.#failure = messageOf(error);
      }
      this.#publish();
    });
    return this.#queue;
  }

  async #read(): Promise<void> {
    const { threadId: id, turn } = this.#options;
    const before = this.#stored;
    const stored = await api("GET /threads/:id/map", { id, query: { turn } }).catch(
      (error: unknown) => {
        if (hasStatus(error, 404)) return before;
        throw error;
      },
    );
    if (stored.revision !== before.revision) {
      this.#stored = stored;
      const { geoui_extensions } = stored.intent;
      const earlier = { ...before.intent, geoui_extensions };
      if (this.#loaded && !dequal(earlier, stored.intent)) {
        this.#record({ before: earlier, after: stored.intent });
      }
    }
    this.#loaded = true;
  }

  async #save(): Promise<void> {
    while (this.#pending.length > 0 && this.#options.turn === null) {
      const sent = this.#pending.length;
      try {
        if (!dequal(this.#intent, this.#stored.intent)) await this.#put();
        this.#pending.splice(0, sent);
      } catch (error) {
        // What the server refuses once, it would refuse for ever.
        if (hasStatus(error, 422) || hasStatus(error, 413)) this.#pending.splice(0, sent);
        if (!hasStatus(error, 409)) throw error;
        const stale = this.#stored.revision;
        await this.#read();
        if (this.#stored.revision === stale) throw error;
      }
    }
  }

  async #put(): Promise<void> {
    this.#stored = await api("PUT /threads/:id/map", {
      id: this.#options.threadId,
      json: { revision: this.#stored.revision, intent: this.#intent },
      headers: this.#options.precondition(),
      // The tab may be closing.
      keepalive: document.hidden,
    });
    if (!this.#options.exists()) this.#options.onCreated();
  }

  #publish(): void {
    this.#options.onChange(this.state);
  }
}
