import type { Description, GeoUIApp, RefusalCode } from "../app.ts";
import { differences } from "../differences.ts";
import { prefixOf } from "../extension.ts";
import { type GeoIntent, geoIntentSchema } from "../intent.ts";
import { allLayers, mapLayers, STANDARD_EXTENSIONS } from "../standard.ts";
import { type Samples, UNKNOWN_LAYER } from "./samples.ts";

export interface Trial extends Samples {
  app: GeoUIApp;
  description: Description;
}

/** Throws at the first fault that it finds. */
type Check = (trial: Trial) => Promise<void>;

export const CHECKS: Record<string, Check> = {
  async "round trip is identity"(trial) {
    // The plain one comes last too: whatever an intent omits must return to its default.
    for (const intent of [...supportedSamples(trial), trial.plain]) {
      const reported = await render(trial, intent);
      expectSame(intent, await read(trial), "after rendering");
      expectSame(intent, reported, "in the result of render()");
    }
  },

  async "reading changes nothing"(trial) {
    for (const intent of supportedSamples(trial)) {
      const before = await render(trial, intent);
      expectSame(before, await read(trial), "after one reading");
      await trial.app.describe();
      // Whoever holds a state must not be holding the app's own.
      (await trial.app.getState()).layers.reverse().pop();
      expectSame(before, await read(trial), "after more readings");
      expectSame(before, await render(trial, before), "after rendering what was read");
    }
  },

  async "rendering twice is the same as once"(trial) {
    for (const intent of supportedSamples(trial)) {
      const once = await render(trial, intent);
      await render(trial, intent);
      expectSame(once, await read(trial), "after the second time");
    }
  },

  async "declared extensions are the real ones"(trial) {
    const { app, description, plain, extended } = trial;
    const declared = description.extensions.map(({ name }) => name);
    for (const [name, intent] of extended) {
      if (declared.includes(name)) expectSame(intent, await render(trial, intent), `with ${name}`);
      else await expectRefusal(trial, intent, "unsupported_extension", `${name}, undeclared,`);
    }
    for (const { name, scope, keys } of description.extensions) {
      // Its values are the app's affair, so all that can be asked is that the prefix is known.
      const probe = { [keys[0] ?? `${name}:field`]: [] };
      const layers = plain.layers.map((layer) => ({ ...layer, ...probe }));
      const result = await app.render({ ...plain, ...(scope === "layer" ? { layers } : probe) });
      if (!result.ok && result.code === "unsupported_extension") {
        throw new Error(`${name} is declared, but its keys are refused.`);
      }
    }
    const foreignLayers = plain.layers.map((layer) => ({ ...layer, "foreign:field": 1 }));
    const foreign = [{ "foreign:field": 1 }, { layers: foreignLayers }];
    const onSideB = declared.includes("compare") ? [{ "compare:layers": foreignLayers }] : [];
    for (const change of [...foreign, ...onSideB]) {
      await expectRefusal(trial, { ...plain, ...change }, "unsupported_extension", "A foreign key");
    }

    const state = await render(trial, plain);
    const unlisted = description.extensions.find(
      ({ uri }) => !state.geoui_extensions.includes(uri),
    );
    if (unlisted) throw new Error(`The state does not list the URI of ${unlisted.name}.`);
    const prefixes = [state, ...allLayers(state)].flatMap(Object.keys).map(prefixOf);
    const undeclared = prefixes.find((prefix) => prefix && !declared.includes(prefix));
    if (undeclared) throw new Error(`The state uses ${undeclared}, which is not declared.`);
  },

  async "unknown layers are refused"(trial) {
    const layers = [...trial.plain.layers, { id: UNKNOWN_LAYER }];
    const places = {
      layers: { layers },
      ...(supports(trial, "compare") && { "compare:layers": { "compare:layers": layers } }),
      ...(supports(trial, "chart") && { "chart:layer": { "chart:layer": UNKNOWN_LAYER } }),
    };
    for (const [key, change] of Object.entries(places)) {
      const intent = { ...trial.plain, ...change };
      await expectRefusal(trial, intent, "unknown_layer", `An unknown id in ${key}`);
    }
  },

  async "invalid intents are refused"(trial) {
    const { plain } = trial;
    const faults = {
      "An opacity of 2": { layers: plain.layers.map((layer) => ({ ...layer, opacity: 2 })) },
      "A bbox of three numbers": { viewport: { bbox: [0, 0, 10] } },
      "An instant with a range": {
        time: { ...plain.time, start: "2024-01-01", end: "2024-01-02" },
      },
      ...(supports(trial, "compare") && {
        "A comparison without layers": { "compare:mode": "spy" },
        "An unknown mode": { "compare:layers": plain.layers, "compare:mode": "flicker" },
      }),
    };
    for (const [subject, change] of Object.entries(faults)) {
      await expectRefusal(trial, { ...plain, ...change }, "invalid_intent", subject);
    }
  },
};

function supports({ description }: Trial, name: string): boolean {
  return description.extensions.some((extension) => extension.name === name);
}

function supportedSamples(trial: Trial): GeoIntent[] {
  const extended = [...trial.extended].filter(([name]) => supports(trial, name));
  return [trial.plain, trial.other, ...extended.map(([, intent]) => intent)];
}

async function read({ app }: Trial): Promise<GeoIntent> {
  return geoIntentSchema.parse(structuredClone(await app.getState()));
}

async function render({ app, description }: Trial, intent: GeoIntent): Promise<GeoIntent> {
  const geoui_extensions = description.extensions.map(({ uri }) => uri);
  const result = await app.render(structuredClone({ ...intent, geoui_extensions }));
  if (!result.ok) throw new Error(`A valid intent was refused: ${result.error}`);
  return geoIntentSchema.parse(structuredClone(result.state));
}

function expectSame(expected: GeoIntent, actual: GeoIntent, when: string): void {
  const faults = differences(standardPart(expected), standardPart(actual));
  if (faults.length > 0)
    throw new Error(`The state differs ${when}: ${faults.slice(0, 3).join("; ")}.`);
}

/** An app's own extensions have defaults that no sample can foresee. */
function standardPart(intent: GeoIntent): GeoIntent {
  const prefixes = [undefined, ...STANDARD_EXTENSIONS.map(({ name }) => name)];
  const blankOwn = <Holder extends object>(holder: Holder): Holder => {
    const own = Object.keys(holder).filter((key) => !prefixes.includes(prefixOf(key)));
    return { ...holder, ...Object.fromEntries(own.map((key) => [key, undefined])) };
  };
  return mapLayers(blankOwn(intent), blankOwn);
}

async function expectRefusal(
  trial: Trial,
  intent: object,
  code: RefusalCode,
  subject: string,
): Promise<void> {
  const before = await render(trial, trial.other);
  const result = await trial.app.render({ ...intent, geoui_extensions: before.geoui_extensions });
  if (result.ok) throw new Error(`${subject} was accepted.`);
  if (result.code !== code)
    throw new Error(`${subject} was refused as ${result.code}, not ${code}.`);
  expectSame(before, await read(trial), "after a refusal");
}
