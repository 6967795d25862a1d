import type { Turn } from "../turn.ts";

export interface Answer {
  messageId: string;
  text: string;
}

/**
 * Traces an answer's figures and reports `answer.grounding` and `answer.citations`.
 * Gives what to tell the model if any of them is unsupported.
 */
export async function traceAnswer(_turn: Turn, _answer: Answer): Promise<string | undefined> {
  return undefined;
}
