import { ChatMistralAI } from "@langchain/mistralai";
import { HTTPClient } from "@mistralai/mistralai/lib/http.js";
import { functionTools, NO_KEY, type Provider, withSystem } from "./provider.ts";

export const mistral: Provider = {
  open({ model, url, apiKey }, { system, messages, tools, cacheKey }, exchange) {
    // LangChain's own sampling defaults would override the model's.
    const fetcher = exchange.fetcher(({ temperature: _temperature, top_p: _topP, ...body }) => ({
      ...body,
      prompt_cache_key: cacheKey,
    }));
    const chat = new ChatMistralAI({
      model,
      apiKey: apiKey ?? NO_KEY,
      serverURL: url.replace(/\/v1$/, ""),
      maxRetries: 0,
      httpClient: new HTTPClient({ fetcher }),
    });
    return chat.stream(withSystem(system, messages), { tools: functionTools(tools) });
  },
};
