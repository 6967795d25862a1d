import { argumentText, pieces, serverSentEvent, toolFault } from "../model-script.ts";

const refusal = (status, message, code = null) => ({
  status,
  body: { error: { message, type: "invalid_request_error", param: null, code } },
});

/** OpenAI's Responses API, with a model that reasons before every reply. */
export const responses = (key) => ({
  path: /^\/v1\/responses$/,
  encode: serverSentEvent,

  refuse(body, { headers }) {
    const given = headers.get("authorization")?.replace("Bearer ", "");
    if (given !== key)
      return refusal(401, `Incorrect API key provided: ${given}.`, "invalid_api_key");
    const fault = faultOf(body);
    return fault && refusal(400, fault);
  },

  frames({ chunks, calls, finish }, { model, include = [] }) {
    const text = chunks.filter((chunk) => typeof chunk === "string").join("");
    const sealed = include.includes("reasoning.encrypted_content") && {
      encrypted_content: "sealed",
    };
    const content = [{ type: "output_text", text, annotations: [] }];
    const said = text ? [{ type: "message", id: "msg_1", role: "assistant", content }] : [];
    const called = calls.map((call, at) => ({
      type: "function_call",
      id: `fc_${at}`,
      call_id: `call_${at}`,
      name: call.name,
      arguments: argumentText(call),
    }));
    const output = [{ type: "reasoning", id: "rs_1", summary: [], ...sealed }, ...said, ...called];
    const response = { id: "resp_1", object: "response", model, status: "in_progress", output: [] };
    const usage = { input_tokens: 100, output_tokens: 20, total_tokens: 120 };
    const ending = finish
      ? { status: "incomplete", incomplete_details: { reason: finish } }
      : { status: "completed", incomplete_details: null };
    const textDelta = (delta) => ({
      type: "response.output_text.delta",
      output_index: 1,
      content_index: 0,
      delta,
    });
    return {
      opening: [
        { type: "response.created", response },
        { type: "response.output_item.added", output_index: 0, item: output[0] },
        ...chunks.map((chunk) => (typeof chunk === "string" ? textDelta(chunk) : chunk)),
        ...called.flatMap((item) => {
          const output_index = output.indexOf(item);
          return [
            { type: "response.output_item.added", output_index, item: { ...item, arguments: "" } },
            ...pieces(item.arguments).map((delta) => ({
              type: "response.function_call_arguments.delta",
              output_index,
              delta,
            })),
          ];
        }),
      ],
      closing: [
        { type: `response.${ending.status}`, response: { ...response, ...ending, output, usage } },
      ],
    };
  },
});

function faultOf({ input, tools = [], temperature, store }) {
  if (temperature !== undefined) return "Unsupported parameter: 'temperature'.";
  const idsOf = (kind) => input.filter(({ type }) => type === kind).map(({ call_id }) => call_id);
  const hasReasoningBefore = (at) =>
    input
      .slice(0, at)
      .findLast(({ type, role }) => type !== "function_call" && role !== "assistant")?.type ===
    "reasoning";
  return [
    ...tools.map(({ name, parameters, strict }) =>
      strict !== false && parameters.additionalProperties !== false
        ? `Invalid schema for function '${name}': 'additionalProperties' must be false.`
        : toolFault(name, parameters),
    ),
    `${idsOf("function_call").sort()}` !== `${idsOf("function_call_output").sort()}` &&
      "No tool output found for function call.",
    ...input.map(({ type, id, encrypted_content, ...rest }, at) => {
      if ("parsed_arguments" in rest) return `Unknown parameter: 'input[${at}].parsed_arguments'.`;
      if (type === "reasoning" && store === false && !encrypted_content) {
        return `Item with id '${id}' not found. Items are not persisted when 'store' is false.`;
      }
      return (
        type === "function_call" &&
        id &&
        !hasReasoningBefore(at) &&
        `Item '${id}' was provided without its required 'reasoning' item.`
      );
    }),
  ].find(Boolean);
}
