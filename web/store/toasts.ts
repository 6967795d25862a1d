import { create } from "zustand";
import { messageOf } from "../../src/base/problem.ts";

export interface Toast {
  text: string;
  failed?: boolean;
  action?: { label: string; run: () => void };
}

/** One at a time: the newest replaces the last. */
export const useToast = create<{ toast: Toast | null }>(() => ({ toast: null }));

export function notify(text: string, action?: Toast["action"]): void {
  useToast.setState({ toast: { text, action } });
}

/** For `.catch(notifyFailure)`, where the failure has no place of its own to show. */
export function notifyFailure(error: unknown): void {
  useToast.setState({ toast: { text: messageOf(error), failed: true } });
}
