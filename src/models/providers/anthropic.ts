import { ChatAnthropic } from "@langchain/anthropic";
import {
  AIMessage,
  type BaseMessage,
  type ContentBlock,
  SystemMessage,
} from "@langchain/core/messages";
import { isRecord } from "../../base/json.ts";
import { ADVICE, withPostscript } from "../history.ts";
import { functionTools, MAX_REPLY_TOKENS, NO_KEY, type Provider } from "./provider.ts";

const CACHE = { type: "ephemeral" } as const;
const BEFORE_BOUND_THINKING = /^claude-([a-z]+-)?[34]\b/;

/** Loading a tool or trimming a turn changes what earlier thinking was signed against. */
const DROP_STALE_THINKING = {
  betas: ["thinking-binding-controls-2026-08-01"],
  invocationKwargs: {
    thinking: { type: "adaptive", block_binding: { prefix_mismatch_behavior: "drop_block" } },
  },
};

export const anthropic: Provider = {
  open({ model, url, apiKey }, { system, messages, tools }, exchange) {
    const chat = new ChatAnthropic({
      model,
      apiKey: apiKey ?? NO_KEY,
      anthropicApiUrl: url,
      maxTokens: MAX_REPLY_TOKENS,
      maxRetries: 0,
      clientOptions: { fetch: exchange.fetcher(joinAdvice), authToken: null },
      ...(!BEFORE_BOUND_THINKING.test(model) && DROP_STALE_THINKING),
    });
    const opening = system ? [new SystemMessage({ content: [cached(system)] })] : [];
    return chat.stream([...opening, ...restore(messages, model)], {
      tools: functionTools(tools),
      cache_control: CACHE,
    });
  },

  keep({ chunks, calls }, { postscript }) {
    const content = chunks.reduce((whole, chunk) => whole.concat(chunk)).content;
    const blocks = (typeof content === "string" ? [] : content).flatMap(({ index, ...block }) => {
      const call = calls.find((each) => each.index === index);
      if (call) return [{ type: "tool_use", id: call.id, name: block.name, input: call.args }];
      return block.type === "text" && !`${block.text}`.trim() ? [] : [block];
    });
    return { blocks, postscript };
  },
};

/**
 * A signature binds all that came before it, and the cache is found by prefix. So within a turn
 * each request only adds to the last: every postscript goes back where it was sent. The next turn is
 * sent without them or thinking, and finds the cache at the end of the turns before this one.
 */
function restore(messages: BaseMessage[], model: string): BaseMessage[] {
  const question = messages.findLastIndex(({ type, name }) => type === "human" && name !== ADVICE);
  return messages.flatMap((message, at) => {
    if (at === question - 1) return new AIMessage({ content: [cached(message.text)] });
    if (at < question) return message;
    if (!AIMessage.isInstance(message)) {
      return withPostscript(message, Object(messages[at + 1]?.additional_kwargs.postscript), model);
    }
    const { blocks } = message.additional_kwargs;
    if (!Array.isArray(blocks) || !blocks.length) return message;
    return new AIMessage({ content: blocks, tool_calls: message.tool_calls });
  });
}

/** LangChain sends advice as a message of its own, but it belongs to the turn of the results. */
function joinAdvice(body: Record<string, unknown>): Record<string, unknown> {
  const messages: Record<string, unknown>[] = [];
  for (const message of [body.messages].flat().filter(isRecord)) {
    const last = messages.at(-1);
    if (last?.role === message.role && Array.isArray(last?.content)) {
      last.content.push({ type: "text", text: message.content });
    } else messages.push(message);
  }
  return { ...body, messages };
}

function cached(text: string): ContentBlock {
  return { type: "text", text, cache_control: CACHE };
}
