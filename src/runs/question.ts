import type { Message, ResumeEntry, UserMessage } from "@ag-ui/core";
import { newId } from "../base/ids.ts";
import { Problem } from "../base/problem.ts";
import { cleanText, count } from "../base/text.ts";
import { questionsOf } from "./endings.ts";
import type { RunRecord } from "./store.ts";

const MAX_CHARACTERS = 100_000;

export interface RunInput {
  /** The last user message that the client sent. */
  message?: { id?: string; text: string };
  resume?: ResumeEntry[];
}

/**
 * The user message that a new turn starts with, or undefined when the client sent nothing that has
 * not been answered. The server's history rules: the client's is never compared with it.
 */
export function nextQuestion(
  { message, resume = [] }: RunInput,
  history: Message[][],
  last: RunRecord | undefined,
): UserMessage | undefined {
  const text = cleanText(message?.text ?? "");
  const namesake = history.findLastIndex(([asked]) => asked?.id === message?.id);
  const isSeen = namesake >= 0 && history[namesake]?.[0]?.content === text;
  const id = (namesake < 0 && message?.id) || newId();

  const [reply] = resume;
  if (reply && !questionsOf(last).some((question) => question.id === reply.interruptId)) {
    throw new Problem(
      "no_such_interrupt",
      "That question is not waiting for an answer. Send an ordinary message.",
      {
        status: 409,
      },
    );
  }
  if (reply && (isSeen || !text.trim())) return checked(newId(), replyText(reply));
  // Sending a turn's message again is how a client retries it, if it came to nothing.
  const isRetry =
    last?.question === text && (last.status === "failed" || last.status === "cancelled");
  return isSeen && !isRetry ? undefined : checked(id, text);
}

function replyText({ status, payload }: ResumeEntry): string {
  if (status === "cancelled" || payload == null) return "I would rather not choose.";
  return cleanText(typeof payload === "string" ? payload : JSON.stringify(payload));
}

function checked(id: string, content: string): UserMessage {
  if (!content.trim()) {
    throw new Problem(
      "no_message",
      'Send a user message with text: {"messages":[{"role":"user","content":"…"}]}.',
    );
  }
  if (content.length > MAX_CHARACTERS) {
    const detail = `A message holds up to ${count(MAX_CHARACTERS, "character")}. Attach long data as a file.`;
    throw new Problem("too_large", detail, { status: 413 });
  }
  return { id, role: "user", content };
}
