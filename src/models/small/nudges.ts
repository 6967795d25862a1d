import { type BaseMessage, ToolMessage } from "@langchain/core/messages";
import { readPrompt } from "../../base/package.ts";
import { type ChatRequest, OBJECTION } from "../chat-model.ts";
import { splitNote } from "../history.ts";

const NUDGES = {
  results: readPrompt("small/results"),
  retry: readPrompt("small/retry"),
  handle: readPrompt("small/handle"),
  failure: readPrompt("small/failure"),
  lookUp: readPrompt("small/look-up"),
};
export const UNCALLED = readPrompt("small/uncalled");

/** Failures that lie in the call itself, not in the data or a service. */
const MISTAKE = /^(invalid_\w+|unknown_\w+|handle_required|wrong_kind|query_failed)$/;

const errorOf = (message: BaseMessage): string | undefined =>
  ToolMessage.isInstance(message) ? message.artifact?.error : undefined;

/** What has followed the user's last words. */
function turnSoFar({ messages }: ChatRequest): BaseMessage[] {
  const { turns } = splitNote(messages);
  const isUsers = ({ type, name }: BaseMessage) => type === "human" && name !== OBJECTION;
  return turns.slice(turns.findLastIndex(isUsers) + 1);
}

/**
 * What to do next. In the system prompt, these words make small models talk instead of calling.
 * They also retry only when given no other choice.
 */
export function nudgeFor(request: ChatRequest): string | undefined {
  const turn = turnSoFar(request);
  if (turn.at(-1)?.name === OBJECTION)
    return turn.some(ToolMessage.isInstance) ? undefined : NUDGES.lookUp;
  const start = turn.findLastIndex(({ type }) => type !== "tool") + 1;
  if (start === turn.length) return undefined;
  const errors = turn.slice(start).flatMap((message) => errorOf(message) ?? []);
  if (errors.length === 0) return NUDGES.results;
  const isFirst = !turn.slice(0, start).some(errorOf);
  const next = isFirst && errors.some((error) => MISTAKE.test(error)) ? "retry" : "failure";
  return errors.some((error) => error.includes("handle"))
    ? `${NUDGES.handle} ${NUDGES[next]}`
    : NUDGES[next];
}

/** Small models write out a call for the user to make. It may be only an example, so it is not run. */
export function onlyDescribesCall(text: string, request: ChatRequest): boolean {
  const isNamed = (tool: string) => text.includes(`"${tool}"`) || text.includes(`\`${tool}\``);
  return (
    turnSoFar(request).filter(ToolMessage.isInstance).every(errorOf) &&
    /^(\{\s*"|```sql)/m.test(text) &&
    request.tools.some(({ name }) => isNamed(name))
  );
}
