import { readFileSync } from "node:fs";
import { extname } from "node:path";
import sharp from "sharp";
import { createApp } from "../../../../src/app.ts";
import { loadConfig } from "../../../../src/config/index.ts";
import { createClient } from "../../../support/client.ts";
import { startFakeOllama } from "../../../support/fake-ollama.ts";
import { sharedData } from "../../../support/needs.ts";
import { startScriptedModel } from "../../../support/scripted-model.ts";
import { isolatedSettings } from "../../../support/settings.ts";

/** The real app with a scripted model, on which scenes are played. */
export async function startStage() {
  const [settings, model, vision] = await Promise.all([
    isolatedSettings(),
    startScriptedModel(),
    startFakeOllama({ "qwen3.5:9b": ["tools", "vision"] }),
  ]);
  const env = {
    ...settings.env,
    ...model.env,
    ...vision.env,
    OLLAMA_IMAGE_MODEL: "qwen3.5:9b",
    OVERTURE_PLACES: sharedData("overture/places-sf-soma.parquet"),
  };
  const app = await createApp(loadConfig(env, env.DATA_DIR));
  const client = createClient(await app.listen(undefined, 0));

  /** Plays a scene's calls once, and gives its thread. */
  async function prepare({ files = {}, picture, turns }) {
    const thread = client.thread();
    for (const [name, path] of Object.entries(files)) {
      await thread.upload(name + extname(path), readFileSync(sharedData(path)));
    }
    if (picture) {
      const create = { width: 64, height: 64, channels: 3, background: "teal" };
      await thread.upload("photo.jpg", await sharp({ create }).jpeg().toBuffer());
      vision.script(picture);
    }
    for (const { ask, calls, said = "Done." } of turns) {
      model.script({ calls }, said);
      const failed = (await thread.ask(ask)).calls.find(({ error }) => error);
      if (failed) throw new Error(`${failed.name} failed: ${failed.text}`);
    }
    return thread;
  }

  /** The claims first found in `text`, said to the scene's last question on a branch of its thread. */
  async function claimsOf(thread, { turns }, text) {
    const json = { turns: turns.length };
    const { threadId } = await client.json(`${thread.path}/branches`, { json });
    model.reset();
    model.script(text, "I could not trace that.");
    const { activities } = await client.thread(threadId).ask(turns.at(-1).ask);
    return activities("answer.grounding")[0].claims;
  }

  async function close() {
    await app.close();
    await Promise.all([settings.remove(), model.close(), vision.close()]);
  }
  return { prepare, claimsOf, close };
}
