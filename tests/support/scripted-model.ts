import { argumentText, pieces, serverSentEvent, startScript, toolFault } from "./model-script.ts";

/** A chat-completions server; `env` points an app at it. Replies are described in model-script.ts. */
export async function startScriptedModel(dialect = chatCompletions, name = "scripted") {
  const model = await startScript(dialect);
  const env = {
    PROVIDER_MODEL: `openai:${name}`,
    PROVIDER_BASE_URL: `${model.url}/v1`,
    // Keeps an Ollama that happens to run on this machine out of the test.
    OLLAMA_BASE_URL: model.url,
  };
  return Object.assign(model, { env });
}

export const chatCompletions = {
  path: /\/chat\/completions$/,
  encode: serverSentEvent,

  refuse(body) {
    const message = completionsFault(body);
    return message && { status: 400, body: { error: { message, type: "invalid_request_error" } } };
  },

  frames({ chunks, thinking, calls, finish }, { model }) {
    const envelope = { id: "chatcmpl-1", object: "chat.completion.chunk", created: 1, model };
    const frame = (delta, finish_reason = null) => ({
      ...envelope,
      choices: [{ index: 0, delta, finish_reason }],
    });
    const call = (index, fields) => frame({ tool_calls: [{ index, ...fields }] });
    const parts = calls.map((each) => pieces(argumentText(each)));
    const rounds = Math.max(0, ...parts.map((each) => each.length));
    return {
      opening: [
        frame({ role: "assistant", content: "" }),
        ...pieces(thinking ?? "").map((reasoning_content) => frame({ reasoning_content })),
        ...chunks.map((chunk) => (typeof chunk === "string" ? frame({ content: chunk }) : chunk)),
        ...calls.map(({ name, id }, index) =>
          call(index, {
            id: id ?? `call_${index}`,
            type: "function",
            function: { name, arguments: "" },
          }),
        ),
        ...Array.from({ length: rounds }, (_, round) =>
          parts.flatMap((each, index) =>
            round < each.length ? [call(index, { function: { arguments: each[round] } })] : [],
          ),
        ).flat(),
      ],
      closing: [
        frame({}, finish ?? (calls.length ? "tool_calls" : "stop")),
        {
          ...envelope,
          choices: [],
          usage: { prompt_tokens: 100, completion_tokens: 20, total_tokens: 120 },
        },
        "[DONE]",
      ],
    };
  },
};

export function completionsFault({ messages, tools }) {
  if (tools?.length === 0) return "Invalid 'tools': empty array.";
  const badTool = tools?.map((tool) => toolFault(tool.function.name, tool.function.parameters));
  if (badTool?.some(Boolean)) return badTool.find(Boolean);

  const waiting = new Set();
  const unanswered = () =>
    `An assistant message with 'tool_calls' must be followed by tool messages responding to each 'tool_call_id'. Not answered: ${[...waiting]}`;
  for (const message of messages) {
    if (typeof message.content === "string" && !message.content.isWellFormed()) {
      return "The request body is not valid JSON: lone surrogate.";
    }
    if (message.role === "tool") {
      if (waiting.delete(message.tool_call_id)) continue;
      return "Messages with role 'tool' must be a response to a preceding message with 'tool_calls'.";
    }
    if (waiting.size) return unanswered();
    if (message.tool_calls?.length === 0) return "Invalid 'tool_calls': empty array.";
    for (const { id, function: called } of message.tool_calls ?? []) {
      if (!id || id.length > 40 || waiting.has(id)) return `Invalid tool call id '${id}'.`;
      if (!/^[\w-]{1,64}$/.test(called.name)) return `Invalid function name '${called.name}'.`;
      waiting.add(id);
    }
  }
  return waiting.size ? unanswered() : undefined;
}
