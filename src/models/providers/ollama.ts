import { AIMessage, ToolMessage } from "@langchain/core/messages";
import { ChatOllama } from "@langchain/ollama";
import { isRecord } from "../../base/json.ts";
import { spellOutLimits } from "../schemas.ts";
import { authorization } from "../target.ts";
import { functionTools, type Provider, withSystem } from "./provider.ts";

export const ollama: Provider = {
  open(target, { system, messages, tools, contextTokens }, exchange) {
    const results = messages.filter(ToolMessage.isInstance);
    const replies = messages.filter(AIMessage.isInstance);
    const fetcher = exchange.fetcher((body) => {
      // LangChain leaves out which call a result answers.
      const sent = [body.messages].flat().filter(isRecord);
      for (const [at, message] of sent.filter(({ role }) => role === "tool").entries()) {
        message.tool_name = results[at]?.name;
        message.tool_call_id = results[at]?.tool_call_id;
      }
      for (const [at, message] of sent.filter(({ role }) => role === "assistant").entries()) {
        message.thinking = replies[at]?.additional_kwargs.thinking;
      }
      // It also sends each picture as a message of its own, apart from the question.
      const images = sent.flatMap((message) => message.images ?? []);
      if (images.length) body.messages = [{ ...sent.at(-1), images }];
      // Otherwise a prompt that is too long silently loses its start.
      return { ...body, truncate: false };
    });
    const chat = new ChatOllama({
      model: target.model,
      baseUrl: target.url,
      headers: authorization(target),
      numCtx: contextTokens,
      // Thought would take minutes on a CPU, and the room that is kept for the reply.
      think: false,
      fetch: fetcher,
    });
    const spelledOut = tools.map((tool) => ({
      ...tool,
      parameters: spellOutLimits(tool.parameters),
    }));
    return chat.stream(withSystem(system, messages), { tools: functionTools(spelledOut) });
  },

  /** Some models, such as gpt-oss, think regardless, and expect it back with their calls' results. */
  keep({ chunks, calls }) {
    const thinking = chunks.map((chunk) => chunk.additional_kwargs.reasoning_content).join("");
    return calls.length && thinking ? { thinking } : {};
  },
};
