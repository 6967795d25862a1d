import { AIMessage, HumanMessage, ToolMessage } from "@langchain/core/messages";
import { afterAll, beforeAll, beforeEach, describe, expect, test } from "vitest";
import { APIS, HOSTED_APIS, KEY, startFakeProvider } from "../support/providers/index.ts";
import {
  ask,
  deadAddress,
  GEOCODE,
  geocode,
  modelsWith,
  note,
  resultsFor,
  streamOf,
} from "./asking.ts";

const OVERFLOWS = {
  compatible: {
    error: {
      code: 400,
      message: "request (9000 tokens) exceeds the available context size",
      type: "exceed_context_size_error",
    },
  },
  ollama: { error: "the input length exceeds the context length" },
  openai: {
    error: {
      message: "Your input exceeds the context window of this model.",
      code: "context_length_exceeded",
    },
  },
  anthropic: {
    type: "error",
    error: { type: "invalid_request_error", message: "prompt is too long: 210000 tokens" },
  },
  mistralai: {
    object: "error",
    message: "Prompt too large for model with 131072 maximum context length",
  },
  google_genai: {
    error: { code: 400, message: "The input token count (2000000) exceeds the maximum" },
  },
  openrouter: {
    error: { code: 400, message: "This endpoint's maximum context length is 200000 tokens." },
  },
};
const OUT_OF_ROOM = {
  openai: "max_output_tokens",
  anthropic: "max_tokens",
  google_genai: "MAX_TOKENS",
};

describe.each(APIS)("%s", (api) => {
  let fake = null;
  let model = null;
  beforeAll(async () => {
    fake = await startFakeProvider(api);
    model = await modelsWith(fake.env).chat();
  });
  beforeEach(() => fake.reset());
  afterAll(() => fake.close());

  test("streams an answer without its thinking, and counts tokens", async () => {
    fake.script({ thinking: "Hm, Portugal.", text: "Porto is on the Douro. 🌉" });
    const { text, message, usage, events, problem } = await ask(model);
    expect(problem).toBeNull();
    expect(text).toBe("Porto is on the Douro. 🌉");
    expect(events.length).toBeGreaterThan(3);
    expect(message.content).toBe(text);
    expect(usage).toMatchObject({ inputTokens: 100, outputTokens: 20, totalTokens: 120 });
  });

  test("keeps parallel calls apart, under ids of ours, and accepts them back", async () => {
    fake.script({ text: "Looking.", calls: [geocode("Porto"), geocode("Ghent")] }, "Done.");
    const question = new HumanMessage("Porto and Ghent?");
    const first = await ask(model, { messages: [question, note("first note")] });
    expect(first.calls.map(({ json }) => JSON.parse(json).place)).toEqual(["Porto", "Ghent"]);
    expect(first.message.tool_calls.map(({ id, args }) => [id, args.place])).toEqual([
      [first.calls[0].id, "Porto"],
      [first.calls[1].id, "Ghent"],
    ]);
    expect(first.calls.map(({ id }) => id).join(" ")).toMatch(
      /^([A-Za-z\d]{9}) (?!\1)[A-Za-z\d]{9}$/,
    );

    const messages = [question, first.message, ...resultsFor(first.message), note("second note")];
    const before = JSON.stringify(messages);
    expect((await ask(model, { messages })).text).toBe("Done.");
    expect(JSON.stringify(fake.requests[1])).toContain(
      "Found Ghent.\\n\\n<context>\\nsecond note\\n</context>",
    );
    expect(JSON.stringify(messages)).toBe(before);
  });

  test("gives a call with no arguments an empty object", async () => {
    fake.script({ calls: [{ name: "geocode" }] });
    const { calls, message } = await ask(model);
    expect(calls[0].json).toBe("{}");
    expect(message.invalid_tool_calls).toEqual([]);
  });

  test("accepts a history of stopped turns, foreign ids and broken characters", async () => {
    const called = (id, name) => [
      new AIMessage({ content: "", tool_calls: [{ id, name, args: { place: "\ud83d" } }] }),
      new ToolMessage({ tool_call_id: id, content: "" }),
    ];
    fake.script("Fine.");
    const messages = [
      new AIMessage("An answer whose question was trimmed."),
      new HumanMessage("A question that failed \ud83d"),
      new AIMessage(" "),
      new HumanMessage("Again"),
      ...called("tool-7_a", "geocode"),
      new HumanMessage("After a stop"),
      new AIMessage("Let me look."),
      ...called("functions.get place:0".repeat(3), "get place"),
      note("handles"),
    ];
    expect(await ask(model, { messages })).toMatchObject({ text: "Fine.", problem: null });
    expect(JSON.stringify(fake.requests)).not.toContain("\\ud83d");
  });

  test("offers an outside tool whatever its name and schema", async () => {
    const point = { type: "array", prefixItems: [{ type: "number" }, { type: "number" }] };
    const parameters = {
      $defs: { point },
      anyOf: [
        { properties: { center: { $ref: "#/$defs/point" } } },
        { properties: { tags: { type: "array" } } },
      ],
    };
    fake.script((body) => ({ calls: [{ name: /maps_pan_\w+/.exec(JSON.stringify(body))[0] }] }));
    const { calls, problem } = await ask(model, {
      tools: [GEOCODE, { name: "maps.pan", description: "Pans.", parameters }],
    });
    expect(problem).toBeNull();
    expect(calls[0].name).toBe("maps.pan");
  });

  test("answers with no tools on offer", async () => {
    fake.script("Hello.");
    expect((await ask(model, { tools: [] })).text).toBe("Hello.");
  });

  test("tries again after a rate limit or a server error, twice at most", async () => {
    const soon = { "retry-after": "0.01" };
    fake.script({ status: 429, headers: soon }, { status: 503, headers: soon }, "At last.");
    expect((await ask(model)).text).toBe("At last.");

    fake.reset();
    fake.respondWith({
      status: 500,
      headers: soon,
      body: { error: { message: `Upstream failed for ${KEY}` } },
    });
    const { problem } = await ask(model);
    expect(problem.kind).toBe("model_unavailable");
    expect(fake.requests).toHaveLength(3);
    if (HOSTED_APIS.includes(api)) expect(problem.message).toContain("(Upstream failed for [key])");
  });

  test.each(["drop", "cut"])(
    "never takes a reply that broke off (%s) for a whole one",
    async (how) => {
      const seen = {};
      const until = new Promise((resolve) => {
        seen.resolve = resolve;
      });
      fake.script({ text: "There are 1", until, [how]: true });
      const reading = (async () => {
        for await (const _ of streamOf(model)) seen.resolve();
      })();
      await expect(reading).rejects.toMatchObject({ kind: "model_dropped" });
      expect(fake.requests).toHaveLength(1);
    },
  );

  test("says when a reply ran out of room", async () => {
    fake.script({ text: "There are 1", finish: OUT_OF_ROOM[api] ?? "length" });
    expect((await ask(model)).problem.kind).toBe("model_cut_short");
  });

  test("knows a prompt that is too long", async () => {
    fake.script({ status: 400, body: OVERFLOWS[api] });
    expect((await ask(model)).problem.kind).toBe("context_overflow");
  });

  test("hangs up when stopped, or when the reader leaves", async () => {
    fake.respondWith({ text: "Thinking aloud", hang: true });
    const stop = new AbortController();
    const reading = (async () => {
      for await (const _ of streamOf(model, { signal: stop.signal })) stop.abort(new Error("Stop"));
    })();
    await expect(reading).rejects.toThrow("Stop");
    for await (const _ of streamOf(model)) break;
    await expect.poll(() => fake.abandoned).toBe(2);
  });

  test("names a server that cannot be reached", async () => {
    const baseUrl = await deadAddress();
    const gone = await modelsWith(fake.env).chat({ model: model.label, baseUrl });
    const { problem } = await ask(gone);
    expect(problem.kind).toBe("model_unreachable");
    expect(problem.message).toContain(new URL(baseUrl).host);
  });

  // The local APIs take no key.
  if (!HOSTED_APIS.includes(api)) return;

  test("says that a key was refused without repeating it", async () => {
    const wrong = await modelsWith({ ...fake.env, PROVIDER_API_KEY: "sk-wrong-key" }).chat();
    const { problem } = await ask(wrong);
    expect(problem.kind).toBe("model_unauthorized");
    expect(problem.message).toMatch(/refused the key.*_API_KEY/);
    expect(`${problem.stack} ${problem.cause}`).not.toContain("sk-wrong");
    expect(fake.requests).toHaveLength(1);
  });
});

test.concurrent.each(APIS)("%s is given up on when it falls silent", async (api) => {
  const fake = await startFakeProvider(api);
  fake.script({ text: "One moment", hang: true });
  const model = await modelsWith({ ...fake.env, MODEL_TIMEOUT_SECONDS: "1" }).chat();
  const { problem } = await ask(model);
  await fake.close();
  expect(problem.kind).toBe("model_timeout");
  expect(problem.message).toContain("MODEL_TIMEOUT_SECONDS");
});
