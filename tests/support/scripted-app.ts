import { afterAll, afterEach, beforeAll, expect } from "vitest";
import { packagePath } from "../../src/base/package.ts";
import { useApp } from "./app.ts";
import { framesOf } from "./events.ts";
import { startScriptedModel } from "./scripted-model.ts";

export const PROBE = { CONFIG_FILE: packagePath("tests/support/probe.json") };

/** A scripted model for a whole file, which fails any test that it had to refuse. */
export function useScriptedModel() {
  let model;
  beforeAll(async () => {
    model = await startScriptedModel();
  });
  afterEach(() => {
    const faults = [...model.faults];
    model.reset();
    expect(faults).toEqual([]);
  });
  afterAll(() => model.close());
  return new Proxy({}, { get: (_target, name) => model?.[name] });
}

/** An app with the probe toolset and a scripted model. */
export function useScriptedApp(settings = {}, options = {}) {
  const model = useScriptedModel();
  return { model, app: useApp(() => ({ ...model.env, ...PROBE, ...settings }), options) };
}

export const calling = (name, parameters = {}) => ({ calls: [{ name, arguments: parameters }] });

/** Reads a run's stream a piece at a time: `until(type)`, then `rest()`. `frames` has all so far. */
export function watch(response) {
  expect(response.status).toBe(200);
  const stream = framesOf(response);
  const frames = [];
  async function until(type) {
    for (let next = await stream.next(); !next.done; next = await stream.next()) {
      if (next.value.event) frames.push(next.value);
      if ((next.value.event?.type ?? "comment") === type) return next.value.event;
    }
    if (type) throw new Error(`The stream ended before ${type}: ${JSON.stringify(frames.at(-1))}`);
  }
  return {
    frames,
    until,
    rest: () => until().then(() => frames.map(({ event }) => event)),
    leave: () => stream.return(),
  };
}
