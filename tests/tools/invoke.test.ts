import { describe, expect, test } from "vitest";
import { useApp } from "../support/app.ts";
import { PROBE } from "../support/scripted-app.ts";

const app = useApp({ ...PROBE, LOG_LEVEL: "silent" });
const echoed = async (given, thread = app.thread()) =>
  JSON.parse((await thread.call("echo", given)).text);

describe("arguments", () => {
  test.each([
    [{ bbox: "[4.3,50.8,4.4,50.9]" }, { bbox: [4.3, 50.8, 4.4, 50.9] }],
    [{ bbox: "4.3, 50.8, 4.4, 50.9" }, { bbox: [4.3, 50.8, 4.4, 50.9] }],
    [{ bbox: ["1", "2", "3", "4"] }, { bbox: [1, 2, 3, 4] }],
    [
      { limit: "5", exact: "False", extra: '{"a":1}' },
      { limit: 5, exact: false, extra: { a: 1 } },
    ],
    [{ country: "None", limit: "null", bbox: "", exact: null }, {}],
    [{ country: "[1]" }, { country: "[1]" }],
    [{ country: 49 }, { country: "49" }],
    [{ mode: "True color" }, { mode: "true_color" }],
    [{ mode: "none" }, { mode: "none" }],
  ])("%j is read as %j", async (given, expected) => {
    expect(await echoed({ place: "Lyon", ...given })).toEqual({ place: "Lyon", ...expected });
  });

  test("a required place called None is kept", async () => {
    expect(await echoed({ place: "None" })).toEqual({ place: "None" });
  });

  test("what is still wrong comes back with its name and an example", async () => {
    const { error, detail, fix_hint } = await app
      .thread()
      .attempt("echo", { place: "Lyon", bbox: "big" });
    expect([error, detail]).toEqual(["invalid_arguments", expect.stringContaining("bbox")]);
    expect(fix_hint).toContain('"bbox":[1,1,1,1]');
  });

  test("a misspelt parameter is refused, not dropped", async () => {
    const { detail } = await app.thread().attempt("echo", { place: "Lyon", limt: 3 });
    expect(detail).toMatch(/no parameter limt.*limit/);
  });
});

describe("handles", () => {
  test("are resolved at any depth", async () => {
    const thread = app.thread();
    await thread.call("keep", { content: [{ id: "007" }] });
    const { extra } = await echoed(
      { place: "x", extra: { deep: [{ rows: "@state:item_1" }] } },
      thread,
    );
    expect(extra).toEqual({ deep: [{ rows: [{ id: "007" }] }] });
  });

  const FITS = /would fit: @state:points_1\.$/;
  const FITS_OR_PLACE = /would fit: @state:points_1\. get_place stores a named place as one\.$/;

  test.each([
    [{ type: "Point", coordinates: [1, 2] }, "handle_required", FITS_OR_PLACE],
    [undefined, "handle_required", FITS_OR_PLACE],
    ["@state:nothing", "unknown_handle", FITS],
    ["@state:item_1", "wrong_kind", FITS],
  ])(
    "%j for a handle-only parameter is refused with those that fit",
    async (layer, kind, ending) => {
      const thread = app.thread();
      await thread.ask("/scatter points=1\n/keep content=1");
      const { error, detail } = await thread.attempt("measure", { layer });
      expect(error).toBe(kind);
      expect(detail).toMatch(ending);
    },
  );

  test("do not reach into another thread", async () => {
    await app.thread().call("scatter", { points: 1 });
    expect((await app.thread().attempt("measure", { layer: "@state:points_1" })).error).toBe(
      "unknown_handle",
    );
  });

  test("leave a lineage and activities that name what was read", async () => {
    const thread = app.thread();
    await thread.ask("/scatter points=1\n/scatter points=2");
    const { activities, calls } = await thread.ask("/measure layer=@state:probe/scatter/points");
    expect((await thread.values()).at(-1).origin).toEqual({
      type: "call",
      doubts: [],
      callId: calls[0].id,
      arguments: { layer: "@state:points_2" },
      inputs: ["points_2"],
      sources: [],
    });
    expect(activities("state.consumed")).toMatchObject([
      { received: { layer: { key: "probe/scatter/points", kind: "layer", tool: "scatter" } } },
    ]);
    expect(activities("state.published")).toMatchObject([
      { toolCallId: calls[0].id, published: { size: "probe/measure/size" } },
    ]);
  });
});

test("a tool that throws is a failed result, and the thread goes on", async () => {
  const thread = app.thread();
  expect(await thread.attempt("crash")).toMatchObject({
    error: "tool_failed",
    detail: expect.stringContaining("the probe broke"),
  });
  expect(await echoed({ place: "Graz" }, thread)).toEqual({ place: "Graz" });
});

test("records keep their values as they were given", async () => {
  const thread = app.thread();
  const records = [
    {
      code: "01001",
      when: "01-02-03",
      at: "2024-05-01T10:00:00+02:00",
      day: "2025-03-01",
      share: 0.5,
      tags: ["a"],
    },
    {
      code: "0E8",
      when: "04-05-06",
      at: "2024-05-02T10:00:00+02:00",
      day: "2025-03-02",
      share: 2,
      tags: [],
    },
  ];
  await thread.call("keep", { content: records });
  expect(await thread.value("item_1")).toEqual(records);
});

test("GeoJSON with latitude first is refused with the right order", async () => {
  const { error, detail } = await app
    .thread()
    .attempt("keep", { content: { type: "Point", coordinates: [35.68, 139.76] } });
  expect([error, detail]).toEqual(["invalid_geojson", expect.stringContaining("longitude")]);
});

describe("inspect_state", () => {
  test("shows a table's origin, the rows that match and one cell", async () => {
    const thread = app.thread();
    await thread.call("keep", {
      content: Array.from({ length: 500 }, (_, n) => ({
        n,
        name: n === 321 ? "Drop Inn" : "other",
      })),
    });
    const inspect = async (given) =>
      (await thread.call("inspect_state", { key: "item_1", ...given })).text;
    expect(await inspect({})).toMatch(/500 rows.*Made by keep.*n BIGINT/s);
    expect(await inspect({ pattern: "drop in" })).toMatch(/1 row with.*"n":321/s);
    expect(await inspect({ path: "[321].name" })).toMatch(/"Drop Inn"$/);
    expect((await inspect({ pattern: "other" })).length).toBeLessThanOrEqual(2000);
  });

  test("walks a document, and names what is there when a path is wrong", async () => {
    const thread = app.thread();
    await thread.call("keep", { content: { river: { name: "Tagus", km: 1007 } } });
    expect((await thread.call("inspect_state", { key: "item_1", pattern: "tag" })).text).toContain(
      "river.name: Tagus",
    );
    expect(
      (await thread.attempt("inspect_state", { key: "item_1", path: "river.length" })).detail,
    ).toContain("name, km");
  });
});
