import { Readable } from "node:stream";
import { createBridge } from "../../src/geoui/bridge/index.ts";
import { createJudge, createUser } from "./actors.ts";
import { converse } from "./converse.ts";
import { LINK, playReference } from "./reference.ts";
import { settingsFor, startStage } from "./stage.ts";

export { REFERENCE } from "./stage.ts";

/** Generated scenarios bring their own rows of Overture. The others share the frozen world. */
function overtureOf(scenarios) {
  if (!scenarios.some(({ overture }) => overture)) return undefined;
  const rowsOf = (type) => scenarios.flatMap(({ overture }) => overture[type]);
  return Object.fromEntries(Object.keys(scenarios[0].overture).map((type) => [type, rowsOf(type)]));
}

/** A scenario whose `layer` is being served, with its address in the turns. */
function linked(scenario, world) {
  if (!scenario.layer) return scenario;
  const url = world.serve(scenario.layer);
  const filled = (given) => JSON.parse(JSON.stringify(given).replaceAll(LINK, url));
  const turns = scenario.turns.map(({ say, reference, ...turn }) => ({
    ...turn,
    say: filled(say),
    reference: reference.map((step) => (Array.isArray(step) ? filled(step) : step)),
  }));
  return { ...scenario, turns };
}

/** Yields each scenario's trace as it ends, from one server, with `parallel` going on at once. */
export async function* runScenarios(scenarios, options) {
  const { model, user, judge, app: appUrl, cdp, build, port, parallel = 1 } = options;
  const env = appUrl && { GEOUI_APP_URL: appUrl, PLAYWRIGHT_CDP_ENDPOINT: cdp };
  const stage = await startStage({ model, build, port, env, overture: overtureOf(scenarios) });
  const mapApp = appUrl && createBridge({ endpoint: cdp, appUrl });

  async function play(scenario) {
    const thread = stage.thread();
    if (stage.scripted) playReference(stage.scripted, scenario, thread);
    const { turns } = await converse(scenario, stage.server, {
      thread,
      mapApp,
      user: user && createUser(settingsFor(user)),
    }).catch((error) => {
      thread.end();
      throw new Error(`${scenario.id} could not be played: ${error.message}`);
    });
    const requests = thread.end();
    const verdict = judge && (await createJudge(settingsFor(judge))(turns));
    return { model, scenario: scenario.id, turns, verdict, requests };
  }

  // A script, like another app's map, serves one conversation at a time.
  const lanes = stage.scripted || mapApp ? 1 : parallel;
  const queue = [...scenarios];
  const traces = new Readable({ objectMode: true, read() {} });
  // One that breaks does not stop the others, which a player may be half way through.
  const faults = [];
  async function lane() {
    while (queue.length > 0 && !traces.destroyed) {
      await play(linked(queue.shift(), stage.world)).then(
        (trace) => traces.push(trace),
        (error) => faults.push(error.message),
      );
    }
  }
  void Promise.all(Array.from({ length: lanes }, lane)).then(() => traces.push(null));
  try {
    yield* traces;
    if (faults.length > 0) throw new Error(faults.join("\n"));
  } finally {
    await Promise.all([stage.close(), mapApp?.close()]);
  }
}
