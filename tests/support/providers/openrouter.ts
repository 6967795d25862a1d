import { isDeepStrictEqual } from "node:util";
import { chatCompletions, completionsFault } from "../scripted-model.ts";

const BLOCK = { type: "reasoning.text", format: "anthropic-claude-v1", index: 0 };
export const REASONING_DETAILS = [{ ...BLOCK, text: "Let me see.", signature: "c2lnbmVk" }];

const refusal = (code, message) => ({ status: code, body: { error: { code, message } } });

/** The model's longest reply, and the longest that the account can pay for. */
const [LONGEST, AFFORDABLE] = [65_536, 20_000];

export const cannotAfford = (wanted, affordable) =>
  refusal(
    402,
    `This request requires more credits, or fewer max_tokens. You requested up to ${wanted} tokens, but can only afford ${affordable}.`,
  );

/** OpenRouter, in front of a model that signs its reasoning. */
export const openRouterChat = (key) => ({
  ...chatCompletions,

  refuse(body, { headers }) {
    if (headers.get("authorization") !== `Bearer ${key}`) return refusal(401, "User not found.");
    const { max_tokens = LONGEST } = body;
    if (max_tokens > AFFORDABLE) return cannotAfford(max_tokens, AFFORDABLE);
    const isChanged = body.messages.some(
      ({ reasoning_details }) =>
        reasoning_details && !isDeepStrictEqual(reasoning_details, REASONING_DETAILS),
    );
    const fault = isChanged ? "Invalid signature in thinking block" : completionsFault(body);
    return fault && refusal(400, fault);
  },

  frames(reply, body) {
    const reasoning = [{ text: "Let me " }, { text: "see." }, { signature: "c2lnbmVk" }].map(
      (piece) => ({
        choices: [
          { index: 0, delta: { content: "", reasoning_details: [{ ...BLOCK, ...piece }] } },
        ],
      }),
    );
    return chatCompletions.frames({ ...reply, chunks: [...reasoning, ...reply.chunks] }, body);
  },
});
