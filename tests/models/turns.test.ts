import { afterAll, beforeEach, expect, test } from "vitest";
import { startApp } from "../support/app.ts";
import { APIS, KEY, startFakeProvider } from "../support/providers/index.ts";

const fakes = Object.fromEntries(
  await Promise.all(
    [...APIS, "deepseek", "gemini_compatible"].map(async (api) => [
      api,
      await startFakeProvider(api),
    ]),
  ),
);
const app = await startApp(fakes.openai.env);
beforeEach(() => {
  for (const fake of Object.values(fakes)) fake.reset();
});
afterAll(() => Promise.all([app, ...Object.values(fakes)].map((each) => each.close())));

/** OpenAI is the server's own model; each of the others is chosen as the page chooses it. */
function using(api) {
  if (api === "openai") return {};
  const { PROVIDER_MODEL, PROVIDER_BASE_URL, OLLAMA_BASE_URL } = fakes[api].env;
  const model = {
    model: PROVIDER_MODEL,
    baseUrl: PROVIDER_BASE_URL ?? OLLAMA_BASE_URL,
    apiKey: KEY,
  };
  return { forwardedProps: { model } };
}

const readMap = { name: "geo_ui_get_state_tool" };
const listExtensions = { name: "geo_ui_list_intent_extensions_tool" };

test("a wait that the provider asks for is shown while it lasts", async () => {
  fakes.openai.script({ status: 429, headers: { "retry-after": "1" } }, "Hello.");
  const { answer, activities } = await app.thread().ask("Hello?");
  expect(activities("run.waiting")).toEqual([
    { waiting: true, display: "OpenAI is busy. Trying again in 1 second." },
    { waiting: false, display: "Trying again." },
  ]);
  expect(answer).toBe("Hello.");
});

test.each([...APIS, "deepseek", "gemini_compatible"])(
  "%s goes through two steps of tools, and then a second turn",
  async (api) => {
    const fake = fakes[api];
    fake.script(
      { text: "Looking.", calls: [readMap, listExtensions] },
      { calls: [readMap] },
      "It is empty.",
      "Yes.",
    );
    const thread = app.thread();
    const first = await thread.ask("What is on the map?", using(api));
    expect(first.calls.map(({ error }) => error)).toEqual([undefined, undefined, undefined]);
    expect(first.answer).toBe("It is empty.");
    expect(first.last.usage.reduce((sum, { totalTokens }) => sum + totalTokens, 0)).toBe(360);

    expect((await thread.ask("Really?", using(api))).answer).toBe("Yes.");
    // A finished turn keeps no reasoning. DeepSeek says that it misses it, and is sent a stand-in.
    expect(fake.faults).toHaveLength(api === "deepseek" ? 1 : 0);
    const sent = JSON.stringify(fake.requests.at(-1));
    for (const text of [...first.calls.map((call) => call.text), "It is empty.", "Really?"]) {
      expect(sent).toContain(JSON.stringify(text).slice(1, -1));
    }
    expect(JSON.stringify(await thread.read())).not.toContain(KEY);
  },
);

test("one thread passes through every provider, each finding the last turn failed", async () => {
  const thread = app.thread();
  for (const api of [...APIS, APIS[0]]) {
    fakes[api].script({ calls: [readMap] }, { status: 400, body: { error: { message: "No." } } });
    const { calls, last } = await thread.ask("What is on the map?", using(api));
    expect(calls).toHaveLength(1);
    expect(last).toMatchObject({ type: "RUN_ERROR", code: "model_error" });
    expect(fakes[api].faults).toEqual([]);
  }
});

test("a call with broken JSON is answered with an error, and not run", async () => {
  fakes.compatible.script({ calls: [{ ...readMap, arguments: '{"cut' }] }, "Sorry.");
  const { calls } = await app.thread().ask("What is on the map?", using("compatible"));
  expect(calls[0].detail).toContain("JSON");
});
