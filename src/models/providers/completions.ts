import { AIMessage, type BaseMessageChunk } from "@langchain/core/messages";
import { ChatOpenAICompletions, type OpenAIClient } from "@langchain/openai";
import { isRecord } from "../../base/json.ts";
import type { RewriteBody } from "../exchange.ts";
import { openAiFields } from "./openai.ts";
import { functionTools, type Prompt, type Provider, withSystem } from "./provider.ts";

class ChatCompletions extends ChatOpenAICompletions {
  /** Some servers never name the role, and LangChain drops OpenRouter's `reasoning_details`. */
  protected override _convertCompletionsDeltaToBaseMessageChunk(
    delta: Record<string, unknown>,
    raw: OpenAIClient.ChatCompletionChunk,
  ): BaseMessageChunk {
    const chunk = super._convertCompletionsDeltaToBaseMessageChunk(
      { ...delta, role: "assistant" },
      raw,
    );
    chunk.additional_kwargs = { reasoning_details: delta.reasoning_details ?? [] };
    return chunk;
  }
}

/** Chat completions: OpenRouter, and any server given by address. */
export const completions: Provider = {
  open(target, prompt, exchange) {
    const amend = target.api === "openrouter" ? forOpenRouter(prompt, target.model) : undefined;
    const model = new ChatCompletions(openAiFields(target, exchange.fetcher(amend)));
    return model.stream(withSystem(prompt.system, prompt.messages), {
      tools: functionTools(prompt.tools),
    });
  },

  keep({ chunks }) {
    const pieces = chunks.flatMap((chunk) => chunk.additional_kwargs.reasoning_details);
    return { reasoning_details: joinReasoning(pieces.filter(isRecord)) };
  },
};

function forOpenRouter({ messages, cacheKey }: Prompt, model: string): RewriteBody {
  const replies = messages.filter(AIMessage.isInstance);
  return (body) => {
    const sent = [body.messages].flat().filter(isRecord);
    for (const [at, message] of sent.filter(({ role }) => role === "assistant").entries()) {
      const details = replies[at]?.additional_kwargs.reasoning_details;
      if (Array.isArray(details) && details.length) message.reasoning_details = details;
    }
    const caching = model.startsWith("anthropic/") && { cache_control: { type: "ephemeral" } };
    return { ...body, ...caching, session_id: cacheKey };
  };
}

/** A block's text streams in pieces, and its signature comes last. Encrypted blocks come whole. */
function joinReasoning(pieces: Record<string, unknown>[]): Record<string, unknown>[] {
  const blocks: Record<string, unknown>[] = [];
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
