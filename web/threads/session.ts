import { type Event, EventType } from "@ag-ui/core";
import { dequal } from "dequal";
import { newId } from "../../src/base/ids.ts";
import { messageOf } from "../../src/base/problem.ts";
import { LAYERS } from "../../src/map/edits.ts";
import { presentedIn } from "../../src/transcript/calls.ts";
import { Transcript } from "../../src/transcript/transcript.ts";
import type { ModelChoice } from "../../src/wire/models.ts";
import type { Value } from "../../src/wire/values.ts";
import { api, hasStatus, request } from "../client/api.ts";
import { followRun } from "../client/run-events.ts";
import { MapSession, type MapState } from "../map/session.ts";
import { notifyFailure } from "../store/toasts.ts";
import { resultToOpen } from "../values/shape.ts";
import {
  type ChatTurn,
  isRunning,
  progressOf,
  type ThreadState,
  turnsOf,
  type ValueView,
} from "./state.ts";

type Asked = Pick<ChatTurn, "number" | "messageId" | "text" | "refersTo">;

/** A run takes twenty names, and the selection is one. */
const MAX_CHIPS = 19;

/**
 * One visit to a thread. Once it is closed the page no longer hears from it, so work that ends late
 * needs no check of its own. Its run goes on without it.
 */
export class ThreadSession {
  readonly id: string;
  readonly #visit = new AbortController();
  readonly signal = this.#visit.signal;
  /** The map as it is now, which the agent reads and changes. */
  readonly presentMap: MapSession;
  readonly #onChange: (state: ThreadState) => void;
  #map: MapSession;
  #state: ThreadState;
  /** Settles once the server has the newest run, which only then can be cancelled. */
  #starting: Promise<unknown> = Promise.resolve();
  #following = Promise.resolve();

  /** With no id, the thread is new. */
  constructor(id: string | undefined, onChange: (state: ThreadState) => void) {
    this.id = id ?? newId();
    this.#onChange = onChange;
    this.presentMap = this.#mapAt(null);
    this.#map = this.presentMap;
    this.#state = {
      id: this.id,
      phase: id ? "loading" : "ready",
      saved: false,
      title: "",
      agent: null,
      turns: [],
      reconnecting: false,
      values: [],
      viewedTurn: null,
      map: this.#map.state,
      selection: null,
      refersTo: [],
      inspected: null,
      views: new Map(),
      pane: "chat",
      enlarged: false,
    };
  }

  get state(): ThreadState {
    return this.#state;
  }

  /** The map that is on screen. */
  get map(): MapSession {
    return this.#map;
  }

  /** For a write that makes the thread if it is new. One deleted in another tab must stay deleted. */
  get precondition(): Record<string, string> {
    return this.state.saved ? { "If-Match": "*" } : {};
  }

  set(changes: Partial<ThreadState>): void {
    this.#state = { ...this.#state, ...changes };
    if (!this.signal.aborted) this.#onChange(this.#state);
  }

  async open(): Promise<void> {
    this.#map.start();
    if (this.state.phase !== "loading") return;
    await this.#load().catch((problem: Error) =>
      this.set(hasStatus(problem, 404) ? { phase: "missing" } : { phase: "failed", problem }),
    );
  }

  close(): void {
    this.saveMap();
    this.#visit.abort();
  }

  saveMap(): void {
    if (this.state.saved && !this.signal.aborted) void this.presentMap.flush();
  }

  /** Starts a turn. If the server refuses it, this throws, and the reason shows by the input. */
  send(text: string, refersTo: string[], model?: ModelChoice): Promise<void> {
    const number = this.state.turns.length + 1;
    return this.#run({ number, messageId: newId(), text, refersTo }, model);
  }

  /** Has the last turn, which was cut off, go on from its last finished step. Throws as `send` does. */
  takeUp({ number, messageId, text, refersTo }: ChatTurn, model?: ModelChoice): Promise<void> {
    return this.#run({ number, messageId, text, refersTo }, model);
  }

  async #run(asked: Asked, model?: ModelChoice): Promise<void> {
    const { turns, agent } = this.state;
    const { number, messageId, text, refersTo } = asked;
    const turn: ChatTurn = {
      ...asked,
      runId: newId(),
      messages: [],
      status: "running",
      startedAt: Date.now(),
    };
    this.viewTurn(null);
    this.set({ turns: [...turns.slice(0, number - 1), turn], problem: undefined, pane: "chat" });
    const json = {
      threadId: this.id,
      runId: turn.runId,
      messages: [{ id: messageId, role: "user", content: text }],
      forwardedProps: { model, agent: agent ?? undefined, refersTo },
    };
    // The agent must see the map as the user left it.
    const started = this.presentMap
      .flush()
      .then(() => request("POST /runs", { json, headers: this.precondition, signal: this.signal }));
    this.#starting = started.catch((problem: Error) => this.set({ turns, problem }));
    this.#following = this.#follow(turn, await started);
    this.set({ saved: true });
  }

  /** What the turn that was last sent made, once it has ended. */
  async results(): Promise<Value[]> {
    const number = this.state.turns.length;
    await this.#following;
    return this.state.values.filter(
      ({ turn, origin }) => turn === number && origin.type === "call",
    );
  }

  async stop(): Promise<void> {
    await this.#starting;
    const runId = isRunning(this.state) && this.state.turns.at(-1)?.runId;
    if (runId) await request("POST /threads/:id/runs/:runId/cancel", { id: this.id, runId });
  }

  /** Call after anything that stores a value. Known values keep their identity. */
  async refreshValues(): Promise<void> {
    const { values } = await api("GET /threads/:id/values", { id: this.id });
    // Values are only ever added, so a shorter list is an older reply that came late.
    if (values.length < this.state.values.length) return;
    // Correcting a file changes what is said of values that are already here.
    const kept = (value: Value) => {
      const known = this.value(value.name);
      return known && dequal(known, value) ? known : value;
    };
    this.set({ saved: true, values: values.map(kept) });
  }

  value(name: string | undefined): Value | undefined {
    return this.state.values.find((value) => value.name === name);
  }

  select(selection: ThreadState["selection"]): void {
    this.set({ selection: selection?.rows.length ? selection : null });
  }

  referTo(name: string): void {
    this.set({ refersTo: [...new Set([...this.state.refersTo, name])].slice(-MAX_CHIPS) });
  }

  stopReferringTo(name: string): void {
    this.set({ refersTo: this.state.refersTo.filter((other) => other !== name) });
  }

  /** Opens a value's table, chart or picture in the panel. */
  inspect(name: string): void {
    this.set({ inspected: { name }, pane: "panel" });
  }

  arrange(key: string, changes: ValueView): void {
    const { views } = this.state;
    this.set({ views: new Map(views).set(key, { ...views.get(key), ...changes }) });
  }

  showPane(pane: ThreadState["pane"]): void {
    this.set(pane === "map" ? { pane, enlarged: false } : { pane });
  }

  viewTurn(viewedTurn: number | null): void {
    if (viewedTurn === this.state.viewedTurn) return;
    this.#map = viewedTurn === null ? this.presentMap : this.#mapAt(viewedTurn);
    this.set({ viewedTurn });
    void this.#map.refresh();
  }

  /** Puts a layer on the map, and goes to some of its rows. */
  async showRows(value: Value, rowNumbers: number[]): Promise<void> {
    const chosen = await api("POST /threads/:id/values/:name/row-numbers", {
      id: this.id,
      name: value.name,
      json: { rowNumbers },
    }).catch(notifyFailure);
    if (!this.signal.aborted) this.#map.show(value, chosen?.bbox);
  }

  #mapAt(turn: number | null): MapSession {
    const map: MapSession = new MapSession({
      threadId: this.id,
      turn,
      exists: () => this.state.saved || this.state.phase === "loading",
      precondition: () => this.precondition,
      onCreated: () => this.set({ saved: true }),
      onChange: (state) => map === this.#map && this.#showMap(state),
    });
    return map;
  }

  /** A drawing that has left the map is no longer "this". */
  #showMap(map: MapState): void {
    const isOn = ({ intent }: MapState, name: string) =>
      intent[LAYERS].some(({ id }) => id === name);
    const hasLeft = (name: string) =>
      this.value(name)?.origin.type === "drawing" && isOn(this.state.map, name) && !isOn(map, name);
    const gone = this.state.viewedTurn === null ? this.state.refersTo.filter(hasLeft) : [];
    for (const name of gone) this.stopReferringTo(name);
    this.set({ map });
  }

  async #load(): Promise<void> {
    const asked = { id: this.id, signal: this.signal };
    // In this order, a run that ends between the two is followed from its log and nothing is missed.
    const { history } = await api("GET /threads/:id/turns", asked);
    const [thread, { values }] = await Promise.all([
      api("GET /threads/:id", asked),
      api("GET /threads/:id/values", asked),
    ]);
    const turns = turnsOf(thread, history);
    const { title, agent } = thread;
    this.set({ phase: "ready", saved: true, title, agent, turns, values });
    const last = turns.at(-1);
    if (last?.status === "running") void this.#follow(last);
  }

  /** Keeps a running turn, the values and the map up with the run's events. */
  async #follow({ runId }: ChatTurn, started?: Response): Promise<void> {
    const { id, signal } = this;
    const transcript = new Transcript();
    let progress: Partial<ChatTurn> = {};
    const refreshValues = () => this.refreshValues().catch(notifyFailure);
    const update = (changes: Partial<ChatTurn>) =>
      this.set({
        turns: this.state.turns.map((one) => (one.runId === runId ? { ...one, ...changes } : one)),
      });
    const onConnection = (connected: boolean) => this.set({ reconnecting: !connected });
    const onEvents = (events: Event[]) => {
      for (const event of events) {
        transcript.apply(event);
        progress = { ...progress, ...progressOf(event) };
        if (event.type !== EventType.ACTIVITY_SNAPSHOT) continue;
        if (event.activityType === "state.published") void refreshValues();
        if (event.activityType === "map.changed") void this.presentMap.refresh();
      }
      update({ messages: transcript.messages.filter(({ role }) => role !== "user") });
    };
    await followRun({ id, runId, signal, onEvents, onConnection }, started).catch((error) => {
      progress = { status: "failed", error: { error: "lost", detail: messageOf(error) } };
      onConnection(true);
    });
    if (signal.aborted) return;
    // The turn is not over for the reader until its results can be opened.
    await refreshValues();
    update(progress);
    const shown = resultToOpen(
      presentedIn(transcript.messages).flatMap((name) => this.value(name) ?? []),
    );
    if (shown && progress.status === "finished") this.set({ inspected: { name: shown.name } });
  }
}
