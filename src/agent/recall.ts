import type { Message } from "@ag-ui/core";
import { withResult } from "./act.ts";
import { withoutDraft } from "./check.ts";
import {
  type Entry,
  fromLog,
  isReply,
  type ModelCall,
  mapLatestCalls,
  resultsIn,
} from "./conversation.ts";
import type { AgentState } from "./state.ts";
import type { Turn } from "./turn.ts";

const NOTHING = { turn: 0, summary: null, earlier: [], current: [] };

/** The state that a run starts from: the checkpoint, brought up to date from the log. */
export function recall(saved: AgentState | undefined, { history, reporter }: Turn): AgentState {
  const turn = history.length + 1;
  const fresh = { turn, steps: 0, overflowed: false };
  if (saved?.turn === turn) {
    const current = withLogged(withoutAnswer(saved.current), reporter.messages);
    return { ...saved, ...fresh, current };
  }
  const { turn: reached, summary, earlier, current } = saved ?? NOTHING;
  const turns = [
    ...earlier,
    closed(withLogged(current, history[reached - 1] ?? [])),
    ...history.slice(reached).map(fromLog),
  ];
  return {
    ...fresh,
    summary,
    earlier: turns.filter((entries) => entries.length > 0),
    current: fromLog(reporter.messages),
  };
}

/** A step that was cut off is saved without its results, but the log has those that came. */
function withLogged(current: Entry[], messages: Message[]): Entry[] {
  const results = resultsIn(messages);
  return mapLatestCalls(current, (call) => {
    const result = results.get(call.answered?.id ?? call.id);
    return result && !call.result && !call.question ? withResult(call, result) : call;
  });
}

/** An answer that its run did not live to finish is written again. */
function withoutAnswer(current: Entry[]): Entry[] {
  return withoutDraft(current).filter(
    (entry, index, all) => !(isReply(entry) && !entry.calls.length && index === all.length - 1),
  );
}

/** A turn as later ones see it. */
export function closed(current: Entry[]): Entry[] {
  return withoutDraft(current).map((entry) => {
    if (!isReply(entry)) return entry;
    const calls = entry.calls.map((call) => {
      const { id, name, arguments: given } = call;
      return { id, name, arguments: given, result: call.result ?? standIn(call) };
    });
    return { role: "assistant", id: entry.id, text: entry.text, calls };
  });
}

/** What there is to say of a call that was never run. */
function standIn(call: ModelCall): ModelCall["result"] {
  if (!call.question && !call.answered) return undefined;
  const text = call.question ? `The user was asked: ${call.question.text}` : "It was not run.";
  return withResult(call, { text }).result;
}
