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

  async function play(thread, { ask, calls, said }) {
    model.reset();
    model.script({ calls }, said);
    model.respondWith(() => "I could not trace that.");
    const turn = await thread.ask(ask);
    const failed = turn.calls.find(({ error }) => error);
    if (failed) throw new Error(`${failed.name} failed: ${failed.text}`);
    return turn;
  }

  /** Plays all but a scene's last turn. The function returned ends a branch of that with an answer. */
  async function prepare({ files = {}, picture, turns }) {
    const trunk = client.thread();
    for (const [name, path] of Object.entries(files)) {
      await trunk.upload(name + extname(path), readFileSync(sharedData(path)));
    }
    if (picture) {
      const create = { width: 64, height: 64, channels: 3, background: "teal" };
      await trunk.upload("photo.jpg", await sharp({ create }).jpeg().toBuffer());
    }
    for (const turn of turns.slice(0, -1)) await play(trunk, turn);
    const json = { turns: turns.length - 1 };
    const isEmpty = json.turns === 0 && !picture && Object.keys(files).length === 0;
    return async (said) => {
      const { threadId } = isEmpty ? {} : await client.json(`${trunk.path}/branches`, { json });
      if (picture) vision.script(picture);
      return play(client.thread(threadId), { ...turns.at(-1), said });
    };
  }

  async function close() {
    await app.close();
    await Promise.all([settings.remove(), model.close(), vision.close()]);
  }
  return { prepare, close, client, model };
}
