import { join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { backUp, restore } from "../../src/postgres/backup.ts";
import { startApp } from "../support/app.ts";
import { createClient } from "../support/client.ts";
import { calling, useScriptedApp } from "../support/scripted-app.ts";

const PATIENTS = `patient,ward,age,lon,lat
Zenobia Quill,North,87,-9.13579,38.71357
Ysolde Brack,North,41,-9.15791,38.73579
Xavier Thrupp,South,63,-9.17913,38.69135`;
const CLINICS = "name,beds,lon,lat\nAlfama </script> clinic,12,-9.12,38.71\nBelém,30,-9.2,38.7";
const CELLS = /Zenobia|Ysolde|Thrupp|9\.13579|38\.6913|9\.1791/;

const signedIn = (name) => ({ authorization: `Basic ${btoa(`${name}:secret`)}` });
const { app, model } = useScriptedApp({
  AUTH_USERS: "ana:secret,bob:secret",
  BASEMAP_STYLE_URL: "http://127.0.0.1:9/style.json?key=basemap-key",
});
const owner = createClient(() => app.url, signedIn("ana"));
const share = (thread, json = {}) => owner.json(`${thread.path}/shares`, { json });

const dataIn = (html) => JSON.parse(html.match(/id="share-data">(.*?)<\/script>/s)[1]);
const opened = async ({ url }) => dataIn(await (await fetch(url)).text());
const claimsOf = ({ turns }) =>
  turns.flatMap(({ passages }) => passages.flatMap((it) => it.claims));
const namesOf = ({ values }) => values.map(({ value }) => value.name);

let thread;
beforeAll(async () => {
  thread = owner.thread();
  await thread.upload("patients.csv", PATIENTS);
  await thread.upload("clinics.csv", CLINICS);
  const wrong =
    "North has {{2 | n FROM rows_1 WHERE ward = 'North'}} patients, of {{3 | count(*) FROM patients}}. " +
    "The eldest is {{Bob | arg_max(patient, age) FROM patients}}, and one is {{41 | age FROM patients WHERE patient LIKE 'Ysolde%'}}. " +
    "See https://example.org/a?token=hunter2. The large clinic has {{30 | beds FROM clinics WHERE beds > 20}} beds.";
  model.script(
    calling("query", {
      sql: "SELECT ward, count(*) AS n FROM patients WHERE patient <> 'Thrupp' GROUP BY ward",
    }),
    calling("chart", { sql: "@state:patients", x: "patient", y: "age" }),
    calling("show_layer", { layer: "@state:patients", color_by: "patient" }),
    wrong,
    wrong,
  );
  await thread.ask("How many patients by ward?");
  await thread.call("query", { sql: "SELECT * FROM patients ORDER BY age" });
});

describe("a share", () => {
  test("opens with no login, and holds the answers, the map and each figure's rows", async () => {
    const { snapshot, basemapStyleUrl } = await opened(await share(thread));
    expect(namesOf(snapshot)).toEqual(["patients", "clinics", "rows_1", "spec_1", "rows_2"]);
    expect(snapshot.values[1].content.rows[0].name).toBe("Alfama </script> clinic");
    expect(snapshot.values[1].features.features).toHaveLength(2);
    const [{ text, claims }] = snapshot.turns[0].passages;
    expect(claims.map(({ start, end }) => text.slice(start, end))).toEqual([
      "2",
      "3",
      "Bob",
      "41",
      "30",
    ]);
    expect(snapshot.figures[claims[4].figure].parts).toMatchObject([
      { name: "clinics", total: 1, rowNumbers: [1], rows: [{ name: "Belém", beds: 30 }] },
    ]);
    expect(basemapStyleUrl).toBeUndefined();
    expect(JSON.stringify(snapshot)).not.toMatch(new RegExp(`hunter2|${thread.id}|"ana"`));
  });

  test("shows no withheld cell by any path, as a link or as a file", async () => {
    const json = { withhold: ["patients"], allow: ["rows_1", "spec_1"] };
    const made = await share(thread, json);
    const file = await owner.request(`${thread.path}/shares/file`, { json });
    expect(file.headers.get("content-disposition")).toMatch(/^attachment.*\.html/);
    expect(JSON.stringify(await opened(await share(thread)))).toMatch(CELLS);

    for (const { snapshot } of [await opened(made), dataIn(await file.text())]) {
      expect(JSON.stringify(snapshot)).not.toMatch(CELLS);
      expect(namesOf(snapshot)).toEqual(["clinics", "rows_1"]);
      expect(snapshot.map.viewport.bbox).toBeUndefined();
      expect(claimsOf(snapshot).map((it) => [it.reason, "figure" in it])).toEqual([
        [undefined, true],
        [undefined, false],
        ["contradicted", false],
        [undefined, false],
        [undefined, true],
      ]);
    }
  });

  test("leaves out the reply to commands that a button carried on", async () => {
    const other = owner.thread();
    await other.upload("patients.csv", PATIENTS);
    const { last } = await other.ask(
      "/get_place place_name=Springfield\n/list_sources table=patients",
    );
    const { answer } = await other.ask(last.outcome.interrupts[0].metadata.options[0]);
    expect(answer).toMatch(CELLS);
    const { snapshot } = await opened(await share(other, { withhold: ["patients"] }));
    expect(JSON.stringify(snapshot)).not.toMatch(CELLS);
    expect(snapshot.turns[1].abridged).toBe(true);
  });

  test("withholds what was made from a withheld table, whatever the body's media type", async () => {
    const body = JSON.stringify({ withhold: ["patients"] });
    const made = await owner.json(`${thread.path}/shares`, { method: "POST", body });
    expect(namesOf((await opened(made)).snapshot)).toEqual(["clinics"]);
  });

  test("keeps a withheld layer's categories out of a legend that it shared", async () => {
    const own = owner.thread();
    await own.upload("staff.csv", PATIENTS.replace("patient,", "name,"));
    await own.upload("clinics.csv", CLINICS);
    const layers = { layer: "@state:clinics", same_scale_as: "@state:staff" };
    await own.call("show_layer", { ...layers, color_by: "name" });
    const mapOf = async (json) => (await opened(await share(own, json))).snapshot.map;
    expect(JSON.stringify(await mapOf({}))).toMatch(CELLS);
    const [{ style }] = (await mapOf({ withhold: ["staff"] }))["plumbline:layers"];
    expect(style.color.classes.map(({ value }) => value).sort()).toEqual([
      "Alfama </script> clinic",
      "Belém",
    ]);
  });

  test("holds no words of the steps on withheld rows, even of a result that is let through", async () => {
    const own = owner.thread();
    await own.upload("patients.csv", PATIENTS);
    await own.upload("clinics.csv", CLINICS);
    await own.ask(`/query sql="FROM patients WHERE patient LIKE 'Zenobia%'" title="Zenobia alone"`);
    await own.ask(`${app.url}/Thrupp.csv`);
    await owner.json(`${own.path}/selections`, { json: { table: "rows_1", rowNumbers: [0] } });
    const title = "All but Ysolde";
    const sql =
      "SELECT ward, count(*) AS n, ST_Point(0, 0) AS geometry FROM selection_1 GROUP BY 1";
    model.script(
      calling("query", { sql, title }),
      calling("show_layer", { layer: "@state:rows_2", title }),
      calling("chart", { sql: "@state:rows_2", x: "ward", y: "n", title }),
      calling("query", { sql: "FROM clinics WHERE name <> 'Thrupp'", scratch: true }),
      "North has {{1 | n FROM rows_2 WHERE ward = 'North'}}.",
    );
    await own.ask("How many?");
    const json = { withhold: ["patients"], allow: ["rows_2", "spec_1"] };
    const { snapshot } = await opened(await share(own, json));
    expect(JSON.stringify(snapshot).match(/.{0,40}(Zenobia|Ysolde|Thrupp)/g)).toBeNull();
    expect(snapshot.turns.map(({ question }) => question)).toEqual([
      "/query",
      "A link",
      "How many?",
    ]);
    expect(snapshot.missing.map(({ title }) => title)).toEqual(["Patients", "Result 1"]);
    expect(snapshot.values.map(({ value }) => value.title)).toEqual([
      "clinics.csv",
      "Result 2",
      "Chart 1",
    ]);
    expect(claimsOf(snapshot)[0].source.how).toBe(
      "n in Result 2, where ward is “North”; patients.csv",
    );
    expect(snapshot.figures[0].parts[0].rows).toEqual([{ ward: "North", n: 1 }]);
  });

  test.each([
    ["equal", { breaks: [12, 21, 30] }],
    ["heat", { weight: { field: "beds", max: 30 } }],
  ])("keeps a withheld layer's numbers out of a shared %s scale", async (method, color) => {
    const own = owner.thread();
    await own.upload("wards.csv", PATIENTS.replace("age", "beds"));
    await own.upload("clinics.csv", CLINICS);
    const layers = { layer: "@state:clinics", same_scale_as: "@state:wards" };
    await own.call("show_layer", { ...layers, color_by: "beds", method, classes: 2 });
    const { map } = (await opened(await share(own, { withhold: ["wards"] }))).snapshot;
    expect(map["plumbline:layers"]).toMatchObject([{ style: { color } }]);
  });

  test.each([
    [{ withhold: ["patient"] }, 422],
    [{ withheld: ["patients"] }, 422],
    [{ seen: "something else" }, 409],
  ])("is not made from %j", async (json, status) => {
    expect((await owner.request(`${thread.path}/shares`, { json })).status).toBe(status);
  });

  test("is described beforehand", async () => {
    const { items, isLocal, seen } = await owner.json(`${thread.path}/shares/contents`);
    expect(isLocal).toBe(true);
    expect(items[1]).toMatchObject({ name: "clinics", rows: 2, onMap: true, figures: 1 });
    expect(items[3]).toMatchObject({ name: "spec_1", table: "patients" });
    await share(thread, { seen });
  });

  test("is the only page that another site may frame", async () => {
    const headers = { "sec-fetch-site": "cross-site", "sec-fetch-dest": "iframe" };
    const framed = await fetch((await share(thread)).url, { headers });
    expect(framed.status).toBe(200);
    expect(framed.headers.get("x-frame-options")).toBeNull();
    expect(framed.headers.get("content-security-policy")).toMatch(
      /^sandbox (?!.*(same-o|ancestors))/,
    );
    expect((await owner.request("/docs", { headers })).status).toBe(403);
    expect((await owner.request("/docs")).headers.get("x-frame-options")).toBe("SAMEORIGIN");
  });

  test("stays as it was, until its owner ends it or deletes the thread", async () => {
    const own = owner.thread();
    await own.upload("clinics.csv", CLINICS);
    const make = () => owner.json(`${own.path}/shares`, { method: "POST" });
    const [first, second] = [await make(), await make()];
    await own.upload("patients.csv", PATIENTS);
    expect(namesOf((await opened(first)).snapshot)).toEqual(["clinics"]);

    const end = (user) => user.request(`${own.path}/shares/${first.id}`, { method: "DELETE" });
    expect((await end(createClient(app.url, signedIn("bob")))).status).toBe(404);
    expect((await end(owner)).status).toBe(204);
    expect((await fetch(first.url)).status).toBe(404);
    expect((await owner.json(`${own.path}/shares`)).shares).toEqual([second]);
    await owner.request(own.path, { method: "DELETE" });
    expect((await fetch(second.url)).status).toBe(404);
  });

  test("holds 10,000 rows of a long table, and 1,000 behind a figure", async () => {
    const own = owner.thread();
    await own.upload("long.csv", `n\n${Array.from({ length: 12_000 }, (_, n) => n).join("\n")}`);
    model.script("There are {{7,000 | count(*) FROM long WHERE n >= 5000}} rows.");
    await own.ask("How many?");
    const { values, figures } = (await opened(await share(own))).snapshot;
    expect([values[0].content.rows.length, values[0].value.table.rows]).toEqual([10_000, 12_000]);
    expect([figures[0].parts[0].rows.length, figures[0].parts[0].total]).toEqual([1000, 7000]);
  });

  test("lists no card for a legend's breaks, and knows which rows have no place", async () => {
    const own = owner.thread();
    await own.upload("wells.csv", "depth,lon,lat\n3,1,1\n9,2,2\n4,,");
    await own.call("show_layer", { layer: "@state:wells", color_by: "depth" });
    await own.call("query", { sql: "FROM wells WHERE depth > 5" });
    const { snapshot } = await opened(await share(own));
    expect(namesOf(snapshot)).toEqual(["wells", "rows_1"]);
    expect(snapshot.values[1].value.origin.inputs).toEqual(["wells"]);
    expect(snapshot.values[0].value.table).toMatchObject({ rows: 3, unplaced: 1 });
  });

  test("is opened only so often from one address, and other links still open", async () => {
    const statuses = [];
    for (let opening = 0; opening <= 300; opening++)
      statuses.push((await fetch(`${app.url}/s/ended`, { method: "HEAD" })).status);
    expect(statuses.slice(-2)).toEqual([404, 429]);
    expect((await opened(await share(thread))).snapshot.turns).not.toEqual([]);
  });

  test("comes back from a backup, at the address in PUBLIC_URL", async () => {
    const made = await share(thread);
    const file = join(app.env.DATA_DIR, "backup.gz");
    await backUp(app.services.database, file);
    const other = await startApp({
      AUTH_USERS: "ana:secret",
      PUBLIC_URL: "https://maps.example.org/",
    });
    try {
      await restore(other.services.database, file);
      const restored = await opened({ url: `${other.url}/s/${made.id}` });
      expect(restored.snapshot).toEqual((await opened(made)).snapshot);
      const client = createClient(other.url, signedIn("ana"));
      const { shares } = await client.json(`${thread.path}/shares`);
      expect(shares[0].url).toBe(`https://maps.example.org/s/${made.id}`);
      expect((await client.json(`${thread.path}/shares/contents`)).isLocal).toBe(false);
    } finally {
      await other.close();
    }
  });
});
