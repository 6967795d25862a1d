import { argumentText, serverSentEvent, toolFault } from "../model-script.ts";

export const THOUGHT_SIGNATURE = "c2lnbmVk";
const ACCEPTED = [THOUGHT_SIGNATURE, "skip_thought_signature_validator"];

const refusal = (message) => ({
  status: 400,
  body: { error: { code: 400, message, status: "INVALID_ARGUMENT" } },
});
const partsWith = (turn, field) => turn?.parts.filter((part) => field in part) ?? [];

/**
 * Gemini's streamGenerateContent, with a model that signs the first call of every reply. As the real
 * one does, it answers with nothing when a call or a result lacks the id that it gave.
 */
export const generateContent = (key) => ({
  path: /^\/v1beta\/models\/[^/]+:streamGenerateContent$/,
  encode: serverSentEvent,

  refuse({ contents, tools = [] }, { headers }) {
    if (headers.get("x-goog-api-key") !== key)
      return refusal("API key not valid. Please pass a valid API key.");
    const fault = [
      ...tools
        .flatMap((tool) => tool.functionDeclarations)
        .map(({ name, parameters, parametersJsonSchema }) =>
          parameters
            ? "Unknown name in 'parameters', an OpenAPI subset."
            : toolFault(name, parametersJsonSchema),
        ),
      ...contents.map(turnFault),
    ].find(Boolean);
    return fault && refusal(fault);
  },

  frames(reply, { contents }) {
    const { chunks, thinking, calls, finish } = contents.every(hasIds)
      ? reply
      : { chunks: [], calls: [] };
    const usageMetadata = { promptTokenCount: 100, totalTokenCount: 100 };
    const frame = (parts) => ({
      candidates: [{ content: { role: "model", parts }, index: 0 }],
      usageMetadata,
    });
    const called = calls.map((call, at) => ({
      functionCall: {
        id: `fc-${contents.length}-${at}`,
        name: call.name,
        args: JSON.parse(argumentText(call)),
      },
      ...(at === 0 && { thoughtSignature: THOUGHT_SIGNATURE }),
    }));
    const ending = finish
      ? { finishReason: finish }
      : { content: { role: "model", parts: [{ text: "" }] }, finishReason: "STOP" };
    return {
      opening: [
        ...(thinking ? [frame([{ text: thinking, thought: true }])] : []),
        ...chunks.map((chunk) => (typeof chunk === "string" ? frame([{ text: chunk }]) : chunk)),
        ...called.map((part) => frame([part])),
      ],
      closing: [
        {
          candidates: [{ ...ending, index: 0 }],
          usageMetadata: {
            promptTokenCount: 100,
            candidatesTokenCount: 12,
            thoughtsTokenCount: 8,
            totalTokenCount: 120,
          },
        },
      ],
    };
  },
});

function hasIds(turn, at, all) {
  const calls = partsWith(turn, "functionCall");
  const results = partsWith(all[at + 1], "functionResponse");
  const isOwn = calls[0]?.thoughtSignature === THOUGHT_SIGNATURE;
  return calls.every(
    ({ functionCall: { id } }, n) =>
      id && id === results[n].functionResponse.id && (!isOwn || id.startsWith("fc-")),
  );
}

function turnFault(turn, at, all) {
  if (!turn.parts.length) return "contents.parts must not be empty.";
  const calls = partsWith(turn, "functionCall");
  if (calls.length !== partsWith(all[at + 1], "functionResponse").length) {
    return "Please ensure that the number of function response parts is equal to the number of function call parts of the function call turn.";
  }
  if (calls.length && all[at - 1]?.role !== "user")
    return "Please ensure that function call turn comes immediately after a user turn.";
  const question = all.findLastIndex(
    (each) => each.role === "user" && partsWith(each, "text").length,
  );
  const isUnsigned = calls.length > 0 && !ACCEPTED.includes(calls[0].thoughtSignature);
  return at > question && isUnsigned && "Function call is missing a thought_signature.";
}
