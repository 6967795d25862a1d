import sharp from "sharp";
import { afterAll, expect, test } from "vitest";
import { useApp } from "../support/app.ts";
import { startLoopback } from "../support/loopback.ts";

const png = async (width, height) =>
  (
    await sharp({ create: { width, height, channels: 3, background: "teal" } })
      .png()
      .toBuffer()
  ).toString("base64");
const refuse = (message, status = 400) => Response.json({ error: { message } }, { status });

const asked = [];
/** Both services, refusing what the real ones are documented to. */
const service = await startLoopback(async (request) => {
  const body = await request.json();
  asked.push({ ...body, key: request.headers.get("authorization") });
  if (request.url.endsWith("/chat/completions")) {
    const images = [{ image_url: { url: `data:image/png;base64,${await png(32, 18)}` } }];
    const message =
      body.messages[0].content === "nothing" ? { content: "I cannot draw that." } : { images };
    return Response.json({ choices: [{ message }] });
  }
  const [width, height] = body.size.split("x").map(Number);
  if (body.prompt === "retired") return refuse(`The model '${body.model}' does not exist.`);
  if (body.prompt === "wrong key") return refuse("Incorrect API key provided: openai-key", 401);
  if (width * height < 655_360 || /standard|hd/.test(body.quality)) return refuse("Invalid value.");
  return Response.json({ data: Array(body.n).fill({ b64_json: await png(width, height) }) });
});
afterAll(() => service.close());
const app = useApp({
  OPENAI_API_KEY: "openai-key",
  OPENAI_BASE_URL: service.url,
  OPENROUTER_API_KEY: "router-key",
  OPENROUTER_BASE_URL: service.url,
  IMAGE_MODEL_FINE: "my-fine-model",
});

test("a size too small for today's models is drawn larger and shrunk, n times", async () => {
  const thread = app.thread();
  const { stored } = await thread.call("generate_image_gpt_image_1", {
    prompt: "A heron",
    size: "256x256",
    n: 2,
  });
  expect(asked.at(-1)).toEqual({
    model: "gpt-image-2.6-flare",
    prompt: "A heron",
    n: 2,
    size: "1024x1024",
    key: "Bearer openai-key",
  });
  expect(await thread.value(stored.image_2)).toMatchObject({
    width: 256,
    height: 256,
    media_type: "image/png",
  });
});

test("the old qualities are translated, and the model is a setting", async () => {
  await app
    .thread()
    .call("generate_image_dall_e_3", { prompt: "A weir", size: "1792x1024", quality: "hd" });
  expect(asked.at(-1)).toMatchObject({
    model: "my-fine-model",
    quality: "high",
    size: "1792x1024",
  });
});

test("MATE's clients get an artifact named as asked, and never the bytes", async () => {
  const given = {
    prompt: "A ford",
    asset_name: "Ford logo",
    model_config: { aspect_ratio: "16:9" },
  };
  const reply = await app.json("/images/mcp/tools/call", {
    json: { params: { name: "generate_image_nano_banana", arguments: given } },
  });
  expect(asked.at(-1)).toMatchObject({
    modalities: ["image", "text"],
    image_config: { aspect_ratio: "16:9" },
    key: "Bearer router-key",
  });
  expect(reply.result.raw_result).toMatchObject({
    success: true,
    status: "COMPLETE",
    prompt: "A ford",
    artifact: expect.stringMatching(/^@state:ford_logo\./),
  });
  expect(JSON.stringify(reply)).not.toContain("iVBOR");
});

test.each([
  ["generate_image_nano_banana", { prompt: "nothing" }, /empty_response.*cannot draw that/],
  ["generate_image_dall_e_3", { prompt: "retired" }, /model_not_found.*IMAGE_MODEL/],
  ["generate_image_dall_e_3", { prompt: "wrong key" }, /^(?!.*openai-key).*unauthorized/],
  ["generate_image_gpt_image_1", { prompt: "A", size: "4000x100" }, /multiples of 16/],
])("%s with %j says what went wrong", async (tool, given, said) => {
  expect((await app.thread().attempt(tool, given)).text).toMatch(said);
});
