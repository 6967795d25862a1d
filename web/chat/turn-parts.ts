import type { Message } from "@ag-ui/core";
import { isRecord, parseJson } from "../../src/base/json.ts";
import type { ProblemBody } from "../../src/base/problem.ts";
import { failureOf } from "../../src/transcript/transcript.ts";
import type { ActivityContents, ActivityType } from "../../src/wire/activities.ts";
import type { Claim } from "../../src/wire/claims.ts";

export interface Step {
  id: string;
  tool: string;
  /** Empty while the model is still writing them. */
  arguments: Record<string, unknown>;
  /** What the tool said, without the handles and previews meant for the model. */
  said?: string;
  failure?: ProblemBody;
  progress?: { done: number; total: number };
  /** Short names of the values that it stored. */
  made: string[];
}

export interface Passage {
  id: string;
  text: string;
  claims: Claim[];
  /** It was checked as the answer, and the model had to answer again. */
  isRevised: boolean;
}

function activitiesOf<Type extends ActivityType>(messages: Message[], type: Type) {
  return messages.flatMap((message) =>
    message.role === "activity" && message.activityType === type
      ? [message.content as ActivityContents[Type]]
      : [],
  );
}

export function stepsOf(messages: Message[]): Step[] {
  const published = activitiesOf(messages, "state.published");
  const progress = activitiesOf(messages, "tool.progress");
  const results = messages.filter((message) => message.role === "tool");
  const calls = messages.flatMap((message) =>
    message.role === "assistant" ? (message.toolCalls ?? []) : [],
  );
  return calls.map(({ id, function: call }) => {
    const isOwn = ({ toolCallId }: { toolCallId: string }) => toolCallId === id;
    const given = parseJson(call.arguments);
    const result = results.find(isOwn)?.content;
    return {
      id,
      tool: call.name,
      arguments: isRecord(given) ? given : {},
      said: typeof result === "string" ? result.split("[state updated:")[0]?.trim() : undefined,
      failure: failureOf(result),
      progress: progress.findLast(isOwn),
      made: published.filter(isOwn).flatMap(({ names }) => Object.values(names)),
    };
  });
}

export function passagesOf(messages: Message[]): Passage[] {
  const groundings = activitiesOf(messages, "answer.grounding");
  const texts = messages.flatMap(({ id, role, content }) =>
    role === "assistant" && content?.trim() ? [{ id, text: content }] : [],
  );
  return texts.map(({ id, text }, index) => {
    const claims = groundings.findLast(({ messageId }) => messageId === id)?.claims;
    return { id, text, claims: claims ?? [], isRevised: !!claims && index < texts.length - 1 };
  });
}
