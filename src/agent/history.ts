import type { Message } from "@ag-ui/core";
import { AIMessage, type BaseMessage, HumanMessage, ToolMessage } from "@langchain/core/messages";
import { isRecord, parseJson } from "../base/json.ts";
import { Problem } from "../base/problem.ts";
import { cut } from "../base/text.ts";
import { failed, interrupted } from "../tools/invoke.ts";
import { HANDLE_PREFIX } from "../wire/values.ts";

/** Old turns are dropped several at a time, so that the prompt's cached prefix lasts a while. */
const DROPPED_AT_ONCE = 4;
/** However large the model's context, older turns than fit in this are not worth their cost. */
const MAX_HISTORY_CHARACTERS = 40_000;
const SHORTENED_RESULT = 300;

export interface Fitted {
  messages: BaseMessage[];
  /** How many of the oldest turns were left out. */
  dropped: number;
}

/** The only place where context is trimmed: whole old turns go first, then this turn's older results. */
export function fitMessages(
  history: Message[][],
  current: BaseMessage[],
  characters: number,
): Fitted {
  const turn = sizeOf(current) > characters ? shortenResults(current) : current;
  let room = Math.min(characters - sizeOf(turn), MAX_HISTORY_CHARACTERS);
  if (room < 0) {
    throw new Problem(
      "context_overflow",
      "This turn no longer fits in the model's context. Send a shorter message, attach long data as a file, or raise MODEL_CONTEXT_TOKENS.",
    );
  }
  const kept: BaseMessage[][] = [];
  for (const earlier of history.toReversed()) {
    const messages = toModelMessages(earlier);
    room -= sizeOf(messages);
    if (room < 0) break;
    kept.unshift(messages);
  }
  const excess = history.length - kept.length;
  const further =
    kept.length > DROPPED_AT_ONCE
      ? (DROPPED_AT_ONCE - (excess % DROPPED_AT_ONCE)) % DROPPED_AT_ONCE
      : 0;
  return { messages: [...kept.slice(further).flat(), ...turn], dropped: excess + further };
}

/** A turn from the log, with each call's result straight after it, whatever order they came in. */
export function toModelMessages(turn: Message[]): BaseMessage[] {
  const results = new Map(
    turn.flatMap((message) =>
      message.role === "tool" ? [[message.toolCallId, String(message.content)]] : [],
    ),
  );
  return turn.flatMap((message): BaseMessage[] => {
    if (message.role === "user") return [new HumanMessage(withReferences(message))];
    if (message.role !== "assistant") return [];
    const calls = (message.toolCalls ?? []).map(({ id, function: { name, arguments: text } }) => {
      const args = parseJson(text);
      return { id, name, args: isRecord(args) ? args : {} };
    });
    return [
      new AIMessage({ content: message.content ?? "", tool_calls: calls }),
      ...calls.map(({ id, name }) => {
        const content = results.get(id) ?? failed(interrupted()).text;
        return new ToolMessage({ tool_call_id: id, name, content });
      }),
    ];
  });
}

function withReferences({ content, metadata }: Message): string {
  const names: unknown = metadata?.refersTo;
  if (!Array.isArray(names) || names.length === 0) return String(content);
  return `${content}\n(This refers to ${names.map((name) => HANDLE_PREFIX + name).join(", ")}.)`;
}

/** Keeps the results of the latest step whole. */
function shortenResults(messages: BaseMessage[]): BaseMessage[] {
  const latestStep = messages.findLastIndex((message) => AIMessage.isInstance(message));
  return messages.map((message, index) => {
    if (index > latestStep || !ToolMessage.isInstance(message)) return message;
    const { tool_call_id, name, text } = message;
    return new ToolMessage({ tool_call_id, name, content: cut(text, SHORTENED_RESULT) });
  });
}

function sizeOf(messages: BaseMessage[]): number {
  const framing = 30;
  return messages.reduce((size, message) => {
    const calls = AIMessage.isInstance(message) ? JSON.stringify(message.tool_calls ?? []) : "";
    return size + message.text.length + calls.length + framing;
  }, 0);
}
