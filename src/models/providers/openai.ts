import { AIMessage, type BaseMessage } from "@langchain/core/messages";
import { ChatOpenAIResponses, type OpenAIClient } from "@langchain/openai";
import { isRecord } from "../../base/json.ts";
import type { Target } from "../target.ts";
import { functionTools, NO_KEY, type Provider, withSystem } from "./provider.ts";

type Events = AsyncIterable<OpenAIClient.Responses.ResponseStreamEvent>;

/** The Responses API, since chat completions refuses tools to a model that reasons. */
export const openai: Provider = {
  open(target, { system, messages, tools, cacheKey }, exchange) {
    const reasons = !/^gpt-[34]/.test(target.model);
    const model = new ChatOpenAIResponses({
      ...openAiFields(target, exchange.fetcher()),
      // Nothing is kept at OpenAI, so reasoning travels with us, encrypted.
      modelKwargs: { store: false },
    });
    const send = model.completionWithRetry.bind(model);
    Object.assign(model, {
      completionWithRetry: async (request: OpenAIClient.Responses.ResponseCreateParamsStreaming) =>
        throwingFailures(await send(request)),
    });
    return model.stream(withSystem(system, messages.map(restore)), {
      tools: functionTools(tools),
      strict: false,
      include: reasons ? ["reasoning.encrypted_content"] : undefined,
      promptCacheKey: cacheKey,
    });
  },

  keep({ chunks, calls }) {
    const items = chunks.flatMap((chunk) => chunk.response_metadata.output).filter(isRecord);
    const ours = new Map<unknown, string>(calls.map(({ providerId, id }) => [providerId, id]));
    // A call that was recovered from text has no item, so the items would not tell the whole reply.
    if (ours.has(undefined)) return {};
    const output = items.map((item) =>
      item.call_id ? { ...item, call_id: ours.get(item.call_id) } : item,
    );
    return { output };
  },
};

export function openAiFields({ model, url, apiKey }: Target, fetcher: typeof fetch) {
  return {
    model,
    apiKey: apiKey ?? NO_KEY,
    maxRetries: 0,
    configuration: { baseURL: url, fetch: fetcher },
  };
}

/** LangChain skips the events that say why a reply failed. */
async function* throwingFailures(events: Events): Events {
  for await (const event of events) {
    if (event.type === "error") throw new Error(JSON.stringify(event));
    if (event.type === "response.failed") throw new Error(JSON.stringify(event.response.error));
    yield event;
  }
}

/** LangChain sends a reply's `output` items in its place, and an empty string as an empty message. */
function restore(message: BaseMessage): BaseMessage {
  if (!AIMessage.isInstance(message)) return message;
  return new AIMessage({
    content: message.text || [],
    tool_calls: message.tool_calls,
    response_metadata: { output: message.additional_kwargs.output },
  });
}
