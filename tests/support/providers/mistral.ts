import { argumentText, serverSentEvent } from "../model-script.ts";
import { completionsFault } from "../scripted-model.ts";

const FIELDS =
  "model messages stream tools tool_choice temperature top_p max_tokens safe_prompt prompt_cache_key".split(
    " ",
  );
const refusal = (status, type, message) => ({ status, body: { object: "error", message, type } });

/** Mistral's chat completions: calls come whole, with the last chunk. */
export const mistralChat = (key) => ({
  path: /^\/v1\/chat\/completions$/,
  encode: serverSentEvent,

  refuse(body, { headers }) {
    if (headers.get("authorization") !== `Bearer ${key}`)
      return { status: 401, body: { detail: "Unauthorized" } };
    const extra = Object.keys(body).find((field) => !FIELDS.includes(field));
    if (extra) return refusal(422, "extra_forbidden", `Extra inputs are not permitted: ${extra}`);
    const fault = completionsFault(body) || body.messages.map(orderFault).find(Boolean);
    return fault && refusal(400, "invalid_request_message_order", fault);
  },

  frames({ chunks, calls, finish }, { model }) {
    const frame = (delta, finish_reason = null) => ({
      id: "1",
      model,
      choices: [{ index: 0, delta, finish_reason }],
    });
    const tool_calls = calls.map((call, index) => ({
      id: `D681PevK${index}`,
      index,
      function: { name: call.name, arguments: argumentText(call) },
    }));
    const last = calls.length
      ? frame({ content: "", tool_calls }, "tool_calls")
      : frame({ content: "" }, finish ?? "stop");
    return {
      opening: [
        frame({ role: "assistant", content: "" }),
        ...chunks.map((chunk) => (typeof chunk === "string" ? frame({ content: chunk }) : chunk)),
      ],
      closing: [
        { ...last, usage: { prompt_tokens: 100, completion_tokens: 20, total_tokens: 120 } },
        "[DONE]",
      ],
    };
  },
});

function orderFault({ role, content, tool_calls }, at, all) {
  const badId = tool_calls?.find(({ id }) => !/^[a-zA-Z0-9]{9}$/.test(id))?.id;
  if (badId) return `Tool call id was ${badId} but must be a-z, A-Z, 0-9, with a length of 9.`;
  if (role === "user" && all[at - 1]?.role === "tool")
    return "Unexpected role 'user' after role 'tool'";
  if (role !== "assistant") return undefined;
  if (at === all.length - 1) return "Expected last role User or Tool but got assistant";
  return !content && !tool_calls && "Assistant message must have either content or tool_calls.";
}
