import type { ThreadDocument, Turns } from "../../src/wire/threads.ts";
import type { Value } from "../../src/wire/values.ts";
import { followTurn } from "../chat/live-turn.ts";
import { api, hasStatus, threadPath } from "../client/api.ts";
import { emptyConversation, turnsOf, useConversation } from "../store/conversation.ts";
import { useScreen } from "../store/screen.ts";
import { emptyWorkspace, useWorkspace } from "../store/workspace.ts";

let visit = new AbortController();

/** Aborts when the user leaves the open thread. Its run goes on without them. */
export function visitSignal(): AbortSignal {
  return visit.signal;
}

export function threadUrl(threadId: string): string {
  return `/t/${encodeURIComponent(threadId)}`;
}

async function load(threadId: string, signal: AbortSignal): Promise<void> {
  // In this order, a run that ends between the two is followed from its log and nothing is missed.
  const { history } = await api<Turns>(threadPath(threadId, "turns"), { signal });
  const [thread, { values }] = await Promise.all([
    api<ThreadDocument>(threadPath(threadId), { signal }),
    api<{ values: Value[] }>(threadPath(threadId, "values"), { signal }),
  ]);
  const turns = turnsOf(thread, history);
  const { title, agent, interrupts } = thread;
  useWorkspace.setState({ saved: true, values });
  useConversation.setState({ phase: "ready", title, agent, turns, question: interrupts[0] });
  const last = turns.at(-1);
  if (last?.status === "running") void followTurn(last, signal);
}

/** Shows the thread that the address names, or a new one. */
export async function openAddress(): Promise<void> {
  visit.abort();
  visit = new AbortController();
  const { signal } = visit;
  const named = /^\/t\/([^/]+)/.exec(location.pathname)?.[1];
  const threadId = named && decodeURIComponent(named);
  useScreen.setState({ pane: "chat", enlarged: false });
  useWorkspace.setState(emptyWorkspace(threadId), true);
  useConversation.setState(emptyConversation(threadId ? "loading" : "ready"), true);
  if (!threadId) return;
  await load(threadId, signal).catch((problem: Error) => {
    if (signal.aborted) return;
    useConversation.setState(
      hasStatus(problem, 404) ? { phase: "missing" } : { phase: "failed", problem },
    );
  });
}

/** With no id, starts a new thread. */
export function goToThread(threadId?: string): Promise<void> {
  const url = threadId ? threadUrl(threadId) : "/";
  if (url !== location.pathname) history.pushState(null, "", url);
  return openAddress();
}

/** Keeps the address and the open thread in step, until the function that it returns is called. */
export function watchAddress(): () => void {
  const stopNaming = useWorkspace.subscribe(({ saved, threadId }) => {
    if (saved && location.pathname === "/") history.replaceState(null, "", threadUrl(threadId));
  });
  addEventListener("popstate", openAddress);
  void openAddress();
  return () => {
    stopNaming();
    removeEventListener("popstate", openAddress);
    visit.abort();
  };
}
