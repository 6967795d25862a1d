import type { WaitListener } from "../base/waiting.ts";
import type { EventReporter } from "./reporter.ts";

/** Shows a run's waits as one activity, since many requests to one service wait together. */
export function reportWaits(
  reporter: EventReporter,
  runId: string,
  signal: AbortSignal,
): WaitListener {
  let waits = 0;
  let shown = "";
  function show(display: string): void {
    if (display === shown || signal.aborted) return;
    shown = display;
    const content = { waiting: waits > 0, display };
    reporter.activity({ activityType: "run.waiting", content }, `waiting-${runId}`);
  }
  return (notice) => {
    waits++;
    show(notice);
    return () => {
      if (--waits === 0) show("Trying again.");
    };
  };
}
