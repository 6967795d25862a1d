import { describe, expect, test } from "vitest";
import { collection, convertWithGdal, feature, point } from "../support/files.ts";
import { lacks } from "../support/needs.ts";
import { expectSameReplay } from "../support/replay.ts";
import { calling, useScriptedApp } from "../support/scripted-app.ts";

const { app, model } = useScriptedApp();

const TOWNS = "town;people;lat;lon\nAlt;5.412;48;11\nBerg;12.871;49;12\n";
const post = (thread, path, json = {}) => app.json(`${thread.path}/files/${path}`, { json });
const named = async (thread, name) => (await thread.values()).find((value) => value.name === name);
const layers = async (thread) =>
  (await thread.map()).intent["plumbline:layers"].map(({ id }) => id);

test("a value says how its file was read, and what each column holds", async () => {
  const thread = app.thread();
  await thread.upload("a.csv", "day,n\n2024-01-31,n/a\n2023-05-01,4\n");
  expect((await named(thread, "a")).file.columns).toEqual([
    { name: "day", type: "DATE", missing: 0, min: "2023-05-01", max: "2024-01-31" },
    { name: "n", type: "BIGINT", missing: 1, min: 4, max: 4 },
  ]);
});

test("a preview stores nothing", async () => {
  const thread = app.thread();
  await thread.upload("towns.csv", TOWNS);
  const { cells, questions } = await post(thread, "towns/preview", { decimal: "," });
  expect([cells[0], questions]).toEqual([["Alt", "5412", "48", "11", "POINT (11 48)"], []]);
  expect(await thread.values()).toHaveLength(1);
});

test("a correction retires the old reading and marks what was made from it, until it is undone", async () => {
  const thread = app.thread();
  await thread.upload("towns.csv", TOWNS, { decimal: "." });
  await thread.call("query", { sql: "SELECT sum(people) AS n FROM towns" });
  await thread.call("query", { sql: "SELECT n * 2 AS n FROM rows_1" });
  await post(thread, "towns/reread", { decimal: "," });

  const refusal = { error: "replaced", detail: expect.stringContaining("Use towns_2") };
  expect(await thread.attempt("query", { sql: "FROM towns" })).toMatchObject(refusal);
  expect(await thread.attempt("show_layer", { layer: "@state:towns" })).toMatchObject(refusal);
  expect((await named(thread, "rows_2")).origin.doubts).toEqual([
    expect.stringContaining("rests on towns"),
  ]);
  const branch = app.thread(
    (await app.json(`${thread.path}/branches`, { json: { turns: 1 } })).threadId,
  );
  expect((await named(branch, "rows_1")).origin.doubts).toEqual([]);
  await branch.call("query", { sql: "SELECT people FROM towns" });

  await post(thread, "towns_2/undo");
  expect((await named(thread, "rows_2")).origin.doubts).toEqual([]);
  expect(await layers(thread)).toEqual(["towns"]);
  await thread.call("query", { sql: "SELECT people FROM towns" });
  expect((await thread.attempt("query", { sql: "FROM towns_2" })).detail).toContain("Use towns in");
});

test("the agent puts the file's question to the user, and a replay reuses the answer", async () => {
  const thread = app.thread();
  await thread.upload("towns.csv", TOWNS);
  model.script(
    calling("reread_file", { table: "@state:towns" }),
    calling("query", { sql: "SELECT sum(people) AS n FROM towns_2" }),
    "Done.",
  );
  const asked = await thread.ask("How many people?");
  expect(JSON.stringify(asked.last)).toContain("The decimal mark is a comma (5.412: 5412)");
  await thread.ask("The decimal mark is a comma (5.412: 5412)");
  expect(await thread.rows("rows_1")).toEqual([{ n: 18_283 }]);
  expect((await named(thread, "rows_1")).origin.doubts).toEqual([]);
  expect(await layers(thread)).toEqual(["towns_2"]);
  await expectSameReplay(app, thread);
});

describe.skipIf(lacks("spatial") || lacks("gdal"))("a shapefile's loose parts", () => {
  const source = { "in.json": collection([feature(point(19.4, 51.7), { name: "Łódź, Gdańsk" })]) };
  const written = () =>
    convertWithGdal(source, ["a.shp", "in.json", "-t_srs", "EPSG:2180", "-lco", "ENCODING=UTF-8"]);
  const expected = {
    properties: { name: "Łódź, Gdańsk" },
    geometry: { coordinates: [expect.closeTo(19.4), expect.closeTo(51.7)] },
  };

  test("sent together are one layer", async () => {
    const [thread, files, body] = [app.thread(), await written(), new FormData()];
    for (const name of ["a.dbf", "a.shp", "a.prj", "a.shx"])
      body.append("file", new Blob([files[name]]), name);
    await app.json(`${thread.path}/files`, { method: "POST", body });
    expect((await thread.value("a")).features).toMatchObject([expected]);
  });

  test("sent one by one wait for each other, and a late .prj corrects the layer", async () => {
    const [thread, files] = [app.thread(), await written()];
    const send = (name) => thread.upload(name, files[name]);
    expect((await send("a.shp")).notes.join()).toContain("its .shx and .dbf");
    await send("a.dbf");
    expect(await send("a.shx")).toMatchObject({ name: "a", kind: "table" });
    expect((await thread.value((await send("a.prj")).name)).features).toMatchObject([expected]);
  });
});
