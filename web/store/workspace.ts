import { create } from "zustand";
import { newId } from "../../src/base/ids.ts";
import type { Claim } from "../../src/wire/claims.ts";
import type { Value } from "../../src/wire/values.ts";
import { api, threadPath } from "../client/api.ts";
import { showPane } from "./screen.ts";

/** Rows of one value, numbered from 0 in stored order. */
export interface Selection {
  name: string;
  rows: number[];
}

/** What the panel under the map shows: a value, or the figure that was clicked and its rows. */
export interface Inspected {
  name?: string;
  claim?: Claim;
}

/** What the chat, the panel and the map share. All of it starts afresh with each thread. */
export interface Workspace {
  /** Made up here for a new thread, so there always is one. */
  threadId: string;
  /** Whether the server has the thread. Until then, reading it answers 404. */
  saved: boolean;
  /** Oldest first. */
  values: Value[];
  /** An earlier turn whose map is being looked at; null for the present. */
  viewedTurn: number | null;
  selection: Selection | null;
  /** Names of the values that "this" means in the next message, besides the selection. */
  refersTo: string[];
  inspected: Inspected | null;
}

export function emptyWorkspace(threadId = newId()): Workspace {
  return {
    threadId,
    saved: false,
    values: [],
    viewedTurn: null,
    selection: null,
    refersTo: [],
    inspected: null,
  };
}

export const useWorkspace = create<Workspace>(() => emptyWorkspace());

/** A run takes twenty names, and the selection is one. */
const MAX_CHIPS = 19;

const { getState, setState } = useWorkspace;

export function useValue(name: string | undefined): Value | undefined {
  return useWorkspace(({ values }) => values.find((value) => value.name === name));
}

/** Call after anything that stores a value. Known values keep their identity. */
export async function refreshValues(): Promise<void> {
  const { threadId } = getState();
  const { values } = await api<{ values: Value[] }>(threadPath(threadId, "values"));
  const now = getState();
  // Values are only ever added, so a shorter list is an older reply that came late.
  if (now.threadId !== threadId || values.length < now.values.length) return;
  const known = new Map(now.values.map((value) => [value.name, value]));
  setState({ saved: true, values: values.map((value) => known.get(value.name) ?? value) });
}

export function select(selection: Selection | null): void {
  setState({ selection: selection?.rows.length ? selection : null });
}

export function referTo(name: string): void {
  setState(({ refersTo }) => ({ refersTo: [...new Set([...refersTo, name])].slice(-MAX_CHIPS) }));
}

export function stopReferringTo(name: string): void {
  setState(({ refersTo }) => ({ refersTo: refersTo.filter((other) => other !== name) }));
}

export function viewTurn(viewedTurn: number | null): void {
  setState({ viewedTurn });
}

/** Opens a value's table, chart or picture in the panel. */
export function inspect(name: string): void {
  setState({ inspected: { name } });
  showPane("panel");
}
