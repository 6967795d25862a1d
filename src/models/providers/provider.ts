import { type AIMessageChunk, type BaseMessage, SystemMessage } from "@langchain/core/messages";
import type { ToolSchema } from "../chat-model.ts";
import type { Exchange } from "../exchange.ts";
import type { Target } from "../target.ts";

/** A request in the form that every provider accepts. */
export interface Prompt {
  system: string;
  /** The last one has the note folded in. */
  messages: BaseMessage[];
  note?: string;
  tools: ToolSchema[];
  cacheKey?: string;
  contextTokens: number;
}

export interface Call {
  id: string;
  /** How the provider marked the call's pieces. */
  providerId: string | undefined;
  index: number | undefined;
  name: string;
  args: Record<string, unknown>;
}

export interface FinishedReply {
  chunks: AIMessageChunk[];
  calls: Call[];
  note: string | undefined;
}

export interface Provider {
  /** Sends one request, with no retries of its own. */
  open(target: Target, prompt: Prompt, exchange: Exchange): Promise<AsyncIterable<AIMessageChunk>>;
  /** What the provider wants back with this reply. It rides in `additional_kwargs`. */
  keep?(reply: FinishedReply): Record<string, unknown>;
}

/** Left without a key, a client library would take one from the environment. */
export const NO_KEY = "none";

export function withSystem(system: string, messages: BaseMessage[]): BaseMessage[] {
  return system ? [new SystemMessage(system), ...messages] : messages;
}

export function functionTools(tools: ToolSchema[]) {
  return tools.length
    ? tools.map((tool) => ({ type: "function" as const, function: tool }))
    : undefined;
}
