import { create } from "zustand";
import { extentOf } from "../../src/map/extent.ts";
import type { ChosenRows } from "../../src/wire/rows.ts";
import type { Bbox, Value } from "../../src/wire/values.ts";
import { api, threadPath } from "../client/api.ts";
import { useConversation } from "../store/conversation.ts";
import { notifyFailure } from "../store/toasts.ts";
import { useWorkspace } from "../store/workspace.ts";
import { type Edit, goTo, showLayer } from "./edits.ts";
import { EMPTY_INTENT, MapSession, type MapState } from "./session.ts";

/** The map that is on screen: the open thread's, now or at the turn being looked at. */
export const useMapDocument = create<MapState>(() => ({
  intent: EMPTY_INTENT,
  loaded: false,
  canUndo: false,
  canRedo: false,
  failure: null,
}));

const workspace = useWorkspace.getState;
const isOpening = () => useConversation.getState().phase === "loading";

function open(turn: number | null): MapSession {
  const { threadId } = workspace();
  const isOpen = () => workspace().threadId === threadId;
  const session: MapSession = new MapSession({
    threadId,
    turn,
    exists: () => isOpen() && (workspace().saved || isOpening()),
    onCreated: () => isOpen() && useWorkspace.setState({ saved: true }),
    onChange: (state) => session === shown() && useMapDocument.setState(state),
  });
  return session;
}

let present = open(null);
let past: MapSession | null = null;
const shown = () => past ?? present;

function reopen(): void {
  [present, past] = [open(null), null];
  present.start();
}

useConversation.subscribe(({ phase }, before) => {
  if (phase === "loading" && before.phase !== "loading") reopen();
});

useWorkspace.subscribe((now, before) => {
  if (now.threadId !== before.threadId) {
    if (before.saved) present.flush();
    reopen();
  } else if (now.viewedTurn !== before.viewedTurn) {
    past = now.viewedTurn === null ? null : open(now.viewedTurn);
    shown().refresh();
  }
});

document.addEventListener("visibilitychange", () => {
  if (document.hidden && workspace().saved) present.flush();
});

function reveal(value: Value, bbox: Bbox | undefined): void {
  shown().edit(showLayer(value.name, value.title));
  if (bbox) shown().look(goTo(bbox));
}

/** What the rest of the page may do to the map. None of it loads MapLibre. */
export const mapDocument = {
  /** Await it before sending a message, so that the agent sees the map as the user left it. */
  flush: () => present.flush(),
  /** Call when the server has changed the map. */
  refresh: () => present.refresh(),
  retry: () => shown().refresh(),
  edit: (edit: Edit, stepName?: string) => shown().edit(edit, stepName),
  look: (edit: Edit) => shown().look(edit),
  undo: () => shown().undo(),
  redo: () => shown().redo(),
  zoomTo: (bbox: Bbox) => shown().look(goTo(bbox)),
  /** Puts a layer or an image on the map, and goes there. */
  show: (value: Value) => reveal(value, extentOf(value)),
  async showRows(value: Value, rows: number[]): Promise<void> {
    const { threadId } = workspace();
    const path = threadPath(threadId, "values", value.name, "row-numbers");
    const chosen = await api<ChosenRows>(path, { json: { rowNumbers: rows } }).catch(notifyFailure);
    if (workspace().threadId === threadId) reveal(value, chosen?.bbox ?? extentOf(value));
  },
};
