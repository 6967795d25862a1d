import { readPrompt } from "../base/package.ts";
import { Problem } from "../base/problem.ts";
import { type Entry, isReply } from "./conversation.ts";
import type { Node } from "./state.ts";
import { checkMessage } from "./verdicts.ts";

const EMPTY = readPrompt("empty");

const isObjection = (entry: Entry | undefined) => entry?.role === "user" && entry.objection;

/** Checks whatever the model has just said. It gets one chance to mend an answer. */
export const check: Node = async ({ current, steps }, session) => {
  const { turn, model } = session;
  const reply = current.at(-1);
  if (!isReply(reply)) return {};
  const isEmpty = !reply.text.trim();
  const draft =
    reply.calls.length > 0 ? undefined : current.filter(isReply).find(({ rejected }) => rejected);
  const objection = isEmpty ? EMPTY : await checkMessage(session, reply, draft?.id);
  turn.signal.throwIfAborted();
  if (reply.calls.length > 0) return {};

  const mayMend = !current.some(isObjection) && steps < turn.services.config.MAX_STEPS;
  if (objection && mayMend) {
    const rejected = current.with(-1, { ...reply, rejected: true });
    return { current: [...rejected, { role: "user", text: objection, objection: true }] };
  }
  if (!isEmpty) return current.some(isObjection) ? { current: withoutDraft(current) } : {};
  const standing = withDraftAsAnswer(current.slice(0, -1));
  if (standing) return { current: standing };
  throw new Problem("empty_response", `${model.label} gave no answer. Try again.`);
};

/** The turn without its rejected draft, or what was said about that. */
export function withoutDraft(current: Entry[]): Entry[] {
  return current.filter((entry, index) => !isObjection(entry) && !isObjection(current[index + 1]));
}

/** For when no mended answer comes: one with a marked figure is worth more than an error. */
export function withDraftAsAnswer(current: Entry[]): Entry[] | undefined {
  return isObjection(current.at(-1)) && current.at(-2)?.text.trim()
    ? current.slice(0, -1)
    : undefined;
}
