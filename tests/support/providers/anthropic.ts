import { createHash } from "node:crypto";
import { argumentText, pieces, serverSentEvent, toolFault } from "../model-script.ts";

const refusal = (status, type, message) => ({
  status,
  body: { type: "error", error: { type, message } },
});
const blocksOf = ({ content }) =>
  typeof content === "string" ? [{ type: "text", text: content }] : content;
const idsOf = (message, type) =>
  blocksOf(message ?? { content: [] })
    .filter((block) => block.type === type)
    .map((block) => block.id ?? block.tool_use_id);

/** A thinking block's signature binds the system prompt, the tools and the messages before it. */
export function signatureFor({ system, tools, messages }, upTo = messages.length) {
  const bound = JSON.stringify([system, tools, messages.slice(0, upTo)], (key, value) =>
    key === "cache_control" ? undefined : value,
  );
  return createHash("sha256").update(bound).digest("base64");
}

/** Anthropic's Messages API, with a model that thinks before every reply. */
export const messages = (key) => ({
  path: /^\/v1\/messages$/,
  encode: serverSentEvent,

  refuse(body, { headers }) {
    const given = headers.get("x-api-key") ?? headers.get("authorization")?.replace("Bearer ", "");
    if (given !== key) return refusal(401, "authentication_error", "invalid x-api-key");
    const fault =
      requestFault(body, headers) ||
      body.messages.map((_, at) => messageFault(body, at)).find(Boolean);
    return fault && refusal(400, "invalid_request_error", fault);
  },

  frames({ chunks, thinking = "Let me see.", calls, finish }, body) {
    const thought = [
      { type: "thinking", thinking: "", signature: "" },
      ...pieces(thinking).map((piece) => ({ type: "thinking_delta", thinking: piece })),
      { type: "signature_delta", signature: signatureFor(body) },
    ];
    const words = chunks.filter((chunk) => typeof chunk === "string");
    const said = [
      { type: "text", text: "" },
      ...words.map((text) => ({ type: "text_delta", text })),
    ];
    const called = calls.map((call, at) => [
      { type: "tool_use", id: `toolu_0${at}`, name: call.name, input: {} },
      ...pieces(argumentText(call).replace(/^\{\}$/, "")).map((partial_json) => ({
        type: "input_json_delta",
        partial_json,
      })),
    ]);
    const usage = { input_tokens: 40, cache_read_input_tokens: 60, output_tokens: 1 };
    const message = {
      id: "msg_1",
      type: "message",
      role: "assistant",
      model: body.model,
      content: [],
      usage,
    };
    const stop_reason = finish ?? (calls.length ? "tool_use" : "end_turn");
    return {
      opening: [
        { type: "message_start", message },
        ...[thought, ...(words.length ? [said] : []), ...called].flatMap(
          ([content_block, ...deltas], index) => [
            { type: "content_block_start", index, content_block },
            ...deltas.map((delta) => ({ type: "content_block_delta", index, delta })),
            { type: "content_block_stop", index },
          ],
        ),
        ...chunks.filter((chunk) => typeof chunk !== "string"),
      ],
      closing: [
        { type: "message_delta", delta: { stop_reason }, usage: { output_tokens: 20 } },
        { type: "message_stop" },
      ],
    };
  },
});

function requestFault(body, headers) {
  if (!body.max_tokens) return "max_tokens: Field required";
  if ("temperature" in body) return "`temperature` is deprecated for this model.";
  if (
    body.thinking?.block_binding &&
    !headers.get("anthropic-beta")?.includes("thinking-binding-controls")
  ) {
    return "thinking.block_binding: Extra inputs are not permitted";
  }
  if (JSON.stringify(body).split('"cache_control"').length > 5)
    return "A maximum of 4 blocks with cache_control may be provided.";
  if (body.messages.at(-1).role !== "user") return "This model does not support prefill.";
  return body.tools?.map(({ name, input_schema }) => toolFault(name, input_schema)).find(Boolean);
}

function messageFault(body, at) {
  const [message, next] = body.messages.slice(at);
  const blocks = blocksOf(message);
  if (!blocks.length || blocks.some(({ type, text }) => type === "text" && !text.trim())) {
    return `messages.${at}: text content blocks must be non-empty`;
  }
  if (blocks.some((block) => "index" in block))
    return `messages.${at}: Extra inputs are not permitted`;
  const calls = idsOf(message, "tool_use");
  if (calls.some((id) => !/^[\w-]+$/.test(id))) return `messages.${at}: tool_use.id is not valid`;
  const opening = next && { content: blocksOf(next).slice(0, calls.length) };
  if (`${calls.sort()}` !== `${idsOf(opening, "tool_result").sort()}`) {
    return `messages.${at}: tool_use ids were found without tool_result blocks immediately after`;
  }
  const isStale = blocks.some(
    ({ type, signature }) => type === "thinking" && signature !== signatureFor(body, at),
  );
  const drops = body.thinking?.block_binding?.prefix_mismatch_behavior === "drop_block";
  return isStale && !drops && `messages.${at}: Invalid signature in thinking block`;
}
