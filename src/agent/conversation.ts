import type { Message } from "@ag-ui/core";
import { AIMessage, type BaseMessage, HumanMessage, ToolMessage } from "@langchain/core/messages";
import { isRecord, parseJson } from "../base/json.ts";
import type { Question } from "../base/problem.ts";
import { OBJECTION } from "../models/chat-model.ts";
import { failed, interrupted } from "../tools/invoke.ts";
import { activitiesIn, failureIn } from "../transcript/calls.ts";
import { withCitations } from "../transcript/passages.ts";
import { HANDLE_PREFIX } from "../wire/values.ts";

/** The conversation as the model knows it. It is plain JSON, so a checkpoint holds it as it is. */
export type Entry = Said | Reply;

export interface Said {
  role: "user";
  text: string;
  /** It is our objection to a draft, and leaves the history with it. */
  objection?: boolean;
}

export interface Reply {
  role: "assistant";
  /** The message's id in the log. */
  id: string;
  /** As the model wrote it. */
  text: string;
  calls: ModelCall[];
  /** It failed its check, and stands only if no mended answer comes. */
  rejected?: boolean;
  /** Reasoning and signatures, which the provider wants back within their turn. */
  providerFields?: Record<string, unknown>;
}

/** With neither a `result` nor a `question`, it has yet to be run. */
export interface ModelCall {
  id: string;
  name: string;
  /** The text itself if that is not JSON, so that it is refused rather than emptied. */
  arguments: unknown;
  /** `error` is the kind of a failure. */
  result?: { text: string; error?: string };
  /** What it is waiting for the user to say. */
  question?: Question;
  /** What the user's answer made of it: a call of its own in the log, and a line before its result. */
  answered?: { id: string; arguments: unknown; note: string };
}

export const isReply = (entry: Entry | undefined): entry is Reply => entry?.role === "assistant";

export const isDue = ({ result, question }: ModelCall): boolean => !result && !question;

/** The calls of the step that a turn has reached. */
export function latestCalls(turn: Entry[]): ModelCall[] {
  const last = turn.at(-1);
  return isReply(last) ? last.calls : [];
}

export function mapLatestCalls(turn: Entry[], change: (call: ModelCall) => ModelCall): Entry[] {
  const last = turn.at(-1);
  return isReply(last) ? turn.with(-1, { ...last, calls: last.calls.map(change) }) : turn;
}

/** The results in a turn's log, by call. */
export function resultsIn(messages: Message[]): Map<string, NonNullable<ModelCall["result"]>> {
  return new Map(
    messages.flatMap((message) => {
      if (message.role !== "tool") return [];
      const result = { text: String(message.content), error: failureIn(message)?.error };
      return [[message.toolCallId, result]];
    }),
  );
}

/** A turn as the log has it: one of commands, or one that no checkpoint holds. */
export function fromLog(messages: Message[]): Entry[] {
  const results = resultsIn(messages);
  const verdicts = activitiesIn(messages, "answer.grounding");
  return messages.flatMap((message): Entry[] => {
    if (message.role === "user") return [{ role: "user", text: withReferences(message) }];
    if (message.role !== "assistant") return [];
    const calls = (message.toolCalls ?? []).map(({ id, function: { name, arguments: text } }) => ({
      id,
      name,
      arguments: parseJson(text) ?? text,
      result: results.get(id),
    }));
    const { id, content: text = "" } = message;
    const claims = verdicts.findLast(({ messageId }) => messageId === id)?.claims ?? [];
    return [{ role: "assistant", id, text: withCitations({ text, claims }), calls }];
  });
}

function withReferences({ content, metadata }: Message): string {
  const names: unknown = metadata?.refersTo;
  if (!Array.isArray(names) || names.length === 0) return String(content);
  return `${content}\n(This refers to ${names.map((name) => HANDLE_PREFIX + name).join(", ")}.)`;
}

const NEVER_FINISHED = { text: failed(interrupted()).text, error: interrupted().kind };

/** Every call is followed by a result, as providers require. */
export function toMessages(entries: Entry[]): BaseMessage[] {
  return entries.flatMap((entry): BaseMessage[] => {
    if (!isReply(entry))
      return [
        new HumanMessage({ content: entry.text, ...(entry.objection && { name: OBJECTION }) }),
      ];
    const { text, calls, providerFields } = entry;
    return [
      new AIMessage({
        content: text,
        tool_calls: calls.map(({ id, name, arguments: given }) => ({
          id,
          name,
          args: isRecord(given) ? given : {},
        })),
        additional_kwargs: providerFields,
      }),
      ...calls.map(({ id, name, result: { text: content, error } = NEVER_FINISHED }) => {
        const status = error ? "error" : "success";
        return new ToolMessage({ tool_call_id: id, name, content, status, artifact: { error } });
      }),
    ];
  });
}

/** What a provider wraps round each message and call. */
const FRAMING_BYTES = 30;

/** In bytes, which follow tokens more closely than characters do outside the Latin script. */
export function sizeOf(entries: Entry[]): number {
  const texts = entries.flatMap((entry) => [
    entry.text,
    ...(isReply(entry) ? entry.calls : []).flatMap(({ name, arguments: given, result }) => [
      name + JSON.stringify(given),
      result?.text ?? "",
    ]),
  ]);
  return texts.reduce((size, text) => size + Buffer.byteLength(text) + FRAMING_BYTES, 0);
}
