import { describe, expect, it } from "vitest";
import { checkConformance } from "../../src/geoui/conformance/index.ts";
import {
  acceptIntent,
  createRegistry,
  describeExtension,
  extensions,
  STANDARD_EXTENSIONS,
} from "../../src/geoui/index.ts";
import { createWorldviewAdapter } from "../../src/geoui/worldview/index.ts";

const CATALOGUE = ["a", "b"].map((id) => ({ id, title: id }));

/** A sound adapter, but for the faults that are handed in. */
function adapter({
  real = STANDARD_EXTENSIONS,
  declared = real,
  onRender,
  onRead,
  prepare,
  hasLayer,
} = {}) {
  const support = { extensions: real, hasLayer: hasLayer ?? ((id) => id === "a" || id === "b") };
  let state = acceptIntent({}, support);
  return {
    describe: () => ({ extensions: declared.map(describeExtension), layers: CATALOGUE }),
    getState: () => (onRead ? onRead(state) : structuredClone(state)),
    async render(input) {
      try {
        const intent = acceptIntent(prepare?.(input) ?? input, support);
        state = onRender?.(intent, state) ?? intent;
        return { ok: true, state: structuredClone(state), settled: true };
      } catch ({ code, message }) {
        return { ok: false, code, error: message };
      }
    },
  };
}

const failures = async (app) =>
  (await checkConformance(app)).checks.filter(({ passed }) => !passed);

describe("the conformance runner", () => {
  it("passes the Worldview adapter", async () => {
    expect(await failures(createWorldviewAdapter())).toEqual([]);
  });

  it("passes a registry without React, and puts its state back", async () => {
    const registry = createRegistry({ layers: CATALOGUE });
    const pieces = [
      [{ kind: "layerExtension", spec: extensions.rasterStyling }, {}],
      [{ kind: "extension", spec: extensions.compare }, null],
      [{ kind: "extension", spec: extensions.chart }, null],
      [{ kind: "viewport" }, { crs: "EPSG:4326" }],
      [{ kind: "time" }, null],
      [{ kind: "layers" }, [{ id: "b", visible: false }]],
    ];
    for (const piece of pieces) {
      registry.attach({
        ...piece[0],
        get: () => piece[1],
        set: (value) => piece.splice(1, 1, value),
      });
    }
    expect(await registry.bridge.render({})).toMatchObject({ code: "not_ready" });
    registry.markReady();
    const before = registry.bridge.getState();
    expect(await failures(registry.bridge)).toEqual([]);
    expect(registry.bridge.getState()).toEqual(before);
  });

  it("passes an adapter with all of the extensions, or none", async () => {
    expect(await failures(adapter())).toEqual([]);
    expect(await failures(adapter({ real: [] }))).toEqual([]);
  });

  const sameLayers = (a, b) => JSON.stringify(a.layers) === JSON.stringify(b.layers);
  const without = (pattern) => (intent) =>
    Object.fromEntries(Object.entries(intent).filter(([key]) => !pattern.test(key)));
  const drift = (state) => {
    if (state.viewport.bbox) state.viewport.bbox[0] += 1;
    return structuredClone(state);
  };
  // biome-ignore format: a case to a line
  it.each([
    ["flips the stack", "round trip", { onRender: (intent) => ({ ...intent, layers: intent.layers.toReversed() }) }],
    ["keeps what was omitted", "round trip", { onRender: (intent, state) => ({ ...state, ...intent }) }],
    ["drifts when it is read", "reading", { onRead: drift }],
    ["hands out its own state", "reading", { onRead: (state) => state }],
    ["toggles layers that it already shows", "rendering twice", { onRender: (intent, state) => sameLayers(intent, state) ? { ...intent, layers: [] } : intent }],
    ["declares an extension that it refuses", "declared", { real: [], declared: STANDARD_EXTENSIONS }],
    ["declares an extension that it ignores", "declared", { onRender: without(/^chart:/) }],
    ["hides an extension", "declared", { declared: [extensions.chart] }],
    ["ignores foreign keys", "declared", { prepare: without(/^foreign:/) }],
    ["takes any layer", "unknown layers", { hasLayer: () => true }],
    ["drops unknown layers silently", "unknown layers", { prepare: (intent) => ({ ...intent, layers: intent.layers.filter(({ id }) => id.length === 1) }) }],
    ["guesses at a bad mode", "invalid intents", { prepare: (intent) => intent["compare:mode"] === "flicker" ? { ...intent, "compare:mode": "swipe" } : intent }],
  ])("fails an adapter that %s", async (_fault, check, faults) => {
    const failed = await failures(adapter(faults));
    expect(failed.find(({ name }) => name.startsWith(check))?.fault).toEqual(expect.any(String));
  });
});

describe("a registry", () => {
  function withSetter(set, settleTimeoutMs) {
    const registry = createRegistry({ settleTimeoutMs });
    const app = { time: null, registry };
    registry.attach({ kind: "time", get: () => app.time, set: (time) => set(app, time) });
    registry.markReady();
    return registry.bridge;
  }
  const on = (instant) => ({ time: { instant } });

  it("says when the app did not take a change", async () => {
    expect(await withSetter(() => {}, 1).render(on("2024-01-01"))).toMatchObject({
      ok: true,
      settled: false,
    });
  });

  it("never rejects, even when the app throws", async () => {
    const bridge = withSetter(() => JSON.parse("{"));
    expect(await bridge.render(on("2024-01-01"))).toMatchObject({
      ok: false,
      code: "unsupported_value",
    });
  });

  it("gives each of several callers the state that its own intent made", async () => {
    const later = (app, time) =>
      setImmediate(() => Object.assign(app, { time }).registry.markSettled());
    const bridge = withSetter(later, 60_000);
    const intents = ["2024-01-01", "2024-01-02", "2024-01-02"].map(on);
    expect(await Promise.all(intents.map(bridge.render))).toMatchObject(
      intents.map((state) => ({ state, settled: true })),
    );
  });
});
