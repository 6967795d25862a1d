import { useMemo } from "react";
import { currentThread, useThread } from "../threads/current.ts";
import type { ValueView } from "../threads/state.ts";

const UNTOUCHED: ValueView = {};

/** How the user has arranged a value in the panel. A figure's rows open apart from that. */
export function useView(name: string): [ValueView, (changes: ValueView) => void] {
  const claim = useThread(({ inspected }) => inspected?.claim);
  const key = useMemo(() => (claim ? JSON.stringify([name, claim]) : name), [name, claim]);
  const view = useThread(({ views }) => views.get(key)) ?? UNTOUCHED;
  return [view, (changes) => currentThread().arrange(key, changes)];
}
