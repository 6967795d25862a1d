import type { Message, ResumeEntry, UserMessage } from "@ag-ui/core";
import { withoutSecrets } from "../base/addresses.ts";
import { newId } from "../base/ids.ts";
import { Problem } from "../base/problem.ts";
import { chosenBy } from "../base/question.ts";
import { cleanText, count } from "../base/text.ts";
import type { Secrets } from "../state/secrets.ts";
import type { Question } from "../wire/threads.ts";
import { questionsOf } from "./endings.ts";
import { finishedPart } from "./retry.ts";
import type { RunRecord } from "./store.ts";

const MAX_CHARACTERS = 100_000;

export interface RunInput {
  /** The last user message that the client sent. */
  message?: { id?: string; text: string };
  resume?: ResumeEntry[];
}

export interface Opening {
  /** The user's message, and after it whatever the turn has done already. */
  messages: [UserMessage, ...Message[]];
  /** The run that left this turn unfinished. */
  replaces?: RunRecord;
}

/**
 * What a run starts with, or undefined when the client sent nothing that has not been answered.
 * The server's history rules: the client's is never compared with it.
 */
export function openingOf(
  { message, resume = [] }: RunInput,
  history: Message[][],
  last: RunRecord | undefined,
  secrets: Secrets,
): Opening | undefined {
  const text = cleanText(message?.text ?? "");
  const namesake = history.findLastIndex(([asked]) => asked?.id === message?.id);
  const isSeen = namesake >= 0 && says(history[namesake]?.[0], text);
  const [reply] = resume;

  // Sending a turn's message or answer again is how a client takes it up, if it was cut off.
  const [asked, ...rest] = history.at(-1) ?? [];
  const isSentAgain = reply
    ? reply.interruptId === asked?.metadata?.answers && says(asked, replyText(reply))
    : isSeen && namesake === history.length - 1;
  const isCutOff = last?.status === "failed" || last?.status === "cancelled";
  if (isSentAgain && isCutOff && asked?.role === "user") {
    // The process that knew its secrets may be the one that died.
    const content = secrets.hide(reply ? replyText(reply) : text);
    return { messages: [{ ...asked, content }, ...finishedPart(rest)], replaces: last };
  }

  const [pending] = questionsOf(last);
  if (reply && reply.interruptId !== pending?.id) {
    const detail = "That question is not waiting for an answer. Send an ordinary message.";
    throw new Problem("no_such_interrupt", detail, { status: 409 });
  }
  if (isSeen && !reply) return undefined;
  const said =
    reply && (isSeen || !text.trim())
      ? checked(newId(), replyText(reply))
      : checked((namesake < 0 && message?.id) || newId(), text);
  const hidden = { ...said, content: secrets.hide(String(said.content)) };
  return { messages: [pending ? answering(pending, hidden) : hidden] };
}

/** A stored message has marks where the client's copy has secrets. */
function says(stored: Message | undefined, text: string): boolean {
  return stored !== undefined && withoutSecrets(String(stored.content)) === withoutSecrets(text);
}

function answering({ id, metadata: { options, consent } }: Question, said: UserMessage) {
  const agrees = consent && chosenBy(String(said.content), [{ label: options[0] ?? "" }]);
  return { ...said, metadata: { answers: id, ...(agrees && { consent }) } };
}

function replyText({ status, payload }: ResumeEntry): string {
  if (status === "cancelled" || payload == null) return "I would rather not choose.";
  if (typeof payload === "boolean") return payload ? "Yes" : "No";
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
