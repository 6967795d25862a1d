import { type AIMessageChunk, type BaseMessage, SystemMessage } from "@langchain/core/messages";
import type { ToolSchema } from "../chat-model.ts";
import type { Exchange, Refusal } from "../exchange.ts";
import type { Postscript } from "../history.ts";
import type { Target } from "../target.ts";

/** A request in the form that every provider accepts. */
export interface Prompt {
  system: string;
  /** They end with the postscript. */
  messages: BaseMessage[];
  postscript?: Postscript;
  tools: ToolSchema[];
  cacheKey?: string;
  contextTokens: number;
  /** Set when the account's credit covers no longer a reply than this. */
  affordableTokens?: number;
  /** Set when the server demands its own field on every reply, even those that it did not write. */
  demandedField?: "reasoning_content" | "extra_content";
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
}

export interface Provider {
  /** Sends one request, with no retries of its own. */
  open(target: Target, prompt: Prompt, exchange: Exchange): Promise<AsyncIterable<AIMessageChunk>>;
  /** What the provider wants back with this reply. It rides in `additional_kwargs`. */
  keep?(reply: FinishedReply, prompt: Prompt): Record<string, unknown>;
  /** The prompt, changed to meet a refusal that says what it lacks. */
  revise?(prompt: Prompt, refusal: Refusal): Prompt | undefined;
}

/** Left without a key, a client library would take one from the environment. */
export const NO_KEY = "none";

/** A reply's cap, where one must be given. */
export const MAX_REPLY_TOKENS = 16_000;

/** Gemini takes this as the thought signature of a call that it did not make. */
export const UNSIGNED = "skip_thought_signature_validator";

export function withSystem(system: string, messages: BaseMessage[]): BaseMessage[] {
  return system ? [new SystemMessage(system), ...messages] : messages;
}

export function functionTools(tools: ToolSchema[]) {
  return tools.length
    ? tools.map((tool) => ({ type: "function" as const, function: tool }))
    : undefined;
}
