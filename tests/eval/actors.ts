// The optional parts that a model plays, beside the agent's.
import { HumanMessage } from "@langchain/core/messages";
import { z } from "zod";
import { parseJson } from "../../src/base/json.ts";
import { loadConfig } from "../../src/config/index.ts";
import { createModels } from "../../src/models/index.ts";

const USER =
  "You play an analyst talking to a map assistant. Given the conversation and what you want next, write only your next message. Keep every name, number and date of what you want.";
const JUDGE =
  'You grade a map assistant. Reply with only JSON: {"completeness": from 0 to 1, how fully the user got what they asked for, "relevant": [for each turn, true if the reply addresses its question]}';

const verdictSchema = z.object({
  completeness: z.number().min(0).max(1),
  relevant: z.array(z.boolean()),
});

const transcript = (turns) =>
  turns.map(({ said, answer }) => `User: ${said}\nAssistant: ${answer}`).join("\n\n");

async function complete(settings, system, text) {
  const model = await createModels(loadConfig(settings)).chat();
  const messages = [new HumanMessage(text)];
  const signal = new AbortController().signal;
  for await (const event of model.stream({ system, messages, tools: [], cacheKey: "eval", signal }))
    if (event.type === "done") return event.message.text.trim();
}

export const createUser = (settings) => ({
  followUp: async (turns, wish) =>
    (await complete(settings, USER, `${transcript(turns)}\n\nWhat you want next: ${wish}`)) || wish,
});

/** A verdict that cannot be read is left out, and the trace is scored as if unjudged. */
export const createJudge = (settings) => async (turns) => {
  const reply = await complete(settings, JUDGE, transcript(turns));
  return verdictSchema.safeParse(parseJson(reply.match(/\{.*\}/s)?.[0] ?? "")).data;
};
