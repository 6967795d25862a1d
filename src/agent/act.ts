import { ToolMessage } from "@langchain/core/messages";
import { parseJson } from "../base/json.ts";
import type { CallResult } from "../tools/invoke.ts";
import { runCalls } from "./calls.ts";
import type { Reply } from "./reply.ts";
import type { Shorthand } from "./shorthands.ts";
import type { Turn } from "./turn.ts";

export interface ToolResults {
  /** One result for each call that the model made. */
  messages: ToolMessage[];
  /** What the calls left for the user to choose from. */
  choices: string[] | undefined;
}

/** Runs the calls of a reply. A shorthand is answered with the results of those that it stood for. */
export async function act(turn: Turn, reply: Reply, shorthands: Shorthand[]): Promise<ToolResults> {
  const { messages } = turn.reporter;
  const streamed = messages.find(({ id }) => id === reply.messageId);
  // As the model wrote them, so that arguments which are not JSON are refused rather than emptied.
  const calls = (streamed?.role === "assistant" ? (streamed.toolCalls ?? []) : []).map(
    ({ id, function: call }) => ({
      id,
      name: call.name,
      arguments: parseJson(call.arguments) ?? call.arguments,
    }),
  );
  const results = await runCalls(turn, calls);
  turn.signal.throwIfAborted();
  const resultOf = (id: string) => results[calls.findIndex((call) => call.id === id)] ?? [];
  return {
    choices: results.find(({ choices }) => choices)?.choices,
    messages: (reply.message.tool_calls ?? []).map(({ id = "", name }) => {
      const parts = (reply.expansions.get(id) ?? [id]).flatMap(resultOf);
      const status = parts.some(({ failure }) => failure) ? "error" : "success";
      const content = [joinResults(parts), ...redirections(name, parts, shorthands)].join("\n");
      return new ToolMessage({ tool_call_id: id, name, status, content });
    }),
  };
}

/** What led up to the last result needs no preview, and what follows a failure was only skipped. */
function joinResults(parts: CallResult[]): string {
  const failedAt = parts.findIndex(({ failure }) => failure);
  const told = failedAt < 0 ? parts : parts.slice(0, failedAt + 1);
  return told.map((part) => (part === told.at(-1) ? part.text : part.message)).join("\n");
}

function redirections(name: string, [result]: CallResult[], shorthands: Shorthand[]): string[] {
  if (!/handle/.test(result?.failure?.error ?? "")) return [];
  return shorthands.flatMap(({ mistakenFor }) =>
    mistakenFor?.tool === name ? mistakenFor.advice : [],
  );
}
