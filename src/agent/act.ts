import { readyCitations } from "../citations/ready.ts";
import type { ChatModel } from "../models/chat-model.ts";
import { RESULT_CHARACTERS } from "../tools/result-text.ts";
import { callsIn } from "../transcript/calls.ts";
import { announce, runCalls } from "./calls.ts";
import { isDue, latestCalls, type ModelCall, mapLatestCalls } from "./conversation.ts";
import type { Node } from "./state.ts";

const MAX_RESULT_CHARACTERS = 8000;

function resultCharacters({ contextTokens, lean }: ChatModel): number {
  const affordable = lean ? 0 : Math.min(Math.floor(contextTokens / 10), MAX_RESULT_CHARACTERS);
  return Math.max(affordable, RESULT_CHARACTERS);
}

/** Runs the calls of the latest reply that have no result yet. */
export const act: Node = async ({ current }, { turn, model }) => {
  const due = latestCalls(current).filter(isDue);
  const calls = due.map(({ id, name, arguments: given, answered }) => ({
    id: answered?.id ?? id,
    name,
    arguments: answered?.arguments ?? given,
  }));
  // Those that an earlier run left undone are new to this one's log.
  const logged = new Set(callsIn(turn.reporter.messages).map(({ id }) => id));
  announce(
    turn,
    calls.filter(({ id }) => !logged.has(id)),
  );
  const results = await runCalls(turn, calls, {
    byModel: true,
    characters: resultCharacters(model),
  });
  turn.signal.throwIfAborted();
  for (const result of model.lean ? results : []) {
    const ready = (result.previewed ?? []).map(({ value, options }) =>
      readyCitations(value, options, { values: turn.thread.values, engine: turn.services.engine }),
    );
    const citations = (await Promise.all(ready)).flat();
    if (citations.length > 0) result.text += `\nCitations: ${citations.join(", ")}`;
  }
  return {
    current: mapLatestCalls(current, (call) => {
      const result = results[due.indexOf(call)];
      if (!result) return call;
      const { text, failure, question } = result;
      return question ? { ...call, question } : withResult(call, { text, error: failure?.error });
    }),
  };
};

export function withResult(call: ModelCall, result: NonNullable<ModelCall["result"]>): ModelCall {
  const text = [call.answered?.note, result.text].filter(Boolean).join("\n");
  return { ...call, result: { ...result, text } };
}
