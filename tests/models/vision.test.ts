import { expect, onTestFinished, test } from "vitest";
import { startFakeOllama } from "../support/fake-ollama.ts";
import { startScript } from "../support/model-script.ts";
import { HOSTED_APIS, startFakeProvider } from "../support/providers/index.ts";
import { chatCompletions } from "../support/scripted-model.ts";
import { deadAddress, modelsWith } from "./asking.ts";

const pictures = ["before", "after"].map((name) => ({
  bytes: Buffer.from(name),
  mediaType: "image/png",
}));
const BASE64 = ["YmVmb3Jl", "YWZ0ZXI="];

async function started(starting) {
  const fake = await starting;
  onTestFinished(fake.close);
  return fake;
}

const read = (model) =>
  model.read({ prompt: "What changed?", images: pictures, signal: new AbortController().signal });

test("a local model with vision gets both pictures with the question", async () => {
  const ollama = await started(startFakeOllama({ "qwen3:4b": ["tools"], "llava:7b": ["vision"] }));
  ollama.script({ thinking: "Roofs.", text: "<think>hm</think>New houses.\n" });
  const model = await modelsWith(ollama.env).vision();
  expect(model).toMatchObject({ label: "ollama:llava:7b", leavesMachine: false });
  expect(await read(model)).toBe("New houses.");
  expect(ollama.requests[0].messages).toEqual([
    { role: "user", content: "What changed?", images: BASE64 },
  ]);
});

test("among local models with vision, the one that is chatting is used", async () => {
  const ollama = await started(
    startFakeOllama({ "qwen3.5:9b": ["vision"], "other:4b": ["tools", "vision"] }),
  );
  expect((await modelsWith(ollama.env).vision()).label).toBe("ollama:other:4b");
});

test("a cloud model works when named, and says that the picture leaves", async () => {
  const ollama = await started(
    startFakeOllama({ "gemma4:cloud": ["vision"], "llava:7b": ["vision"] }),
  );
  ollama.script("Fields.");
  const model = await modelsWith({ ...ollama.env, OLLAMA_IMAGE_MODEL: "gemma4:cloud" }).vision();
  expect(model).toMatchObject({ label: "ollama:gemma4:cloud", leavesMachine: true });
  expect(await read(model)).toBe("Fields.");

  ollama.signedIn = false;
  await expect(read(model)).rejects.toMatchObject({
    kind: "ollama_unauthorized",
    message: expect.stringContaining("ollama signin"),
  });
});

test.each([
  [{ OLLAMA_IMAGE_MODEL: "qwen3:4b" }, "ollama_error", /would ignore a picture.*ollama pull/],
  [{ OLLAMA_IMAGE_MODEL: "absent:1b" }, "model_not_found", /ollama pull absent:1b/],
  [{}, "model_not_found", /ollama:qwen3:4b is not known to read images.*ollama pull/],
])("no picture goes to a model that cannot see (%j)", async (env, kind, cure) => {
  const ollama = await started(startFakeOllama({ "qwen3:4b": ["tools"] }));
  const models = modelsWith({ ...ollama.env, ...env });
  const problem = { kind, message: expect.stringMatching(cure) };
  await expect(models.vision()).rejects.toMatchObject(problem);
  expect(await models.whyNoVision()).toMatchObject(problem);
});

test("a stopped Ollama is named, with how to start it", async () => {
  const models = modelsWith({
    OLLAMA_BASE_URL: await deadAddress(),
    OLLAMA_IMAGE_MODEL: "gemma4:cloud",
  });
  expect(await models.whyNoVision()).toMatchObject({
    kind: "ollama_unavailable",
    message: expect.stringContaining("ollama serve"),
  });
});

test.each([
  [{ thinking: "Only thoughts." }, "empty_response", /simpler question/],
  [{ status: 400, body: { error: "image: unknown format" } }, "ollama_error", /unknown format/],
])("the reply %j is %s", async (reply, kind, cure) => {
  const ollama = await started(startFakeOllama());
  ollama.script(reply);
  await expect(read(await modelsWith(ollama.env).vision())).rejects.toMatchObject({
    kind,
    message: expect.stringMatching(cure),
  });
});

test.each(HOSTED_APIS)("with no local model, %s reads the pictures", async (api) => {
  const fake = await started(startFakeProvider(api));
  fake.script("New houses.");
  const models = modelsWith(fake.env);
  expect(await models.whyNoVision()).toBeUndefined();
  expect(await read(await models.vision())).toBe("New houses.");
  expect(JSON.stringify(fake.requests[0])).toMatch(new RegExp(BASE64.join(".*")));
});

test("a hosted model's pictures are said to leave the machine", async () => {
  const models = modelsWith({ OLLAMA_BASE_URL: await deadAddress(), OFFLINE: "0" });
  const model = await models.vision({ model: "anthropic:claude-haiku-5-5", apiKey: "key" });
  expect(model.leavesMachine).toBe(true);
});

test.each([true, false])(
  "a server given by address is believed when it says vision is %s",
  async (vision) => {
    const other = ({ url }) =>
      url.endsWith("/props") ? Response.json({ modalities: { vision } }) : undefined;
    const { url } = await started(startScript({ ...chatCompletions, other }));
    const problem = await modelsWith({ OLLAMA_BASE_URL: url }).whyNoVision({
      model: "openai:local",
      baseUrl: `${url}/v1`,
    });
    expect(problem === undefined).toBe(vision);
  },
);
