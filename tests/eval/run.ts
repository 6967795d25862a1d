import { createBridge } from "../../src/geoui/bridge/index.ts";
import { startProcess } from "../support/process.ts";
import { startScriptedModel } from "../support/scripted-model.ts";
import { isolatedSettings } from "../support/settings.ts";
import { createJudge, createUser } from "./actors.ts";
import { converse } from "./converse.ts";
import { replies } from "./reference.ts";
import { startWorld } from "./world.ts";

/** In a model's place, plays each scenario's own reference. */
export const REFERENCE = "reference";

const MODEL_SETTING = /^(PROVIDER_|MODEL_|OLLAMA_|MAX_STEPS$)|_API_KEY$/;

/** Only what concerns models is taken from the environment. The data's addresses are the fakes'. */
function settingsFor(model) {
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

/** Yields each scenario's trace, from one server on the frozen data. */
export async function* runScenarios(scenarios, { model, user, judge, app: appUrl, cdp }) {
  const [world, isolated] = await Promise.all([startWorld(), isolatedSettings()]);
  const scripted = model === REFERENCE ? await startScriptedModel() : undefined;
  const mapApp = appUrl && createBridge({ endpoint: cdp, appUrl });
  let server;
  try {
    server = await startProcess({
      ...isolated.env,
      ...world.env,
      ...(scripted?.env ?? settingsFor(model)),
      ...(appUrl && { GEOUI_APP_URL: appUrl, PLAYWRIGHT_CDP_ENDPOINT: cdp }),
    });
    const { chat } = (await server.json("/models")).status;
    if (!chat.ready) throw new Error(`${chat.fault.detail} ${chat.fault.fix_hint ?? ""}`);

    for (const scenario of scenarios) {
      scripted?.reset();
      scripted?.script(...scenario.turns.flatMap(({ reference }) => replies(reference)));
      const trace = await converse(scenario, server, {
        mapApp,
        user: user && createUser(settingsFor(user)),
      });
      yield {
        model,
        ...trace,
        verdict: judge && (await createJudge(settingsFor(judge))(trace.turns)),
      };
    }
  } finally {
    await Promise.all([server?.stop(), mapApp?.close(), scripted?.close(), world.close()]);
    await isolated.remove();
  }
}
