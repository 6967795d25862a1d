import { readFileSync } from "node:fs";
import { Ajv2020 } from "ajv/dist/2020.js";
import { build } from "esbuild";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { z } from "zod";
import { packagePath } from "../../src/base/package.ts";
import {
  acceptIntent,
  defineExtension,
  extensionJsonSchema,
  geoIntentSchema,
  STANDARD_EXTENSIONS,
  toJsonSchema,
} from "../../src/geoui/index.ts";
import { lacks, sharedData } from "../support/needs.ts";

const uriOf = (name) =>
  `https://nasa-impact.github.io/geoui-intent-protocol/ext/${name}/v1.0.0/schema.json`;
const support = {
  extensions: STANDARD_EXTENSIONS,
  crs: ["EPSG:4326"],
  hasLayer: (id) => id === "a",
};
const layers = [{ id: "a" }];

function refusalOf(intent, given = support) {
  try {
    acceptIntent(intent, given);
  } catch ({ code, message }) {
    return { code, message };
  }
}

describe("an incoming intent", () => {
  it("gets every default and every supported URI, whichever spelling it listed", () => {
    const given = { geoui_extensions: ["geoui:compare/v1.0.0"], layers, "compare:layers": layers };
    expect(acceptIntent(given, support)).toStrictEqual({
      geoui_version: "1.0.0",
      geoui_extensions: ["compare", "chart", "raster-styling"].map(uriOf),
      viewport: { crs: "EPSG:4326" },
      layers: [{ id: "a", visible: true }],
      "compare:layers": [{ id: "a", visible: true }],
      "compare:active_side": "A",
      "compare:mode": "swipe",
      "compare:value": 50,
    });
  });

  it("means the same with nulls as without", () => {
    const nulls = {
      viewport: { bbox: null, crs: null },
      time: { instant: null, start: null, end: null },
      layers: [{ id: "a", opacity: null, "raster-styling:min": null }],
      "compare:time": null,
    };
    expect(acceptIntent(nulls, support)).toStrictEqual(acceptIntent({ layers }, support));
  });

  it.each([
    ["the intent", { "animate:fps": 3 }],
    ["a layer", { layers: [{ id: "a", "animate:fps": 3 }] }],
    ["a layer of side B", { "compare:layers": [{ id: "a", "animate:fps": 3 }] }],
  ])("is refused for a foreign prefix on %s, naming the supported ones", (_place, intent) => {
    expect(refusalOf(intent)).toEqual({
      code: "unsupported_extension",
      message: "This app has no extension animate. It supports: compare, chart, raster-styling.",
    });
  });

  const nested = Array.from({ length: 5000 }).reduce((inner) => [inner], []);
  // biome-ignore format: a case to a line
  it.each([
    ["text", "invalid_intent", /JSON object/],
    [{ layers: "a" }, "invalid_intent", /^layers:/],
    [{ layers: [{ id: "a", opacity: 50 }] }, "invalid_intent", /layers.0.opacity/],
    [{ viewport: { bbox: [1, 2, 3] } }, "invalid_intent", /4 numbers/],
    [{ viewport: { bbox: [0, 10, 5, 0] } }, "invalid_intent", /south is above north/],
    [{ viewport: { center: [0, 0] } }, "invalid_intent", /no field "center"/],
    [{ bbox: [0, 0, 1, 1] }, "invalid_intent", /no field "bbox"/],
    [{ time: { date: "2024-01-01" } }, "invalid_intent", /no field "date"/],
    [{ time: { instant: "yesterday" } }, "invalid_intent", /such as 2024-03-05/],
    [{ time: { instant: "2023-02-30" } }, "invalid_intent", /time.instant/],
    [{ time: { instant: "2023-02-32T00:00Z" } }, "invalid_intent", /time.instant/],
    [{ time: { instant: "2024-01-01", end: "2024-01-02" } }, "invalid_intent", /either instant/],
    [{ time: { start: "2024-01-01" } }, "invalid_intent", /both start and end/],
    [{ time: { start: "2024-01-02", end: "2024-01-01" } }, "invalid_intent", /after end/],
    [{ "compare:mode": "spy" }, "invalid_intent", /compare:layers: required/],
    [{ "compare:layers": layers, "compare:mode": "flicker" }, "invalid_intent", /swipe/],
    [{ "compare:layers": layers, "compare:date": "2024-01-01" }, "invalid_intent", /compare:time/],
    [{ "compare:layers": [{ id: "a", "raster-styling:min": "x" }] }, "invalid_intent", /styling:min/],
    [{ "chart:layer": "a", "chart:time": { instant: "2024-01-01" } }, "invalid_intent", /not an instant/],
    [{ "raster-styling:min": 1 }, "invalid_intent", /belongs on an entry of layers/],
    [{ layers: Array(201).fill({ id: "a" }) }, "invalid_intent", /at most 200/],
    [{ viewport: { crs: "EPSG:3413" } }, "unsupported_value", /EPSG:4326/],
    [{ viewport: { bbox: [32, -124, 42, -114] } }, "unsupported_value", /west, south/],
    [{ layers: [{ id: "b" }] }, "unknown_layer", /"b"/],
    [{ "compare:layers": [{ id: "b" }] }, "unknown_layer", /"b"/],
    [{ "chart:layer": "b" }, "unknown_layer", /"b"/],
  ])("is refused, case %#", (intent, code, message) => {
    expect(refusalOf(intent)).toEqual({ code, message: expect.stringMatching(message) });
  });

  it("is refused when it nests without end", () => {
    expect(refusalOf({ layers: nested }).message).toMatch(/32 levels/);
  });

  it("may use an extension that the app defines", () => {
    const fields = z.object({ text: z.string(), size: z.number().default(12) });
    const note = defineExtension({
      name: "note",
      uri: "urn:note",
      scope: "intent",
      summary: "",
      fields,
    });
    expect(acceptIntent({ "note:text": "hi" }, { extensions: [note] })).toMatchObject({
      geoui_extensions: ["urn:note"],
      "note:size": 12,
    });
    expect(refusalOf({ "note:size": 1 }, { extensions: [note] }).message).toMatch(/note:text/);
  });
});

describe.skipIf(lacks("shared"))("our JSON Schemas, against the published ones", () => {
  const published = (path) => JSON.parse(readFileSync(sharedData(`geoui/schemas/${path}`), "utf8"));
  const compile = (schema) =>
    new Ajv2020({ strict: false, validateFormats: false }).compile(schema);
  const some = (fields) => fc.record(fields, { requiredKeys: [] });
  const scalar = fc.constantFrom(null, true, 0, 0.5, 50, 101, -1, "A", "spy", "2024-03-05");
  const box = fc.array(fc.constantFrom(1, 2, 2.5, 3, 4, "5"), { minLength: 3, maxLength: 5 });
  const stack = fc.array(some({ id: scalar, visible: scalar, opacity: scalar }), { maxLength: 1 });
  const value = fc.oneof(
    scalar,
    box,
    stack,
    fc.constantFrom(["red_1"], [{ id: "a" }]),
    some({ instant: scalar, start: scalar, end: scalar }),
    some({ bbox: fc.oneof(box, scalar), crs: scalar }),
  );

  function expectSameVerdicts(ours, theirs, valid) {
    const keys = Object.keys(theirs.properties);
    expect(Object.keys(ours.properties).sort()).toEqual(keys.toSorted());
    const [isOurs, isTheirs] = [compile(ours), compile(theirs)];
    const verdicts = fc
      .sample(fc.tuple(fc.constantFrom(...keys), value), { seed: 5, numRuns: 3000 })
      .map(([key, item]) => {
        const document = { ...valid, [key]: item };
        expect(isOurs(document), JSON.stringify(document)).toBe(isTheirs(document));
        return isOurs(document);
      });
    expect(new Set(verdicts).size).toBe(2);
  }

  it("take and refuse the same intents", () => {
    expectSameVerdicts(toJsonSchema(geoIntentSchema), published("geo_intent.json"), {});
  });

  it.each(STANDARD_EXTENSIONS)("agree on $name", (extension) => {
    const [ours, theirs] = [
      extensionJsonSchema(extension),
      published(`ext/${extension.name}/v1.0.0/schema.json`),
    ];
    expect(ours.$id).toBe(theirs.$id);
    expect(ours["x-geoui"]).toEqual({ ...theirs["x-geoui"], summary: expect.any(String) });
    for (const [field, schema] of Object.entries(theirs.properties)) {
      expect(ours.properties[field].default ?? null).toBe(schema.default ?? null);
    }
    expectSameVerdicts(ours, theirs, { layer: "a", layers });
  });
});

it("has entry points that load nothing of the server", async () => {
  const { metafile } = await build({
    absWorkingDir: packagePath(""),
    entryPoints: ["", "worldview/", "react/", "conformance/", "bridge/"].map(
      (folder) => `src/geoui/${folder}index.ts`,
    ),
    bundle: true,
    packages: "external",
    format: "esm",
    outdir: "unused",
    write: false,
    metafile: true,
  });
  expect(Object.keys(metafile.inputs).filter((path) => !path.startsWith("src/geoui/"))).toEqual([]);
  const packages = Object.values(metafile.outputs).flatMap(({ imports }) =>
    imports.map(({ path }) => path),
  );
  expect([...new Set(packages)].sort()).toEqual([
    "dequal/lite",
    "fastest-levenshtein",
    "playwright-core",
    "react",
    "zod",
  ]);
});
