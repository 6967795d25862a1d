import { rm } from "node:fs/promises";
import { join, resolve } from "node:path";
import { startProcess } from "../support/process.ts";
import { startScriptedModel } from "../support/scripted-model.ts";
import { isolatedSettings } from "../support/settings.ts";
import { startRelay } from "./relay/index.ts";
import { startWorld } from "./world.ts";

/** In a model's place, plays each scenario's own reference. */
export const REFERENCE = "reference";
/** In a model's place, parks each request for a player. */
export const RELAY = "relay";

const MODEL_SETTING = /^(PROVIDER_|MODEL_|OLLAMA_|MAX_STEPS$)|_API_KEY$/;

/** Only what concerns models is taken from the environment. The data's addresses are the fakes'. */
export function settingsFor(model) {
  const given = Object.entries(process.env).filter(([name]) => MODEL_SETTING.test(name));
  const ollama = model.startsWith("ollama:") && { OLLAMA_BASE_URL: "http://localhost:11434" };
  const isLocal = ollama || process.env.PROVIDER_BASE_URL;
  return {
    ...ollama,
    ...Object.fromEntries(given),
    PROVIDER_MODEL: model,
    OFFLINE: isLocal ? "1" : "0",
  };
}

/**
 * A server on the frozen data, with a model behind it. `build` is the folder of another built copy
 * to serve from, `port` is the relay's, and `overture` holds rows, by type, to serve instead.
 */
export async function startStage({ model, build, port, overture, env }) {
  const stops = [];
  const started = (part, stop = part.close) => stops.unshift(stop) && part;
  async function close() {
    for (const stop of stops.splice(0)) await stop();
  }

  try {
    const relay = model === RELAY ? started(await startRelay(port)) : undefined;
    const scripted = model === REFERENCE ? started(await startScriptedModel()) : undefined;
    const world = started(await startWorld(overture));
    const isolated = await isolatedSettings(build && "none");
    started(isolated, isolated.remove);
    // Another build makes its own database, and its own built-in tables in place of the link to this one's.
    if (build) await rm(join(isolated.env.DATA_DIR, "cache/built-in"));
    const server = await startProcess(
      {
        ...isolated.env,
        ...world.env,
        ...((relay ?? scripted)?.env ?? settingsFor(model)),
        ...env,
      },
      build && { command: [process.execPath, resolve(build, "dist/cli/main.js")] },
    );
    started(server, server.stop);
    const { chat } = (await server.json("/models")).status;
    if (!chat.ready) throw new Error(`${chat.fault.detail} ${chat.fault.fix_hint ?? ""}`);

    /** A client's thread. `end()` tells the relay that it is over, and gives its requests as text. */
    function thread() {
      const plain = server.thread();
      if (!relay) return { ...plain, end() {} };
      const { model, end } = relay.open();
      const ask = (text, extra) =>
        plain.ask(text, { ...extra, forwardedProps: { model, ...extra?.forwardedProps } });
      return { ...plain, ask, end };
    }
    return { server, world, relay, scripted, thread, close };
  } catch (error) {
    await close();
    throw error;
  }
}
