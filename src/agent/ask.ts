import { interrupt } from "@langchain/langgraph/web";
import { newCallId, newId } from "../base/ids.ts";
import { isRecord } from "../base/json.ts";
import type { Question } from "../base/problem.ts";
import { chosenBy } from "../base/question.ts";
import {
  type Entry,
  fromLog,
  isDue,
  latestCalls,
  type ModelCall,
  mapLatestCalls,
} from "./conversation.ts";
import { closed } from "./recall.ts";
import type { Node } from "./state.ts";

/** The first thing that the latest step is waiting to hear. */
export function questionIn(current: Entry[]): Question | undefined {
  return latestCalls(current).find(({ question }) => question)?.question;
}

/**
 * Waits for the user. A button makes the calls that asked again, and the turn carries on as if they
 * had never stopped. Any other reply is for the model to read.
 */
export const ask: Node = async ({ current }, { turn }) => {
  const question = questionIn(current);
  if (!question) return {};
  const reply = interrupt<Question, string>(question);
  const heard = { turn: turn.history.length + 1, steps: 0 };

  const answered = mapLatestCalls(current, (call) =>
    call.question?.text === question.text ? answer(call, call.question, reply) : call,
  );
  const isSettled = latestCalls(answered).some(isDue) && chosenBy(reply, question.options);
  if (isSettled) return { ...heard, current: answered };
  const asked: Entry = { role: "assistant", id: newId(), text: question.text, calls: [] };
  return { ...heard, current: [...closed(current), asked, ...fromLog(turn.reporter.messages)] };
};

function answer(call: ModelCall, question: Question, reply: string): ModelCall {
  const chosen = chosenBy(reply, question.options);
  const note = `Asked ${JSON.stringify(question.text)}, the user chose ${JSON.stringify(chosen?.label)}.`;
  const { question: _, answered: before, ...asked } = call;
  if (!chosen?.arguments) return { ...asked, result: { text: note } };
  const given = before?.arguments ?? call.arguments;
  return {
    ...asked,
    answered: {
      id: newCallId(),
      arguments: { ...(isRecord(given) && given), ...chosen.arguments },
      note: before ? `${before.note}\n${note}` : note,
    },
  };
}
