import sharp from "sharp";
import { afterAll, beforeEach, expect, test } from "vitest";
import { useApp } from "../../support/app.ts";
import { startFakeOllama } from "../../support/fake-ollama.ts";
import { callerOf, useMcpClients } from "../../support/mcp.ts";
import { calling, useScriptedModel } from "../../support/scripted-app.ts";

const cloud = await startFakeOllama({ "gemma4:cloud": ["vision"] });
const model = useScriptedModel();
const connect = useMcpClients();
const app = useApp(() => ({ ...model.env, ...cloud.env, OLLAMA_IMAGE_MODEL: "gemma4:cloud" }));
beforeEach(() => {
  cloud.reset();
  cloud.script("Teal.", "Still teal.");
});
afterAll(() => cloud.close());

const create = { width: 8, height: 8, channels: 3, background: "teal" };
const photo = await sharp({ create }).png().toBuffer();
const LOOK = "/interpret_image image=@state:photo";
const looking = (extra) => calling("interpret_image", { image: "@state:photo", ...extra });
const questionOf = ({ last }) => last.outcome?.interrupts?.[0];

async function threadWithPhoto() {
  const thread = app.thread();
  await thread.upload("photo.png", photo);
  return thread;
}

test("a model's call waits for a yes, which holds for its thread and no other", async () => {
  const thread = await threadWithPhoto();
  model.script(looking(), "It is teal.", looking(), "As I said.", looking());
  const asked = questionOf(await thread.ask("What is in it?"));
  expect(asked.message).toMatch(/photo.*ollama:gemma4:cloud.*another machine/);
  expect(cloud.requests).toEqual([]);

  const resume = [{ interruptId: asked.id, status: "resolved", payload: true }];
  expect((await thread.ask("", { resume })).answer).toBe("It is teal.");
  expect((await thread.ask("Look again.")).answer).toBe("As I said.");
  expect(questionOf(await (await threadWithPhoto()).ask("And this?"))).toBeDefined();
  expect(cloud.requests).toHaveLength(2);
});

test("nothing is sent after a no, or on a model's own word", async () => {
  const thread = await threadWithPhoto();
  model.script(looking(), looking({ consent: true }), "I cannot look.");
  await thread.ask("What is in it?");
  await thread.ask("No");
  expect(cloud.requests).toEqual([]);
});

test("a command asks too, once, or may agree beforehand", async () => {
  const thread = await threadWithPhoto();
  expect(questionOf(await thread.ask(LOOK)).metadata.options).toEqual(["Yes", "No"]);
  expect(cloud.requests).toEqual([]);
  expect((await thread.ask("yes")).answer).toContain("Teal.");
  expect((await thread.ask(LOOK)).answer).toContain("Still teal.");
  cloud.script("Teal.");
  expect((await (await threadWithPhoto()).ask(`${LOOK} consent=true`)).answer).toContain("Teal.");
});

test("an MCP client is told to ask its user, and how to say that they agreed", async () => {
  const client = await connect(`${app.url}/naip-imagery/mcp`);
  const { tools } = await client.listTools();
  const { inputSchema } = tools.find(({ name }) => name === "interpret_image");
  expect(inputSchema.properties.consent.type).toBe("boolean");
  const look = (extra) =>
    callerOf(client)("interpret_image", { image: { base64: photo.toString("base64") }, ...extra });
  expect((await look()).structuredContent).toMatchObject({
    error: "consent_required",
    fix_hint: expect.stringContaining('"consent":true'),
  });
  expect(cloud.requests).toEqual([]);
  expect((await look({ consent: true })).structuredContent.message).toContain("Teal.");
});
