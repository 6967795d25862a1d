import { type Event, EventType, type Interrupt, type Message } from "@ag-ui/core";
import type { ProblemBody } from "../../src/base/problem.ts";
import type { Claim } from "../../src/wire/claims.ts";
import type { Question, ThreadDocument, Turn, TurnStatus } from "../../src/wire/threads.ts";
import type { Value } from "../../src/wire/values.ts";
import type { MapState } from "../map/session.ts";
import type { RowQuery } from "../table/use-rows.ts";

/** A question and all that followed from it. A changed turn is a new object. */
export interface ChatTurn {
  number: number;
  runId: string;
  /** The id of the user's message. Sent again, it takes up a turn that was cut off. */
  messageId: string;
  text: string;
  refersTo: string[];
  /** All but the user's. */
  messages: Message[];
  status: TurnStatus;
  error?: ProblemBody;
  /** What the agent asked as it ended. */
  question?: Question;
  /** Milliseconds since 1970. */
  startedAt: number;
  endedAt?: number;
}

/** Rows of one value, numbered from 0 in stored order. */
export interface Selection {
  name: string;
  rows: number[];
}

/** How the user has arranged a value in the panel. */
export interface ValueView extends Omit<RowQuery, "rowNumbers"> {
  onlySelected?: boolean;
  /** Its SQL, as edited and not yet run. */
  sql?: string;
  /** Which of the panel's parts are open. */
  parts?: { rows: boolean; sql: boolean; method: boolean };
}

export type Pane = "chat" | "map" | "panel";

/** What the chat, the panel and the map share. All of it starts afresh with each thread. */
export interface ThreadState {
  /** Made up here for a new thread, so there always is one. */
  id: string;
  phase: "loading" | "ready" | "missing" | "failed";
  /** Whether the server has the thread. Until then, reading it answers 404. */
  saved: boolean;
  title: string;
  agent: string | null;
  turns: ChatTurn[];
  reconnecting: boolean;
  /** Why the thread did not open, or the last message was not taken. */
  problem?: Error;
  /** Oldest first. */
  values: Value[];
  /** An earlier turn whose map is being looked at; null for the present. */
  viewedTurn: number | null;
  /** The map that is on screen: the present one, or that of `viewedTurn`. */
  map: MapState;
  selection: Selection | null;
  /** Names of the values that "this" means in the next message, besides the selection. */
  refersTo: string[];
  /** What the panel under the map shows: a value, or a figure, whose rows are `lit` but not selected. */
  inspected: { name?: string; claim?: Claim; lit?: Selection } | null;
  views: ReadonlyMap<string, ValueView>;
  /** The one that a narrow screen shows. A wide one shows all. */
  pane: Pane;
  /** On a wide screen, whether the panel covers the map. */
  enlarged: boolean;
}

export function isRunning({ turns }: ThreadState): boolean {
  return turns.at(-1)?.status === "running";
}

const STATUS_OF_OUTCOME: Record<string, TurnStatus> = {
  interrupt: "asked",
  cancelled: "cancelled",
};

const isQuestion = (asked: Interrupt): asked is Question => Array.isArray(asked.metadata?.options);

/** What an event says of its turn as a whole. */
export function progressOf(event: Event): Partial<ChatTurn> | undefined {
  const at = event.timestamp ?? Date.now();
  if (event.type === EventType.RUN_STARTED) return { startedAt: at };
  if (event.type === EventType.RUN_ERROR) {
    const error = { error: event.code ?? "failed", detail: event.message };
    return { status: "failed", error, endedAt: at };
  }
  if (event.type !== EventType.RUN_FINISHED) return;
  const { outcome } = event;
  const question = outcome?.type === "interrupt" ? outcome.interrupts.find(isQuestion) : undefined;
  return { status: STATUS_OF_OUTCOME[outcome?.type ?? ""] ?? "finished", question, endedAt: at };
}

export function turnsOf({ messages, interrupts }: ThreadDocument, history: Turn[]): ChatTurn[] {
  const turns: ChatTurn[] = [];
  for (const message of messages) {
    if (message.role !== "user") {
      turns.at(-1)?.messages.push(message);
      continue;
    }
    const record = history[turns.length];
    if (!record) break;
    const refersTo = message.metadata?.refersTo;
    turns.push({
      number: record.turn,
      runId: record.checkpointId,
      messageId: message.id,
      text: typeof message.content === "string" ? message.content : record.question,
      refersTo: Array.isArray(refersTo) ? refersTo : [],
      messages: [],
      status: record.status,
      error: record.error,
      question: record === history.at(-1) ? interrupts[0] : undefined,
      startedAt: Date.parse(record.startedAt),
      endedAt: record.endedAt ? Date.parse(record.endedAt) : undefined,
    });
  }
  return turns;
}
