import { afterAll, beforeAll, expect, test } from "vitest";
import { startFakeOllama } from "../support/fake-ollama.ts";
import { startLoopback } from "../support/loopback.ts";
import { deadAddress, modelsWith } from "./asking.ts";

let ollama = null;
beforeAll(async () => {
  ollama = await startFakeOllama();
});
afterAll(() => ollama.close());

function modelsOn(installed, env = {}) {
  ollama.models = installed;
  ollama.reset();
  return modelsWith({ ...ollama.env, ...env });
}

// Picking a model sends nothing to it, so these reach no provider.
test.each([
  ["OPENAI_API_KEY", "openai:gpt-6.1-terra"],
  ["ANTHROPIC_API_KEY", "anthropic:claude-sonnet-5-5"],
  ["MISTRAL_API_KEY", "mistralai:mistral-medium-latest"],
  ["GEMINI_API_KEY", "google_genai:gemini-3.8-flash"],
  ["GOOGLE_API_KEY", "google_genai:gemini-3.8-flash"],
  ["OPENROUTER_API_KEY", "openrouter:anthropic/claude-sonnet-5.5"],
])("%s alone picks %s, unless offline", async (variable, label) => {
  const installed = { "qwen3:4b": ["tools"] };
  expect((await modelsOn(installed, { [variable]: "key", OFFLINE: "0" }).chat()).label).toBe(label);
  expect((await modelsOn(installed, { [variable]: "key" }).chat()).label).toBe("ollama:qwen3:4b");
});

test("offline, a provider is used if its address is set", async () => {
  const env = { OPENAI_API_KEY: "key", OPENAI_BASE_URL: ollama.url };
  expect((await modelsOn({}, env).chat()).label).toBe("openai:gpt-6.1-terra");
});

test("a local model must call tools, and one we suggest comes first", async () => {
  const installed = {
    "embedder:latest": ["embedding"],
    "llava:7b": ["vision"],
    "other:1b": ["tools"],
  };
  expect((await modelsOn(installed).chat()).label).toBe("ollama:other:1b");
  expect((await modelsOn({ ...installed, "qwen3.5:4b": ["tools"] }).chat()).label).toBe(
    "ollama:qwen3.5:4b",
  );
});

test("a model that arrives later is found with no restart", async () => {
  const models = modelsOn({ "llava:7b": ["vision"] });
  await expect(models.chat()).rejects.toMatchObject({
    kind: "no_model",
    status: 503,
    message: expect.stringMatching(/can call tools.*ollama pull qwen3.5:9b.*ANTHROPIC_API_KEY/),
  });
  ollama.models["qwen3:4b"] = ["tools"];
  await expect
    .poll(async () => (await models.status()).chat.model, { interval: 250 })
    .toBe("ollama:qwen3:4b");
});

test("many callers share one look at Ollama", async () => {
  const models = modelsOn({ "qwen3:4b": ["tools"] });
  await Promise.all(Array.from({ length: 20 }, () => models.whyNoVision()));
  expect(ollama.received.filter(({ url }) => url.pathname === "/api/tags")).toHaveLength(1);
});

test("with no Ollama, the status says how to get it", async () => {
  const { chat, vision } = await modelsWith({ OLLAMA_BASE_URL: await deadAddress() }).status();
  expect(chat).toMatchObject({
    ready: false,
    fault: { error: "no_model", detail: expect.stringContaining("https://ollama.com") },
  });
  expect(vision).toMatchObject({ ready: false, fault: { error: "ollama_unavailable" } });
});

test.each([
  ["never answers", () => new Promise(() => {})],
  ["is another program", () => new Response("<html></html>")],
])("the status still comes when Ollama's port %s", async (_, handle) => {
  const other = await startLoopback(handle);
  const { ollama: found, status } = await modelsWith({ OLLAMA_BASE_URL: other.url }).list();
  await other.close();
  expect(status.chat.ready).toBe(false);
  expect(found).toMatchObject({ running: false, fault: { error: "model_unreachable" } });
});

test.each([
  ["ollama:absent", "model_not_found", /ollama pull absent/],
  ["ollama:llava:7b", "model_cannot_call_tools", /ollama pull qwen/],
  ["anthropic:claude-sonnet-5-5", "no_model", /OFFLINE is set/],
])("the status of PROVIDER_MODEL=%s is %s", async (PROVIDER_MODEL, error, cure) => {
  const { chat } = await modelsOn({ "llava:7b": ["vision"] }, { PROVIDER_MODEL }).status();
  expect(chat.fault).toEqual({ error, detail: expect.stringMatching(cure) });
});

test("half-finished settings are pointed out", async () => {
  const keyless = modelsOn({}, { PROVIDER_MODEL: "mistralai:mistral-small-latest", OFFLINE: "0" });
  await expect(keyless.chat()).rejects.toThrow(/needs a key.*MISTRAL_API_KEY/);
  await expect(modelsOn({}, { PROVIDER_BASE_URL: ollama.url }).chat()).rejects.toThrow(
    /need PROVIDER_MODEL/,
  );
});

test("a choice is read as people type it", async () => {
  const model = await modelsOn({}).chat({
    model: " OpenAI: my:model ",
    apiKey: " key\n",
    baseUrl: `${ollama.url}/v1/`,
  });
  expect(model.label).toBe("openai:my:model");
});

test.each([
  [{ model: "gpt-6-luna" }, /provider:model/],
  [{ model: "ollama:" }, /provider:model/],
  [{ model: "ollama:a", apiKey: "sk-…abcd" }, /Copy it again/],
])("the choice %j is refused", async (choice, cure) => {
  await expect(modelsOn({}).chat(choice)).rejects.toMatchObject({
    kind: "invalid_model",
    message: expect.stringMatching(cure),
  });
});

test.each([{ AUTH_USERS: "ana:secret" }, { AUTH_HEADER: "x-user" }])(
  "with logins (%j), a choice cannot bring an address",
  async (env) => {
    const choice = { model: "ollama:qwen3:4b", baseUrl: ollama.url };
    await expect(modelsOn({}, env).chat(choice)).rejects.toMatchObject({ status: 403 });
    expect(ollama.received).toEqual([]);
  },
);
