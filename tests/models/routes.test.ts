import { afterAll, beforeEach, describe, expect, test } from "vitest";
import { modelListSchema, pullEventSchema } from "../../src/wire/models.ts";
import { startApp, useApp } from "../support/app.ts";
import { startFakeOllama } from "../support/fake-ollama.ts";
import { KEY, startFakeProvider } from "../support/providers/index.ts";

const ollama = await startFakeOllama({});
const anthropic = await startFakeProvider("anthropic");
const app = await startApp({ ...ollama.env, MISTRAL_API_KEY: "server-key" });
beforeEach(() => {
  ollama.models = { "llava:7b": ["vision"] };
  for (const fake of [ollama, anthropic]) fake.reset();
});
afterAll(() => Promise.all([app.close(), ollama.close(), anthropic.close()]));

const CLAUDE = { model: "anthropic:claude-sonnet-5-5", baseUrl: anthropic.url, apiKey: KEY };
const elevation = (town) => ({ calls: [{ name: "get_elevation", arguments: { town } }] });
const tryModel = (json) => app.json("/models/test", { json });

async function pull(name) {
  const lines = await (await app.request("/models/pull", { json: { name } })).text();
  return lines
    .trim()
    .split("\n")
    .map((line) => pullEventSchema.parse(JSON.parse(line)));
}

test("the list has Ollama's models, the providers, and no key", async () => {
  const body = await app.json("/models");
  const { status, providers, ollama: local } = modelListSchema.parse(body);
  expect(status).toMatchObject({ chat: { ready: false }, vision: { model: "ollama:llava:7b" } });
  expect(local.models).toEqual([
    { name: "llava:7b", bytes: 5e9, tools: false, vision: true, cloud: false },
  ]);
  expect(providers.filter((each) => each.hasServerKey).map(({ id }) => id)).toEqual(["mistralai"]);
  expect(JSON.stringify(body)).not.toContain("server-key");
});

test("a model that answers a tool's result with nothing fails its test", async () => {
  anthropic.script(elevation("Quito"), "");
  expect(await tryModel(CLAUDE)).toMatchObject({
    ready: false,
    fault: { detail: expect.stringContaining("said nothing once it had the result") },
  });
});

describe("pulling", () => {
  test("reports progress over all layers, and the model answers at once", async () => {
    await app.json("/models");
    const events = await pull("qwen3.5:9b");
    expect(
      events.slice(0, -1).map((event) => `${event.completedBytes}/${event.totalBytes}`),
    ).toEqual(["0/0", "0/1000", "400/1000", "1000/1000", "1024/1024", "1024/1024"]);
    expect(events.at(-1)).toEqual({ type: "done", model: "ollama:qwen3.5:9b" });
    ollama.script("Hello.");
    expect((await app.thread().ask("Hello?")).answer).toBe("Hello.");
  });

  test("says when the library has no such model", async () => {
    expect((await pull("nonesuch")).at(-1)).toMatchObject({
      type: "failed",
      fault: { error: "model_not_found", detail: expect.stringContaining('"nonesuch"') },
    });
  });

  test("takes only names in Ollama's library", async () => {
    const response = await app.request("/models/pull", { json: { name: "registry.invalid/a/b" } });
    expect(response.status).toBe(422);
  });
});

describe("testing a model", () => {
  test("passes one that calls the tool and takes its result", async () => {
    anthropic.script(elevation("Quito"), "2,850 m.");
    expect(await tryModel(CLAUDE)).toMatchObject({ ready: true, model: CLAUDE.model });
    expect(anthropic.requests).toHaveLength(2);
  });

  test.each([
    ["It is high.", /without calling/],
    [elevation("Lima"), /wrongly/],
  ])("fails one that replies %j", async (reply, detail) => {
    anthropic.script(reply);
    expect((await tryModel(CLAUDE)).fault).toEqual({
      error: "model_cannot_call_tools",
      detail: expect.stringMatching(detail),
    });
  });

  test.each([
    [{ ...CLAUDE, apiKey: "wrong" }, "model_unauthorized"],
    [{ model: "ollama:llava:7b" }, "model_cannot_call_tools"],
    [{ model: "ollama:absent" }, "model_not_found"],
    [{ model: "claude" }, "invalid_model"],
  ])("names the fault %#", async (choice, error) => {
    expect(await tryModel(choice)).toMatchObject({ ready: false, fault: { error } });
  });

  test("hangs up on the model when the caller leaves", async () => {
    anthropic.script({ hang: true });
    const leave = new AbortController();
    const testing = app.request("/models/test", { json: CLAUDE, signal: leave.signal });
    await expect.poll(() => anthropic.requests.length).toBe(1);
    leave.abort();
    await expect(testing).rejects.toThrow();
    await expect.poll(() => anthropic.abandoned).toBe(1);
  });
});

describe("with logins", () => {
  const guarded = useApp({ ...ollama.env, AUTH_USERS: "ana:secret" });
  const headers = { authorization: `Basic ${btoa("ana:secret")}` };

  test("users can neither pull a model nor give an address", async () => {
    expect(await guarded.json("/models", { headers })).toMatchObject({
      canPull: false,
      canSetBaseUrl: false,
    });
    const pulling = await guarded.request("/models/pull", {
      headers,
      json: { name: "qwen3.5:9b" },
    });
    expect(pulling.status).toBe(403);
    const { fault } = await guarded.json("/models/test", { headers, json: CLAUDE });
    expect(fault.error).toBe("model_address_refused");
    expect(anthropic.received).toEqual([]);
  });
});
