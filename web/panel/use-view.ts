import { currentThread, useThread } from "../threads/current.ts";
import type { ValueView } from "../threads/state.ts";

const UNTOUCHED: ValueView = {};

/** How the user has arranged a value in the panel. */
export function useView(name: string): [ValueView, (changes: ValueView) => void] {
  const view = useThread(({ views }) => views.get(name)) ?? UNTOUCHED;
  return [view, (changes) => currentThread().arrange(name, changes)];
}
