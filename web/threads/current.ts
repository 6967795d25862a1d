import { create } from "zustand";
import type { Value } from "../../src/wire/values.ts";
import { ThreadSession } from "./session.ts";
import type { ThreadState } from "./state.ts";

export function threadUrl(id: string): string {
  return `/t/${encodeURIComponent(id)}`;
}

function sessionAtAddress(): ThreadSession {
  const named = /^\/t\/([^/]+)/.exec(location.pathname)?.[1];
  return new ThreadSession(named && decodeURIComponent(named), (state) => {
    if (state.saved && location.pathname === "/") {
      history.replaceState(null, "", threadUrl(state.id));
    }
    useThread.setState(state, true);
  });
}

let current = sessionAtAddress();

/** The open thread. Work that waits keeps hold of it, and so can never touch the next one. */
export function currentThread(): ThreadSession {
  return current;
}

/** The open thread's state, to draw from. Change it through `currentThread()`. */
export const useThread = create<ThreadState>(() => current.state);

export function useValue(name: string | undefined): Value | undefined {
  return useThread(({ values }) => values.find((value) => value.name === name));
}

/** Shows the thread that the address names, or a new one. */
export function openAddress(): Promise<void> {
  current.close();
  current = sessionAtAddress();
  return current.open();
}

/** With no id, starts a new thread. */
export function goToThread(id?: string): Promise<void> {
  const url = id ? threadUrl(id) : "/";
  if (url !== location.pathname) history.pushState(null, "", url);
  return openAddress();
}

/** Keeps the address and the open thread in step, until the function that it returns is called. */
export function watchAddress(): () => void {
  const watch = new AbortController();
  addEventListener("popstate", openAddress, watch);
  document.addEventListener("visibilitychange", () => document.hidden && current.saveMap(), watch);
  void openAddress();
  return () => {
    watch.abort();
    current.close();
  };
}
