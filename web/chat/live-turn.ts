import { type Event, EventType, type Interrupt } from "@ag-ui/core";
import { messageOf } from "../../src/base/problem.ts";
import { Transcript } from "../../src/transcript/transcript.ts";
import type { Question, TurnStatus } from "../../src/wire/threads.ts";
import { followRun } from "../client/run-events.ts";
import { mapDocument } from "../map/document.ts";
import { type ChatTurn, updateTurn, useConversation } from "../store/conversation.ts";
import { notifyFailure } from "../store/toasts.ts";
import { refreshValues, useWorkspace } from "../store/workspace.ts";
import { shapeOf } from "../values/shape.ts";

const STATUS_OF_OUTCOME: Record<string, TurnStatus> = {
  interrupt: "asked",
  cancelled: "cancelled",
};

function isQuestion(interrupt: Interrupt): interrupt is Question {
  return Array.isArray(interrupt.metadata?.options);
}

/** A result that the map cannot show is opened under it, so that none goes unseen. */
function openNewestResult(turn: number): void {
  const made = useWorkspace.getState().values.filter((value) => value.turn === turn);
  const chart = made.findLast((value) => ["chart", "figure"].includes(shapeOf(value)));
  const last = made.at(-1);
  const shown = chart ?? (last?.kind === "table" ? last : undefined);
  if (shown) useWorkspace.setState({ inspected: { name: shown.name } });
}

/** Keeps a running turn, the thread's values and its map up with the run's events. */
export async function followTurn(turn: ChatTurn, signal: AbortSignal, started?: Response) {
  const { runId } = turn;
  const transcript = new Transcript();
  let changes: Partial<ChatTurn> = {};

  function take(event: Event): void {
    transcript.apply(event);
    const at = event.timestamp ?? Date.now();
    if (event.type === EventType.RUN_STARTED) changes.startedAt = at;
    if (event.type === EventType.ACTIVITY_SNAPSHOT) {
      if (event.activityType === "state.published") refreshValues().catch(notifyFailure);
      if (event.activityType === "map.changed") mapDocument.refresh();
    }
    if (event.type === EventType.RUN_ERROR) {
      const error = { error: event.code ?? "failed", detail: event.message };
      changes = { ...changes, status: "failed", error, endedAt: at };
    }
    if (event.type === EventType.RUN_FINISHED) {
      const { outcome } = event;
      const status = STATUS_OF_OUTCOME[outcome?.type ?? ""] ?? "finished";
      changes = { ...changes, status, endedAt: at };
      const interrupts = outcome?.type === "interrupt" ? outcome.interrupts : [];
      useConversation.setState({ question: interrupts.find(isQuestion) });
    }
  }

  function onEvents(events: Event[]): void {
    events.forEach(take);
    updateTurn(runId, { messages: transcript.messages.filter(({ role }) => role !== "user") });
  }

  const onConnection = (connected: boolean) =>
    useConversation.setState({ reconnecting: !connected });

  try {
    const { threadId } = useWorkspace.getState();
    await followRun({ threadId, runId, signal, onEvents, onConnection }, started);
  } catch (error) {
    changes = { status: "failed", error: { error: "lost", detail: messageOf(error) } };
    onConnection(true);
  }
  if (signal.aborted) return;
  // The turn is not over for the reader until its results can be opened.
  await refreshValues().catch(notifyFailure);
  if (signal.aborted) return;
  updateTurn(runId, changes);
  if (changes.status === "finished") openNewestResult(turn.number);
}
