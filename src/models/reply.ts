import type { TokenUsage } from "@ag-ui/core";
import { AIMessage, type AIMessageChunk, type ToolCallChunk } from "@langchain/core/messages";
import { newCallId } from "../base/ids.ts";
import { isRecord, parseJson } from "../base/json.ts";
import type { ChatEvent } from "./chat-model.ts";
import { dropped, failure, malformedCall } from "./failures.ts";
import type { Call, FinishedReply } from "./providers/provider.ts";
import type { Target } from "./target.ts";
import { ThinkingFilter } from "./thinking-filter.ts";

const CUT_SHORT = /length|max_(output_)?tokens|context_window/i;
const DECLINED = /content_filter|refusal|safety|recitation|prohibited|blocklist|spii/i;
const MALFORMED = /malformed/i;
const GARBLED = /error|unexpected/i;

type Keep = (reply: FinishedReply) => Record<string, unknown>;

/** Turns one reply's chunks into events, and at its end into a message. */
export class Reply {
  readonly #target: Target;
  /** Each tool's own name, by the name the model was given. */
  readonly #names: ReadonlyMap<string, string>;
  readonly #thinking = new ThinkingFilter();
  readonly #chunks: AIMessageChunk[] = [];
  readonly #calls: (Call & { json: string })[] = [];
  #text: string;
  #gap: string;

  /** `said` is what an earlier attempt at this reply has already shown. */
  constructor(target: Target, names: ReadonlyMap<string, string>, said = "") {
    this.#text = said;
    this.#gap = said && "\n\n";
    this.#target = target;
    this.#names = names;
  }

  get text(): string {
    return this.#text;
  }

  get hasCalls(): boolean {
    return this.#calls.length > 0;
  }

  *read(chunk: AIMessageChunk): Generator<ChatEvent> {
    this.#chunks.push(chunk);
    yield* this.#say(this.#thinking.push(textOf(chunk)));
    for (const piece of chunk.tool_call_chunks ?? []) yield* this.#call(piece);
  }

  /** `keep` gives the fields that the server wants back. */
  *end(keep: Keep): Generator<ChatEvent> {
    yield* this.#say(this.#thinking.end());
    this.#checkEnding();
    yield* this.finish(keep);
  }

  /** Makes a message of what has been read, however the reply ended. */
  *finish(keep: Keep): Generator<ChatEvent> {
    const invalid_tool_calls = [];
    for (const call of this.#calls) {
      const { id, name } = call;
      if (!call.json.trim()) yield* this.#call({ args: "{}" }, call);
      const args = argumentsOf(call.json);
      if (args) call.args = args;
      else invalid_tool_calls.push({ id, name, args: call.json, error: "Not a JSON object." });
    }
    const message = new AIMessage({
      content: this.#text,
      tool_calls: this.#calls.map(({ id, name, args }) => ({ type: "tool_call", id, name, args })),
      invalid_tool_calls,
      additional_kwargs: keep({ chunks: this.#chunks, calls: this.#calls }),
    });
    yield { type: "done", message, usage: this.#usage() };
  }

  *#say(words: string): Generator<ChatEvent> {
    if (!words) return;
    const delta = this.#gap + words;
    this.#gap = "";
    this.#text += delta;
    yield { type: "text", delta };
  }

  *#call(piece: ToolCallChunk, continued = this.#continuedBy(piece)): Generator<ChatEvent> {
    let call = continued;
    if (!call) {
      if (!piece.name) return;
      const name = this.#names.get(piece.name) ?? piece.name;
      call = {
        id: newCallId(),
        providerId: piece.id,
        index: piece.index,
        name,
        json: "",
        args: {},
      };
      this.#calls.push(call);
      yield { type: "call", id: call.id, name };
    }
    if (!piece.args) return;
    // Some servers send an object where the protocol has its JSON.
    const delta = typeof piece.args === "string" ? piece.args : JSON.stringify(piece.args);
    call.json += delta;
    yield { type: "arguments", id: call.id, delta };
  }

  /** Servers omit ids, repeat them, give every call index 0, or repeat the name in every piece. */
  #continuedBy({ index, id, name, args }: ToolCallChunk) {
    const open = this.#calls.findLast((call) => call.index === index);
    if (!open || !name) return open;
    const isAnother = (id && id !== open.providerId) || (args && isRecord(parseJson(open.json)));
    return isAnother ? undefined : open;
  }

  #checkEnding(): void {
    const { label } = this.#target;
    const reason = this.#chunks.map(endingOf).findLast(Boolean);
    if (!reason) throw dropped(this.#target);
    if (CUT_SHORT.test(reason)) {
      throw failure(
        "model_cut_short",
        `${label} ran out of room before its reply was done. Ask for less at once; for a local model, raise MODEL_CONTEXT_TOKENS.`,
      );
    }
    if (DECLINED.test(reason)) {
      throw failure(
        "model_declined",
        `${label} declined to answer (${reason}). Reword the question.`,
      );
    }
    if (MALFORMED.test(reason)) throw malformedCall(this.#target);
    if (GARBLED.test(reason)) {
      throw failure("model_unavailable", `${label} failed while answering (${reason}). Try again.`);
    }
  }

  #usage(): TokenUsage {
    const { provider, model } = this.#target;
    const counts = this.#chunks.flatMap((chunk) => chunk.usage_metadata ?? []);
    const last = counts.at(-1);
    if (!last) return { provider, model };
    const sum = (key: "input_tokens" | "output_tokens" | "total_tokens") =>
      counts.reduce((total, each) => total + (each[key] ?? 0), 0);
    const inputTokens = sum("input_tokens");
    // Gemini counts thinking in the total only.
    const outputTokens = Math.max(sum("output_tokens"), sum("total_tokens") - inputTokens);
    const { cache_read, cache_creation } = last.input_token_details ?? {};
    const reasoningTokens = last.output_token_details?.reasoning;
    return {
      provider,
      model,
      inputTokens,
      outputTokens,
      totalTokens: inputTokens + outputTokens,
      ...(cache_read && { cachedInputTokens: cache_read }),
      ...(cache_creation && { cacheWriteInputTokens: cache_creation }),
      ...(reasoningTokens && { reasoningTokens }),
    };
  }
}

function textOf({ content }: AIMessageChunk): string {
  if (typeof content === "string") return content;
  return content.map((block) => (block.type === "text" ? (block.text ?? "") : "")).join("");
}

/** Each package has its own word for why a reply ended. A stream that gives none broke off. */
function endingOf({ response_metadata }: AIMessageChunk): string | undefined {
  const { incomplete_details, finishReason, finish_reason, done_reason, status } =
    response_metadata;
  const incomplete = isRecord(incomplete_details) ? incomplete_details.reason : undefined;
  const reason = incomplete ?? finishReason ?? finish_reason ?? done_reason ?? status;
  return typeof reason === "string" ? reason : undefined;
}

/** Some models encode their arguments twice. */
function argumentsOf(json: string): Record<string, unknown> | undefined {
  const value = parseJson(json) ?? (json.trim() === "null" ? {} : undefined);
  if (typeof value === "string") return argumentsOf(value);
  return isRecord(value) ? value : undefined;
}
