// Services that speak chat completions, each with a field of its own that it wants back.
import { chatCompletions, completionsFault } from "../scripted-model.ts";
import { THOUGHT_SIGNATURE } from "./gemini.ts";

const refusal = (message) => message && { status: 400, body: { error: { message } } };
const withCalls = (messages) => messages.filter((message) => message.tool_calls);

/** DeepSeek, which thinks before every reply, and wants that back with every call in the thread. */
export const deepSeekChat = {
  ...chatCompletions,

  refuse: (body) =>
    refusal(
      withCalls(body.messages).some(({ reasoning_content }) => reasoning_content === undefined)
        ? "The `reasoning_content` in the thinking mode must be passed back to the API."
        : completionsFault(body),
    ),

  frames: (reply, body) => chatCompletions.frames({ thinking: "Let me see.", ...reply }, body),
};

/** Gemini's compatible endpoint, which signs the first call of a reply, and checks this turn's. */
export const geminiChat = {
  ...chatCompletions,

  refuse(body) {
    const turn = body.messages.slice(body.messages.findLastIndex(({ role }) => role === "user"));
    const isSigned = ({ tool_calls: [first] }) =>
      [THOUGHT_SIGNATURE, "skip_thought_signature_validator"].includes(
        first.extra_content?.google.thought_signature,
      );
    return refusal(
      withCalls(turn).every(isSigned)
        ? completionsFault(body)
        : "Function call is missing a thought_signature in functionCall parts.",
    );
  },

  frames(reply, body) {
    const frames = chatCompletions.frames(reply, body);
    const [first] = frames.opening.flatMap((frame) => frame.choices?.[0].delta.tool_calls ?? []);
    if (first) first.extra_content = { google: { thought_signature: THOUGHT_SIGNATURE } };
    return frames;
  },
};
