import { AIMessage, type BaseMessageChunk } from "@langchain/core/messages";
import { ChatOpenAICompletions, type OpenAIClient } from "@langchain/openai";
import { isRecord } from "../../base/json.ts";
import type { Target } from "../target.ts";
import { openAiFields } from "./openai.ts";
import {
  functionTools,
  MAX_REPLY_TOKENS,
  type Prompt,
  type Provider,
  UNSIGNED,
  withSystem,
} from "./provider.ts";

type Json = Record<string, unknown>;

/** With less credit than this, a reply would most likely be cut short. */
const MIN_REPLY_TOKENS = 1000;

const records = (list: unknown): Json[] => [list].flat().filter(isRecord);

class ChatCompletions extends ChatOpenAICompletions {
  /** Some servers never name the role, and LangChain drops the fields that it does not know. */
  protected override _convertCompletionsDeltaToBaseMessageChunk(
    delta: Json,
    raw: OpenAIClient.ChatCompletionChunk,
  ): BaseMessageChunk {
    const chunk = super._convertCompletionsDeltaToBaseMessageChunk(
      { ...delta, role: "assistant" },
      raw,
    );
    chunk.additional_kwargs = { delta };
    return chunk;
  }
}

/** Chat completions: OpenRouter, and any server given by address. */
export const completions: Provider = {
  open(target, prompt, exchange) {
    const fetcher = exchange.fetcher((body) => {
      restore(records(body.messages), prompt);
      return target.api === "openrouter" ? { ...body, ...forOpenRouter(prompt, target) } : body;
    });
    const model = new ChatCompletions(openAiFields(target, fetcher));
    return model.stream(withSystem(prompt.system, prompt.messages), {
      tools: functionTools(prompt.tools),
    });
  },

  /** OpenRouter's `reasoning_details`, DeepSeek's `reasoning_content`, Gemini's `extra_content`. */
  keep({ chunks, calls }) {
    const deltas = records(chunks.map((chunk) => chunk.additional_kwargs.delta));
    const details = joinReasoning(deltas.flatMap((delta) => records(delta.reasoning_details)));
    const thoughts = deltas.map((delta) => delta.reasoning_content);
    const fields = {
      ...(details.length > 0 && { reasoning_details: details }),
      ...(thoughts.some((each) => typeof each === "string") && {
        reasoning_content: thoughts.join(""),
      }),
    };
    const extras = deltas
      .flatMap((delta) => records(delta.tool_calls))
      .filter((piece) => piece.extra_content);
    if (!Object.keys(fields).length && !extras.length) return {};
    // A signature may name its call, so these calls go back under the server's ids, if it gave any.
    const hasIds = new Set(calls.flatMap((call) => call.providerId || [])).size === calls.length;
    const own = calls.map(({ id, providerId, index }) => {
      const at = extras.findIndex((each) =>
        each.id ? each.id === providerId : each.index === index,
      );
      const extra_content = at < 0 ? undefined : extras.splice(at, 1)[0]?.extra_content;
      return [id, { id: hasIds ? providerId : id, extra_content }];
    });
    return { fields, calls: Object.fromEntries(own) };
  },

  revise(prompt, { status, body }) {
    const affordable = Number(/can only afford (\d+)/.exec(body)?.[1]);
    if (status === 402 && affordable >= MIN_REPLY_TOKENS && !prompt.affordableTokens) {
      return { ...prompt, affordableTokens: affordable };
    }
    if (status !== 400 || prompt.demandedField) return undefined;
    if (/reasoning_content.*must be passed back/.test(body)) {
      return { ...prompt, demandedField: "reasoning_content" };
    }
    const isUnsigned = body.includes("missing a thought_signature");
    return isUnsigned ? { ...prompt, demandedField: "extra_content" } : undefined;
  },
};

/** Puts back what was kept of each reply. One with nothing kept gets a stand-in, if it must. */
function restore(sent: Json[], { messages, demandedField }: Prompt): void {
  const kept = messages.filter(AIMessage.isInstance).map((reply) => reply.additional_kwargs);
  const own: Record<string, Json> = Object.assign({}, ...kept.map(({ calls }) => calls));
  const reasons = kept.some(({ fields }) => isRecord(fields) && "reasoning_content" in fields);
  for (const message of sent) {
    if (message.role === "tool") {
      message.tool_call_id = own[`${message.tool_call_id}`]?.id ?? message.tool_call_id;
    }
    if (message.role !== "assistant") continue;
    Object.assign(message, kept.shift()?.fields);
    const calls = records(message.tool_calls);
    for (const call of calls) Object.assign(call, own[`${call.id}`]);
    if (reasons || demandedField === "reasoning_content") message.reasoning_content ??= "";
    if (demandedField === "extra_content" && calls[0]) {
      calls[0].extra_content ??= { google: { thought_signature: UNSIGNED } };
    }
  }
}

function forOpenRouter(prompt: Prompt, { model }: Target): Json {
  const { cacheKey, contextTokens, affordableTokens } = prompt;
  return {
    session_id: cacheKey,
    // With no cap, credit is checked against the longest reply that the model could give.
    max_tokens: affordableTokens ?? Math.min(MAX_REPLY_TOKENS, Math.floor(contextTokens / 8)),
    ...(model.startsWith("anthropic/") && { cache_control: { type: "ephemeral" } }),
  };
}

/** A block's text streams in pieces, and its signature comes last. Encrypted blocks come whole. */
function joinReasoning(pieces: Json[]): Json[] {
  const blocks: Json[] = [];
  for (const piece of pieces) {
    const open = blocks.at(-1);
    const field = piece.type === "reasoning.summary" ? "summary" : "text";
    const isSame = open?.type === piece.type && open?.index === piece.index && !open?.signature;
    if (open && isSame && piece.type !== "reasoning.encrypted") {
      Object.assign(open, piece, { [field]: `${open[field] ?? ""}${piece[field] ?? ""}` });
    } else blocks.push({ ...piece });
  }
  return blocks;
}
