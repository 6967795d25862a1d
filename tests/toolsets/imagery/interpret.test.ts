import sharp from "sharp";
import { afterAll, beforeEach, describe, expect, it } from "vitest";
import { naipScene, utmBox } from "../../support/cog-fixtures.ts";
import { startFakeOllama } from "../../support/fake-ollama.ts";
import { during, useImagery } from "../../support/imagery.ts";

const SEEING = { "qwen3.5:9b": ["tools", "vision"] };
const ollama = await startFakeOllama(SEEING);
const imagery = useImagery(() => ollama.env);
const { app, threadWith } = imagery;
beforeEach(() => ollama.reset());
afterAll(() => ollama.close());

const [X, Y] = [454_000, 3_750_000];
const sent = () => ollama.requests[0].messages.at(-1);

async function threadWithPhoto() {
  const create = { width: 3072, height: 1024, channels: 3, background: "teal" };
  const thread = app.thread();
  await thread.upload("photo.jpg", await sharp({ create }).jpeg().toBuffer());
  return thread;
}

const interpretPhoto = async () =>
  (await threadWithPhoto()).attempt("interpret_image", { image: "@state:photo", consent: true });

it("tells the model the scale, date and gaps, and marks its answer as a reading", async () => {
  const grid = { epsg: 26911, box: [X, Y, X + 110, Y + 100], metres: 1 };
  imagery.stac.addNaip(naipScene({ id: "west", date: "2020-05-14", ...grid }, () => [9, 99, 9, 9]));
  const thread = await threadWith(utmBox(26911, [X + 10, Y + 10, X + 210, Y + 90]));
  await thread.call("fetch_naip_image", during(2020));
  ollama.script("A lawn.");
  const question = "Is there a pool?";
  const { text } = await thread.call("interpret_image", { image: "@state:naip_image_1", question });

  expect(sent().content).toMatch(
    /20\d m wide and 8\d m tall, at 1 m per pixel. Captured 2020-05-14/,
  );
  expect(sent().content).toContain("50% of the area has no data");
  expect(sent().content).toContain(question);
  expect(text).toMatch(
    /reading of naip_image_1 \(2020-05-14\) by ollama:qwen3.5:9b, not a measurement.*A lawn\.$/s,
  );
  expect(text).not.toContain("left this machine");
});

it("sends an upload like any other image, shrunk, with no scale made up", async () => {
  ollama.script("Teal.");
  await interpretPhoto();
  expect(await sharp(Buffer.from(sent().images[0], "base64")).metadata()).toMatchObject({
    width: 1536,
    height: 512,
  });
  expect(sent().content).toContain("no known place, scale or date");
});

it.each([
  ["empty_response", { text: " " }, /simpler question/],
  ["ollama_error", { status: 400, body: { error: "out of memory" } }, /out of memory/],
])("reports %s", async (error, reply, cure) => {
  ollama.script(reply);
  expect(await interpretPhoto()).toMatchObject({ error, detail: expect.stringMatching(cure) });
});

describe("with other settings", () => {
  it("says that the image left the machine for a cloud model, or how to sign in", async () => {
    ollama.models = { "gemma4:cloud": ["vision"] };
    await app.restart({ OLLAMA_IMAGE_MODEL: "gemma4:cloud" });
    ollama.script("Teal.");
    expect((await interpretPhoto()).text).toContain("The image left this machine.");
    ollama.signedIn = false;
    expect(await interpretPhoto()).toMatchObject({
      error: "ollama_unauthorized",
      detail: expect.stringContaining("signin"),
    });
  });

  it("sends nothing when no model can see, and says what to pull", async () => {
    ollama.models = { "blind:7b": ["tools"] };
    await app.restart();
    expect(await interpretPhoto()).toMatchObject({
      error: "model_not_found",
      detail: expect.stringContaining("ollama pull"),
    });
    expect(ollama.requests).toEqual([]);
  });

  it("says how to start Ollama when it has stopped", async () => {
    const stopped = await startFakeOllama(SEEING);
    await stopped.close();
    await app.restart(stopped.env);
    expect(await interpretPhoto()).toMatchObject({
      error: "ollama_unavailable",
      detail: expect.stringContaining("ollama serve"),
    });
  });
});
