import type { Message } from "@ag-ui/core";
import { create } from "zustand";
import { createJSONStorage, persist } from "zustand/middleware";
import type { ProblemBody } from "../../src/base/problem.ts";
import type { Question, ThreadDocument, Turn, TurnStatus } from "../../src/wire/threads.ts";

/** A question and all that followed from it. A changed turn is a new object. */
export interface ChatTurn {
  number: number;
  runId: string;
  text: string;
  refersTo: string[];
  /** All but the user's. */
  messages: Message[];
  status: TurnStatus;
  error?: ProblemBody;
  /** Milliseconds since 1970. */
  startedAt: number;
  endedAt?: number;
}

interface Conversation {
  phase: "loading" | "ready" | "missing" | "failed";
  title: string;
  agent: string | null;
  turns: ChatTurn[];
  /** What the agent asked at the end of the last turn. */
  question?: Question;
  reconnecting: boolean;
  /** Why the thread did not open, or the last message was not taken. */
  problem?: Error;
}

export function emptyConversation(phase: Conversation["phase"]): Conversation {
  return { phase, title: "", agent: null, turns: [], reconnecting: false };
}

export const useConversation = create(() => emptyConversation("loading"));

/** What is typed and not yet sent. It outlives a change of thread, and a reload. */
export const useDraft = create<{ text: string }>()(
  persist(() => ({ text: "" }), {
    name: "plumbline.draft",
    storage: createJSONStorage(() => sessionStorage),
  }),
);

export function isRunning({ turns }: Conversation): boolean {
  return turns.at(-1)?.status === "running";
}

export function updateTurn(runId: string, changes: Partial<ChatTurn>): void {
  useConversation.setState(({ turns }) => ({
    turns: turns.map((turn) => (turn.runId === runId ? { ...turn, ...changes } : turn)),
  }));
}

export function turnsOf({ messages }: ThreadDocument, history: Turn[]): ChatTurn[] {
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
      text: typeof message.content === "string" ? message.content : record.question,
      refersTo: Array.isArray(refersTo) ? refersTo : [],
      messages: [],
      status: record.status,
      error: record.error,
      startedAt: Date.parse(record.startedAt),
      endedAt: record.endedAt ? Date.parse(record.endedAt) : undefined,
    });
  }
  return turns;
}
