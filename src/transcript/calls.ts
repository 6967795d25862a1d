import type { Message } from "@ag-ui/core";
import { isRecord, parseJson } from "../base/json.ts";
import type { ProblemBody, Question } from "../base/problem.ts";
import type { ActivityContents, ActivityType } from "../wire/activities.ts";
import type { CallRecord } from "../wire/calls.ts";

/** A call as far as it has got. With no `message`, `failure` or `question`, it is still going. */
export interface Call extends Required<Omit<CallRecord, "outcome">> {
  message?: string;
  failure?: ProblemBody;
  /** What it stopped to ask the user. */
  question?: Question;
}

/** The record that a call's result carries, as an event or as a message. */
export function recordIn({ metadata }: Pick<Message, "metadata">): CallRecord | undefined {
  return metadata?.call;
}

export function failureIn(result: Pick<Message, "metadata">): ProblemBody | undefined {
  const outcome = recordIn(result)?.outcome;
  return outcome && "failure" in outcome ? outcome.failure : undefined;
}

/** In the order in which they were asked for. */
export function callsIn(messages: Message[]): Call[] {
  const records = new Map(
    messages.flatMap((message) =>
      message.role === "tool" ? [[message.toolCallId, recordIn(message)]] : [],
    ),
  );
  return messages
    .flatMap((message) => (message.role === "assistant" ? (message.toolCalls ?? []) : []))
    .map(({ id, function: { name, arguments: written } }) => {
      const { outcome, ...record } = records.get(id) ?? { outcome: undefined };
      const given = parseJson(written);
      const asked = { id, tool: name, arguments: isRecord(given) ? given : {} };
      return { ...asked, read: [], made: {}, scratch: false, doubts: [], ...record, ...outcome };
    });
}

export function activitiesIn<Type extends ActivityType>(
  messages: Message[],
  type: Type,
): ActivityContents[Type][] {
  return messages.flatMap((message) =>
    message.role === "activity" && message.activityType === type
      ? [message.content as ActivityContents[Type]]
      : [],
  );
}

/** The short names of the values that these messages show the user, in order. */
export function presentedIn(messages: Message[]): string[] {
  return [
    ...callsIn(messages).flatMap(({ made, scratch }) => (scratch ? [] : Object.values(made))),
    ...activitiesIn(messages, "state.presented").flatMap(({ names }) => names),
  ];
}

/** The short names of the values that they made and have not shown. */
export function scratchIn(messages: Message[]): Set<string> {
  const presented = new Set(presentedIn(messages));
  const made = callsIn(messages).flatMap((call) => Object.values(call.made));
  return new Set(made.filter((name) => !presented.has(name)));
}
