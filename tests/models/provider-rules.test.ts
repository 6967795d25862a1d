import { AIMessage, HumanMessage, ToolMessage } from "@langchain/core/messages";
import { expect, test } from "vitest";
import { signatureFor } from "../support/providers/anthropic.ts";
import { THOUGHT_SIGNATURE } from "../support/providers/gemini.ts";
import { REASONING_DETAILS } from "../support/providers/openrouter.ts";
import { ask, connect, GEOCODE, geocode, modelsWith, note, resultsFor } from "./asking.ts";

const EARLIER = [new HumanMessage("Hello"), new AIMessage("Hello to you.")];

/** As it comes back from a checkpoint. */
function stored({ content, tool_calls, additional_kwargs }) {
  const fields = JSON.parse(JSON.stringify({ content, tool_calls, additional_kwargs }));
  expect(fields.additional_kwargs).toStrictEqual(additional_kwargs);
  return new AIMessage(fields);
}

/** A turn of three model calls, each with a new note. Returns the three requests. */
async function threeSteps(api, lastTools = [GEOCODE]) {
  const { fake, model } = await connect(api);
  fake.script(
    { calls: [geocode("Porto"), geocode("Ghent")] },
    { text: "One more.", calls: [geocode("Graz")] },
    "Done.",
  );
  const messages = [...EARLIER, new HumanMessage("Three towns?")];
  for (const step of [1, 2, 3]) {
    const tools = step === 3 ? lastTools : [GEOCODE];
    const { message, problem } = await ask(model, {
      tools,
      messages: [...messages, note(`note ${step}`)],
      advice: `advice ${step}`,
    });
    expect(problem).toBeNull();
    expect(message.text).toBe(["", "One more.", "Done."][step - 1]);
    messages.push(stored(message), ...resultsFor(message));
  }
  expect(fake.faults).toEqual([]);
  return fake.requests;
}

test("OpenAI gets its encrypted reasoning back, stores nothing, and caches by thread", async () => {
  const [, , last] = await threeSteps("openai");
  expect(last).toMatchObject({ store: false, prompt_cache_key: "thread-1" });
  const reasoning = last.input.filter(({ type }) => type === "reasoning");
  expect(reasoning.map((item) => item.encrypted_content)).toEqual(["sealed", "sealed"]);
});

test("Anthropic's signatures stay valid through a turn, though the note changes", async () => {
  const [, , last] = await threeSteps("anthropic");
  for (const at of [3, 5]) {
    expect(last.messages[at].content[0]).toEqual({
      type: "thinking",
      thinking: "Let me see.",
      signature: signatureFor(last, at),
    });
  }
  const cache_control = { type: "ephemeral" };
  expect(last).toMatchObject({ cache_control, system: [{ cache_control }] });
  expect(last.messages[1].content).toMatchObject([{ cache_control }]);
});

test("Anthropic still answers when a tool is loaded in the middle of a turn", async () => {
  const requests = await threeSteps("anthropic", [GEOCODE, { ...GEOCODE, name: "route" }]);
  expect(requests[2].tools).toHaveLength(2);
});

test("Claude is advised in the user's words after the results, which keep the note", async () => {
  const [, , { messages }] = await threeSteps("anthropic");
  expect(messages.at(-1).content).toMatchObject([
    { type: "tool_result", content: "Found Graz.\n\n<context>\nnote 3\n</context>" },
    { type: "text", text: "advice 3" },
  ]);
  const [, , routed] = await threeSteps("openrouter");
  expect(routed.messages.at(-1)).toMatchObject({ role: "user", content: "advice 3" });
  const [, , other] = await threeSteps("mistralai");
  expect(other.messages.at(-1).content).toContain("<context>\nnote 3\nadvice 3\n</context>");
});

test("Anthropic's cached tokens are reported", async () => {
  const { fake, model } = await connect("anthropic");
  fake.script("Yes.");
  expect((await ask(model)).usage).toMatchObject({ provider: "anthropic", cachedInputTokens: 60 });
});

test("Gemini gets each signature back on its own call, and parallel results in one turn", async () => {
  const [, , { contents }] = await threeSteps("google_genai");
  expect(contents.map(({ role }) => role).join(" ")).toBe("user model user model user model user");
  expect(contents[3].parts[0].thoughtSignature).toBe(THOUGHT_SIGNATURE);
  expect(contents[5].parts[1].thoughtSignature).toBe(THOUGHT_SIGNATURE);
  expect(contents[4].parts.map((part) => part.functionResponse.name)).toEqual([
    "geocode",
    "geocode",
  ]);
});

test("Gemini gets its own ids back, on each call and its result", async () => {
  const [, , { contents }] = await threeSteps("google_genai");
  expect(contents[3].parts.map((part) => part.functionCall.id)).toEqual(["fc-3-0", "fc-3-1"]);
  expect(contents[4].parts.map((part) => part.functionResponse.id)).toEqual(["fc-3-0", "fc-3-1"]);
});

test("DeepSeek gets its reasoning back, and Gemini's compatible endpoint its signature", async () => {
  const thought = (await threeSteps("deepseek")).at(-1).messages.at(-2);
  expect(thought.reasoning_content).toBe("Let me see.");
  const { messages } = (await threeSteps("gemini_compatible")).at(-1);
  expect(messages.at(-2).tool_calls).toMatchObject([
    { id: "call_0", extra_content: { google: { thought_signature: THOUGHT_SIGNATURE } } },
  ]);
  expect(messages.at(-1).tool_call_id).toBe("call_0");
});

test.each([
  ["deepseek", "compatible"],
  ["deepseek", "gemini_compatible"],
  ["gemini_compatible", "deepseek"],
  ["openrouter", "openrouter"],
  ["google_genai", "google_genai"],
  ["anthropic", "anthropic"],
  ["openai", "openai"],
])("a turn begun at %s goes on at another server (%s), without its fields", async (from, to) => {
  const [first, second] = [await connect(from), await connect(to)];
  first.fake.script({ calls: [geocode("Porto")] });
  second.fake.script("Done.");
  const { message } = await ask(first.model);
  const messages = [new HumanMessage("Porto?"), stored(message), ...resultsFor(message)];
  expect((await ask(second.model, { messages })).text).toBe("Done.");
  expect(JSON.stringify(second.fake.requests)).not.toMatch(/Let me see|c2lnbmVk|sealed|fc-/);
});

test("Ollama's models are told not to think, and one that does gets its thinking back", async () => {
  const { fake } = await connect("ollama");
  fake.models["gpt-oss:20b"] = ["tools", "thinking"];
  const model = await modelsWith(fake.env).chat({ model: "ollama:gpt-oss:20b" });
  fake.script({ calls: [geocode("Porto")] }, "Done.");
  const { message } = await ask(model);
  const messages = [new HumanMessage("Porto?"), stored(message), ...resultsFor(message)];
  expect((await ask(model, { messages })).text).toBe("Done.");
  expect(fake.requests[1].think).toBe(false);
  expect(fake.requests[1].messages.at(-2).thinking).toBe("Let me see.");
});

test("OpenRouter gets its reasoning details back, and stays with one upstream", async () => {
  const [, , last] = await threeSteps("openrouter");
  const replies = last.messages.filter(({ role }) => role === "assistant");
  expect(replies.map((reply) => reply.reasoning_details)).toEqual([
    undefined,
    REASONING_DETAILS,
    REASONING_DETAILS,
  ]);
  expect(last).toMatchObject({ session_id: "thread-1", cache_control: { type: "ephemeral" } });
});

test("Mistral gets an assistant turn between a tool result and the next question", async () => {
  const { fake, model } = await connect("mistralai");
  fake.script("Yes.");
  const messages = [
    new HumanMessage("Porto?"),
    new AIMessage({ content: "", tool_calls: [{ id: "abcdefghi", name: "geocode", args: {} }] }),
    new ToolMessage({ tool_call_id: "abcdefghi", content: "Stopped." }),
    new HumanMessage("Ghent, then?"),
    note("handles"),
  ];
  await ask(model, { messages });
  const [sent] = fake.requests;
  expect(sent.messages.map(({ role }) => role).join(" ")).toBe(
    "system user assistant tool assistant user",
  );
  expect(sent.prompt_cache_key).toBe("thread-1");
  expect(sent).not.toHaveProperty("temperature");
});

test("only the last message carries the note, so the start of the prompt can be cached", async () => {
  const [, second, third] = await threeSteps("compatible");
  const stable = second.messages.slice(0, -1);
  expect(third.messages.slice(0, stable.length)).toEqual(stable);
  expect(JSON.stringify(third).match(/note \d/g)).toEqual(["note 3"]);
});

test("Ollama is told its context and which tool each result is from", async () => {
  const [, , last] = await threeSteps("ollama");
  expect(last).toMatchObject({ truncate: false, options: { num_ctx: 16_384 } });
  expect(last.messages.at(-1)).toMatchObject({
    tool_name: "geocode",
    tool_call_id: last.messages.at(-2).tool_calls[0].id,
  });
});

test("Ollama refuses a long prompt rather than dropping its start", async () => {
  const { model } = await connect("ollama", { MODEL_CONTEXT_TOKENS: "4096" });
  const { problem } = await ask(model, { messages: [new HumanMessage("word ".repeat(12_000))] });
  expect(problem.kind).toBe("context_overflow");
});

test("a model may be given longer than Node's own five minutes", async () => {
  const { fake, model } = await connect("ollama", { MODEL_TIMEOUT_SECONDS: "3000000" });
  fake.script("Yes.");
  expect((await ask(model)).text).toBe("Yes.");
});

test("an Ollama model is given no more context than it was trained for", async () => {
  const { model } = await connect("ollama", { MODEL_CONTEXT_TOKENS: "100000" });
  expect(model.contextTokens).toBe(32_768);
});

test("Ollama reads defaults and ranges in the description", async () => {
  const { fake, model } = await connect("ollama");
  fake.script("Yes.");
  const limit = {
    type: "integer",
    description: "Rows.",
    default: 10,
    minimum: 1,
    maximum: Number.MAX_SAFE_INTEGER,
  };
  await ask(model, {
    tools: [{ ...GEOCODE, parameters: { type: "object", properties: { limit } } }],
  });
  const { description } = fake.requests[0].tools[0].function.parameters.properties.limit;
  expect(description).toBe("Rows. (default 10, minimum 1)");
});
