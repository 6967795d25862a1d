import { type BaseMessage, ToolMessage } from "@langchain/core/messages";
import { readPrompt } from "../base/package.ts";

const ADVICE = {
  results: readPrompt("results"),
  retry: readPrompt("retry"),
  failure: readPrompt("failure"),
  mend: readPrompt("mend"),
  lookUp: readPrompt("look-up"),
  uncalled: readPrompt("uncalled"),
};

/** Failures that lie in the call itself, not in the data or a service. */
const MISTAKE = /^\{"error":"(invalid_\w+|unknown_\w+|handle_required|wrong_kind|query_failed)"/m;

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

/** What to tell the model if the answer that ends `current` will not do. */
export function objectionTo(
  current: BaseMessage[],
  { unsupported, tools }: { unsupported: string[]; tools: string[] },
): string | undefined {
  const results = current.filter(ToolMessage.isInstance);
  const answer = current.at(-1)?.text ?? "";
  if (results.every(isFailure) && describesCall(answer, tools)) return ADVICE.uncalled;
  if (unsupported.length === 0) return undefined;
  const claims = [...new Set(unsupported)].slice(0, 20).map((claim) => JSON.stringify(claim));
  const advice = results.length > 0 ? ADVICE.mend : ADVICE.lookUp;
  return advice.replace("{claims}", () => claims.join(", "));
}

/** Small models write out a call for the user to make. It may be only an example, so it is not run. */
function describesCall(text: string, tools: string[]): boolean {
  const isNamed = (tool: string) => text.includes(`"${tool}"`) || text.includes(`\`${tool}\``);
  return /^(\{\s*"|```sql)/m.test(text) && tools.some(isNamed);
}
