import { copyFile, mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeEach, describe, expect, it } from "vitest";
import { useApp } from "../support/app.ts";
import { lacks } from "../support/needs.ts";
import { startOutsideServer } from "../support/outside-server.ts";
import { overtureFile } from "../support/overture-files.ts";
import { expectSameReplay } from "../support/replay.ts";
import { CAFES, findCafes, NEWER_CAFES, RENTS } from "../support/replay-fixture.ts";
import { calling, useScriptedModel } from "../support/scripted-app.ts";

const folder = await mkdtemp(join(tmpdir(), "plumbline-replay-test-"));
const OVERTURE_PLACES = join(folder, "places.parquet");
const [older, newer] = [
  await overtureFile("place", CAFES),
  await overtureFile("place", NEWER_CAFES),
];
const model = useScriptedModel();
const outside = await startOutsideServer(["flows"]);
const app = useApp(() => ({ ...model.env, OVERTURE_PLACES, MCP_URL: outside.url }));
beforeEach(() => copyFile(older, OVERTURE_PLACES));
afterAll(() => Promise.all([outside.close(), rm(folder, { recursive: true })]));

const recipeOf = (thread) => app.json(`${thread.path}/recipe`);
const runAgain = (thread, swap, mapping) =>
  app.json(`${thread.path}/replays`, { json: { swap, mapping } });
const changeOf = (report, name) =>
  report.steps.flatMap(({ changes }) => changes).find((change) => change.name === name);

async function fingerprintsOf(...queries) {
  const thread = app.thread();
  for (const sql of queries) await thread.call("query", { sql });
  return (await recipeOf(thread)).steps.map(({ outputs }) => outputs[0].fingerprint);
}

describe("a recipe", () => {
  it("lists the calls that led to results, and leaves out failures and look-ups", async () => {
    const thread = app.thread();
    await findCafes(thread, model);
    await thread.call("inspect_state", { key: "places_1" });
    await thread.attempt("query", { sql: "FROM nowhere" });
    await thread.call("show_layer", { layer: "@state:places", color: "teal" });
    await thread.call("query", { sql: "SELECT name FROM places_1" });

    const text = await (await app.request(`${thread.path}/recipe`)).text();
    const { format, version, steps, answers } = JSON.parse(text);
    expect([format, version]).toEqual(["plumbline-recipe", 2]);
    expect(steps).toMatchObject([
      { tool: "get_place", inputs: {} },
      { tool: "get_search_area", arguments: { place: "@state:place_1" } },
      {
        tool: "places_within_area",
        outputs: [{ name: "places_1", rows: 4, rowKey: "id" }, { kind: "json" }],
      },
      { tool: "show_layer", arguments: { layer: "@state:places_1" }, outputs: [] },
      { tool: "query", inputs: { places_1: steps[2].outputs[0].fingerprint } },
    ]);
    expect(answers[0].figures.map((figure) => figure.text)).toContain("4");
    expect(text.length).toBeLessThan(10_000);
    await expectSameReplay(app, thread);
  });

  it("has fingerprints that ignore row order and the last digits of a sum, and nothing else", async () => {
    const [first, reversed, noisy, ...others] = await fingerprintsOf(
      "FROM (VALUES ('a', 0.3::DOUBLE), ('b', 0)) t(k, v)",
      "FROM (VALUES ('b', 0), ('a', 0.3::DOUBLE)) t(k, v)",
      "FROM (VALUES ('a', 0.1::DOUBLE + 0.2), ('b', '-0.0'::DOUBLE)) t(k, v)",
      "FROM (VALUES ('a', 0), ('b', 0.3::DOUBLE)) t(k, v)",
      "FROM (VALUES ('a', 0.30001::DOUBLE), ('b', 0)) t(k, v)",
      "FROM (VALUES ('a', 0.3::DOUBLE), ('b', NULL)) t(k, v)",
      "FROM (VALUES ('a', 0.3::DOUBLE), ('b', 0), ('b', 0), ('b', 0)) t(k, v)",
      "FROM (VALUES ('a', 0.3::DOUBLE), ('b', 0)) t(k, other)",
    );
    expect([reversed, noisy]).toEqual([first, first]);
    expect(new Set([first, ...others]).size).toBe(6);
  });

  it("holds no key from an address", async () => {
    const thread = app.thread();
    await thread.call("create_card", {
      title: "https://me:hunter2@example.org/a.csv?year=2024&api_key=sesame",
      data: "1",
    });
    for (const route of ["recipe", "method"]) {
      expect(await (await app.request(`${thread.path}/${route}`)).text()).not.toMatch(
        /hunter2|sesame/,
      );
    }
    expect((await recipeOf(thread)).steps[0].arguments.title).toMatch(
      /^https:\/\/REMOVED_\w+@example.org\/a.csv\?year=2024&api_key=REMOVED_\w+$/,
    );
  });

  it("is not there for an unknown thread", async () => {
    for (const route of ["recipe", "method", "bundle"]) {
      expect((await app.request(`/threads/nobody/${route}`)).status).toBe(404);
    }
  });
});

describe("run again", () => {
  it("on newer data gives the rows added, removed and altered, and the figures that moved", async () => {
    const thread = app.thread();
    await findCafes(thread, model);
    const asked = model.requests.length;
    await copyFile(newer, OVERTURE_PLACES);

    const report = await runAgain(thread);
    expect(report.same).toBe(false);
    expect(report.steps.map(({ status }) => status)).toEqual(["same", "same", "changed"]);
    expect(changeOf(report, "places_1")).toMatchObject({
      display: "4 rows, now 5: 2 added, 1 removed, 1 altered",
      examples: [
        { change: "added", label: "Fig Tree" },
        { change: "added", label: "Gannet" },
        {
          change: "altered",
          label: "Bluebird",
          cells: [{ column: "confidence", was: "0.9", now: "0.8" }],
        },
        { change: "removed", label: "Dockside" },
      ],
    });
    const figures = Object.fromEntries(report.figures.map((figure) => [figure.text, figure]));
    expect(figures["4"]).toMatchObject({ status: "moved", was: 4, now: 5 });
    expect(report.figures.find(({ text }) => text.startsWith("100")).status).toBe("same");

    expect(model.requests).toHaveLength(asked);
    expect(await app.thread(report.threadId).rows("places_1")).toHaveLength(5);
    expect(await thread.rows("places_1")).toHaveLength(4);
  });

  it("leaves no thread behind when nothing changed", async () => {
    const thread = app.thread();
    await thread.upload("rents.csv", RENTS);
    const { total } = await app.json("/threads");
    expect(await runAgain(thread)).toMatchObject({
      same: true,
      summary: "Nothing changed. 1 step: 1 the same.",
    });
    expect((await app.json("/threads")).total).toBe(total);
  });

  it("with another file follows a figure to its row, wherever that now is", async () => {
    const thread = app.thread();
    await thread.upload("rents.csv", RENTS);
    model.script(
      calling("query", { sql: "FROM rents ORDER BY renters DESC" }),
      `${["Harbour: 4,820", "Hillside: 3,115", "Old Town: 1,260"]
        .map((line) =>
          line.replace(/(.*): (.*)/, "$1: {{$2 | renters FROM rows_1 WHERE district = '$1'}}"),
        )
        .join("\n")}\nIn all: {{9,195 | sum(renters) FROM rows_1}}`,
    );
    await thread.ask("Renters by district");
    await thread.upload("next.csv", "district,renters\nHillside,3115\nHarbour,2950\nMeadow,700\n");

    const { figures } = await runAgain(thread, { "rents.csv": "next" });
    const numbers = figures.filter(({ text }) => /\d/.test(text));
    expect(numbers.map(({ status, was, now }) => [status, was, now])).toEqual([
      ["moved", 4820, 2950],
      ["same", 3115, 3115],
      ["moved", 1260, null],
      ["moved", 9195, 6765],
    ]);
  });

  it.skipIf(lacks("spatial"))("runs a stored step that measures in degrees", async () => {
    const thread = app.thread();
    await thread.call("query", { sql: "SELECT 6 AS size" });
    // As it was stored before such SQL was refused.
    await app.services.database.query(
      "UPDATE thread_values SET facts = replace(facts::text, 'SELECT 6 AS size', $1)::json",
      ["SELECT ST_Area(ST_MakeEnvelope(0, 0, 2, 3))::INTEGER AS size"],
    );
    expect((await recipeOf(thread)).steps[0].arguments.sql).toContain("ST_Area");
    const report = await runAgain(thread);
    expect(report.steps).toMatchObject([{ status: "same" }]);
  });

  it("keeps later names when a step fails, and skips only what needs it", async () => {
    const thread = app.thread();
    await thread.upload("rents.csv", RENTS);
    await thread.call("query", { sql: "SELECT sum(renters) AS total FROM rents" });
    await thread.call("query", { sql: "SELECT district FROM rents" });
    await thread.call("query", { sql: "SELECT total * 2 AS twice FROM rows_1" });
    await thread.call("query", { sql: "SELECT count(*) AS n FROM rows_2" });
    await thread.upload("next.csv", RENTS.replace("renters", "tenants"));

    const report = await runAgain(
      thread,
      { rents: "next" },
      { rents: { columns: { renters: null } } },
    );
    expect(report.steps.map(({ status }) => status)).toEqual([
      "changed",
      "failed",
      "same",
      "skipped",
      "same",
      "same",
    ]);
    expect(changeOf(report, "rents").display).toContain(
      "new columns: tenants; columns gone: renters",
    );
    expect(report.steps[1].reason).toContain("renters");
    expect(report.steps[3].reason).toBe("It needs rows_1, which was not made.");
    expect(await app.thread(report.threadId).rows("rows_4")).toEqual([{ n: 3 }]);
  });

  it("finds rows picked by hand by what they are, and applies a filter afresh", async () => {
    const thread = app.thread();
    await thread.upload("rents.csv", RENTS);
    const select = (choice) =>
      app.json(`${thread.path}/selections`, { json: { table: "rents", ...choice } });
    await select({ rowNumbers: [0] });
    await select({ filters: [{ column: "renters", test: ">", value: 3000 }] });
    await thread.upload("next.csv", "district,renters\nMeadow,7000\nHillside,3115\nHarbour,2950\n");

    const again = app.thread((await runAgain(thread, { rents: "next" })).threadId);
    expect(await again.rows("selection_1")).toEqual([{ district: "Harbour", renters: 2950 }]);
    expect((await again.rows("selection_2")).map(({ district }) => district)).toEqual([
      "Meadow",
      "Hillside",
    ]);
  });

  it("counts repeated rows in a table with no key", async () => {
    const thread = app.thread();
    await thread.upload("visits.csv", "kind,cost\na,1.5\na,1.5\nb,2.5\nb,2.5\n");
    await thread.upload("next.csv", "kind,cost\nb,2.5\na,1.5\na,1.5\na,1.5\n");
    const report = await runAgain(thread, { visits: "next" });
    expect(changeOf(report, "visits").counts).toEqual({ added: 1, removed: 1, altered: 0 });
  });

  it("does not call an outside server, and goes on from its earlier result", async () => {
    const thread = app.thread();
    const [flows] = app.services.toolbox.toolsets.find(({ name }) => name === "keyed").tools;
    await thread.call(flows.name);
    const table = (await thread.values()).find(({ kind }) => kind === "table");
    await thread.call("query", { sql: `SELECT max(flow) AS peak FROM ${table.name}` });

    const { steps } = await expectSameReplay(app, thread, { skipped: [flows.name] });
    expect(steps[0].reason).toMatch(/outside server keyed.*saved result stands in/);
  });

  it("refuses to swap what is not an upload, and names the uploads", async () => {
    const thread = app.thread();
    await thread.upload("rents.csv", RENTS);
    const response = await app.request(`${thread.path}/replays`, {
      json: { swap: { rent: "rents" } },
    });
    expect([response.status, (await response.json()).detail]).toEqual([
      422,
      'There is no upload "rent" to swap. Uploads: rents.',
    ]);
  });
});
