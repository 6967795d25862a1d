import { type Event, EventType, type RunErrorEvent, type TokenUsage } from "@ag-ui/core";
import { newId } from "../base/ids.ts";
import type { Question as Asked, Problem } from "../base/problem.ts";
import type { Question } from "../wire/threads.ts";
import type { Ending, RunRecord } from "./store.ts";

/** Holds the snapshot's place and id in the log. Its messages are filled in as it is read. */
export const SNAPSHOT: Event = { type: EventType.MESSAGES_SNAPSHOT, messages: [] };

export function finished(
  run: { threadId: string; id: string },
  how: { cancelled?: boolean; asked?: Asked; usage?: TokenUsage[] } = {},
): Ending {
  const { cancelled, asked, usage = [] } = how;
  const question: Question | undefined = asked && {
    id: newId(),
    reason: asked.consent ? "confirmation" : "input_required",
    message: asked.text,
    metadata: {
      options: asked.options.map(({ label }) => label),
      ...(asked.consent && { consent: asked.consent }),
    },
  };
  return {
    type: EventType.RUN_FINISHED,
    threadId: run.threadId,
    runId: run.id,
    ...(question && { outcome: { type: "interrupt", interrupts: [question] } }),
    ...(cancelled && { outcome: { type: "cancelled" } }),
    ...(usage.length > 0 && { usage }),
  };
}

export function errored(problem: Problem, usage: TokenUsage[] = []): RunErrorEvent {
  return {
    type: EventType.RUN_ERROR,
    code: problem.kind,
    message: [problem.message, problem.fixHint].filter(Boolean).join(" "),
    ...(usage.length > 0 && { usage }),
  };
}

/** The questions that a run ended on. */
export function questionsOf(run: RunRecord | undefined): Question[] {
  const outcome = run?.ending?.type === EventType.RUN_FINISHED ? run.ending.outcome : undefined;
  return outcome?.type === "interrupt" ? (outcome.interrupts as Question[]) : [];
}
