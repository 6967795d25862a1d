import type { TokenUsage } from "@ag-ui/core";
import type { AIMessage, BaseMessage } from "@langchain/core/messages";

/** A tool as a model is told of it. */
export interface ToolSchema {
  name: string;
  description: string;
  /** JSON Schema with an object at its root. */
  parameters: Record<string, unknown>;
}

/** The name of a user message that is our own objection to the reply before it. */
export const OBJECTION = "objection";

export interface ChatRequest {
  system: string;
  /**
   * Replies as `stream` returned them, or without their `additional_kwargs` once their turn is over.
   * Every tool call is followed by its result, whose `artifact.error` is the kind of any failure.
   */
  messages: BaseMessage[];
  /** What we ask the model to do next. It may be sent as the user's words, so it quotes no data. */
  advice?: string;
  tools: ToolSchema[];
  /** Stable for a thread, for providers that cache prompts by key. */
  cacheKey: string;
  signal: AbortSignal;
}

/** Call ids are ours (`newCallId`), and a call's argument deltas join up to its JSON. */
export type ChatEvent =
  | { type: "text"; delta: string }
  | { type: "call"; id: string; name: string }
  | { type: "arguments"; id: string; delta: string }
  | { type: "done"; message: AIMessage; usage: TokenUsage };

export interface ChatModel {
  /** `provider:model`. */
  label: string;
  /** What the model really holds. The prompt, tools included, and the reply must fit in it. */
  contextTokens: number;
  /** It does better with the short prompt, and only the essential tools. */
  lean?: boolean;
  /**
   * One reply, without its thinking. `done` comes last, with every announced call in
   * `message.tool_calls`. Throws a Problem that names cause and cure; `context_overflow` is its
   * kind when the prompt was too long. The message's `additional_kwargs` are plain JSON: the fields
   * that its server wants back, which no other server is sent.
   */
  stream(request: ChatRequest): AsyncIterable<ChatEvent>;
}
