import { type BaseMessage, ToolMessage } from "@langchain/core/messages";
import { readPrompt } from "../base/package.ts";

const ADVICE = {
  results: readPrompt("results"),
  retry: readPrompt("retry"),
  failure: readPrompt("failure"),
};

/** Failures that lie in the call itself, not in the data or a service. */
const MISTAKE = /^\{"error":"(invalid_\w+|unknown_\w+|handle_required|wrong_kind)"/m;

const isFailure = (message: BaseMessage) =>
  ToolMessage.isInstance(message) && message.status === "error";

/**
 * What to do with the latest results, if the turn so far ends with some. In the system prompt, these
 * words make small models talk instead of calling. They also retry only when given no other choice.
 */
export function adviceAfter(current: BaseMessage[]): string | undefined {
  const start = current.findLastIndex(({ type }) => type !== "tool") + 1;
  if (start === current.length) return undefined;
  const failures = current.slice(start).filter(isFailure);
  if (failures.length === 0) return ADVICE.results;
  const isFirst = !current.slice(0, start).some(isFailure);
  return isFirst && failures.some(({ text }) => MISTAKE.test(text)) ? ADVICE.retry : ADVICE.failure;
}
