import { expect, test } from "vitest";
import { watchWaits } from "../../src/base/waiting.ts";
import { cannotAfford } from "../support/providers/openrouter.ts";
import { ask, connect, geocode } from "./asking.ts";

const unparsed = (error) => ({ chunks: [{ error }], cut: true });

test.each([
  ["ollama", unparsed('error parsing tool call: raw=\'{"sql": "rate limit\', err=unexpected end')],
  ["ollama", unparsed("failed to parse JSON: invalid character '}'")],
  ["ollama", unparsed("XML syntax error on line 4: element <parameter> closed by </function>")],
  ["google_genai", { finish: "MALFORMED_FUNCTION_CALL" }],
])("%s is asked again after a malformed call: %j", async (api, reply) => {
  const { fake, model } = await connect(api);
  fake.script(reply, { calls: [geocode("Porto")] });
  expect((await ask(model)).message.tool_calls).toMatchObject([{ args: { place: "Porto" } }]);

  fake.reset();
  fake.respondWith(reply);
  expect((await ask(model)).problem.kind).toBe("model_malformed_call");
  expect(fake.requests).toHaveLength(3);
});

test("the words before a malformed call stay, and so do the calls that parsed", async () => {
  const { fake, model } = await connect("ollama");
  const error = { error: "XML syntax error on line 1" };
  const whole = { function: { name: "geocode", arguments: { place: "Porto" } } };
  const called = { message: { role: "assistant", content: "", tool_calls: [whole] } };
  fake.script({ chunks: ["I will look.", error] }, { chunks: ["Looking.", called, error] });
  const { text, message } = await ask(model);
  expect([text, message.text]).toEqual(Array(2).fill("I will look.\n\nLooking."));
  expect(message.tool_calls).toMatchObject([{ args: { place: "Porto" } }]);
  expect(fake.requests).toHaveLength(2);
});

test("OpenRouter is asked for no longer a reply than the credit covers", async () => {
  const { fake, model } = await connect("openrouter");
  fake.script(cannotAfford(16_000, 3400), "Yes.");
  expect((await ask(model)).text).toBe("Yes.");
  expect(fake.requests.map(({ max_tokens }) => max_tokens)).toEqual([16_000, 3400]);

  fake.script(cannotAfford(16_000, 3400), { text: "It is", finish: "length" });
  expect((await ask(model)).problem.message).toContain("credit is too low");
});

test("a wait of a minute is announced and sat out, and can be stopped", async () => {
  const { fake, model } = await connect("anthropic");
  fake.script({ status: 429, headers: { "retry-after": "60" } }, "Too soon.");
  const stop = new AbortController();
  const heard = [];
  const listener = (notice) => {
    heard.push(notice);
    setTimeout(() => stop.abort(), 50);
    return () => heard.push("over");
  };
  watchWaits(stop.signal, listener);
  const { problem } = await ask(model, { signal: stop.signal });
  expect(heard).toEqual(["Anthropic is busy. Trying again in 60 seconds.", "over"]);
  expect(problem.name).toBe("AbortError");
  expect(fake.requests).toHaveLength(1);
});
