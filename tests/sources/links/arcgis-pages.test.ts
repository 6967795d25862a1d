import { afterAll, beforeEach, describe, expect, onTestFinished, test } from "vitest";
import { crashes, ITEM_ID, startArcgis } from "../../support/fake-arcgis.ts";
import { linksIn } from "../../support/links.ts";
import { startLoopback } from "../../support/loopback.ts";
import { calling, useScriptedApp } from "../../support/scripted-app.ts";
import { select } from "../../support/sql.ts";

const ROWS = 250;
const small = { ...crashes(ROWS), maxRecordCount: 100 };
const fake = await startArcgis([small]);
/** A city's own domain, which answers every address with its page. */
const hub = await startLoopback(
  () => new Response('<!DOCTYPE html><html><script src="/opendata-ui/a.js">'),
);
afterAll(() => Promise.all([fake.close(), hub.close()]));
beforeEach(() => void fake.reset());
const { app, model } = useScriptedApp({
  ALLOWED_DATA_HOSTS: `${fake.host} ${new URL(hub.url).host}`,
  ARCGIS_PORTAL_URL: fake.url,
  ARCGIS_HUB_URL: fake.url,
});
const { load, refusal } = linksIn(app);

const idsOf = (rows) => rows.map((row) => row.OBJECTID);
const idsWhere = (test = () => true) =>
  small.features
    .filter(({ attributes, geometry }) => test(attributes, geometry))
    .map(({ attributes }) => attributes.OBJECTID);

test("a pasted link needs no model, and of a service's layers the user chooses", async () => {
  const { geometryType, ...table } = { ...crashes(3), id: 7, name: "Reports" };
  fake.layers = [small, table];
  const thread = app.thread();
  const asked = await thread.ask(` ${fake.service}\n`);
  expect(asked.answer).toContain("has 2 layers");
  await thread.ask("Reports");
  expect(model.requests).toEqual([]);
  expect((await app.json(thread.path)).title).toBe("Reports");
  expect(await thread.values()).toMatchObject([
    { name: "reports", kind: "table", table: { rows: 3 } },
  ]);
  expect(await refusal(fake.service, { layer: "Parks" })).toMatchObject({ error: "unknown_layer" });
  expect(await refusal(fake.layer(7), { layer: "Crashes" })).toMatchObject({
    error: "unknown_layer",
  });
});

describe("a page about a layer", () => {
  test.each([
    ["an item", () => `${fake.url}/home/item.html?id=${ITEM_ID}#overview`, "CC BY 4.0"],
    [
      "a Hub page by id",
      () => `${hub.url}/datasets/${ITEM_ID}_3/explore?location=41.8%2C-87.7%2C10`,
      "CC BY 4.0",
    ],
    ["a Hub page by name", () => `${hub.url}/datasets/lakeby::traffic-crashes/about`, "CC-BY-4.0"],
    ["a Hub page with no organisation", () => `${hub.url}/datasets/traffic-crashes`, "CC-BY-4.0"],
  ])("%s gives its rows and its terms", async (_, link, licence) => {
    const { rows, value } = await load(link());
    expect(rows).toHaveLength(ROWS);
    expect(value.origin.sources).toMatchObject([{ licence, credit: "Lakeby Police" }]);
    expect(value.origin.arguments.url).toBe(link());
  });

  test("an item may be a file, or a web map with a filter of its own", async () => {
    const layer = {
      title: "Fatal",
      url: fake.layer(),
      layerDefinition: { definitionExpression: "SEVERITY = 2" },
    };
    fake.items = {
      a: { title: "Budget", type: "CSV", data: "ward,sum\n1,5\n" },
      b: {
        title: "Safety",
        type: "Web Map",
        data: JSON.stringify({ operationalLayers: [{ title: "Group", layers: [layer] }] }),
      },
    };
    expect(await load(`${fake.url}/home/item.html?id=a`)).toMatchObject({
      rows: [{ ward: 1, sum: 5 }],
      value: { name: "budget" },
    });
    const { rows, value, text } = await load(`${fake.url}/apps/mapviewer/index.html?webmap=b`);
    expect(value.title).toMatch(/ with the link's where=SEVERITY = 2$/);
    expect(text).toContain("every row that meets the filter");
    expect(idsOf(rows)).toEqual(idsWhere(({ SEVERITY }) => SEVERITY === 2));
  });

  test("cannot lead to a private host", async () => {
    const other = await startLoopback(() => Response.json({}));
    onTestFinished(() => other.close());
    fake.items = {
      a: {
        title: "Inside",
        type: "Feature Service",
        url: `${other.url}/rest/services/A/FeatureServer`,
      },
    };
    expect(await refusal(`${fake.url}/home/item.html?id=a`)).toMatchObject({
      error: "forbidden_host",
    });
    expect(other.requests).toEqual([]);
  });
});

test("a kept link is refreshed with nobody there, though the layer has lost a column", async () => {
  const { thread, value, types } = await load(
    `${fake.layer()}/query?where=INJURED>0&outFields=*&returnGeometry=true&f=pjson`,
  );
  expect([value.file.corrections, types.DISTRICT]).toEqual([{}, "VARCHAR"]);
  await app.json("/library/accidents", {
    method: "PUT",
    json: { threadId: thread.id, value: value.name },
  });
  const next = crashes(4);
  fake.layers = [
    {
      ...next,
      fields: next.fields.filter(({ name }) => name !== "DISTRICT"),
      features: next.features.map(({ attributes: { DISTRICT, ...attributes }, geometry }) => ({
        attributes,
        geometry,
      })),
    },
  ];
  await app.json("/library/accidents/refresh", { json: {} });
  expect(await select(app.thread(), "SELECT count(*) AS n FROM accidents")).toEqual([{ n: 3 }]);
});

test("a link that a model asked for goes to the model", async () => {
  model.script(calling("ask_user", { question: "Which link?" }), "Thanks.");
  const thread = app.thread();
  await thread.ask("Load the crashes");
  expect(await thread.ask(fake.layer())).toMatchObject({ answer: "Thanks.", calls: [] });
});

test("a token is in no button, however many lists lead to the layer", async () => {
  fake.quirks = { token: "open/sesame==" };
  fake.layers = [small, { ...small, id: 4, name: "More" }];
  const url = `${fake.url}/arcgis/rest/services?token=open/sesame==`;
  model.script(
    ({ messages }) =>
      calling("load_url", {
        url: /http:\S+/.exec(messages.findLast(({ role }) => role === "user").content)[0],
      }),
    "Done.",
  );
  const thread = app.thread();
  const asked = await thread.ask(`Load ${url}`);
  await thread.ask("Crashes");
  expect(await thread.values()).toMatchObject([{ table: { rows: ROWS } }]);
  expect(JSON.stringify([asked.events, await thread.turns(), model.requests])).not.toContain(
    "sesame",
  );
});

test("a query for totals is loaded only if it is whole", async () => {
  const link = `${fake.layer()}/query?groupByFieldsForStatistics=DISTRICT&outStatistics=[{}]`;
  const reply = {
    fields: [small.fields[1], { name: "n", type: "esriFieldTypeInteger" }],
    features: [{ attributes: { DISTRICT: "11", n: 36 } }],
  };
  fake.intercept = () => Response.json(reply);
  expect((await load(link)).rows).toEqual([{ DISTRICT: "11", n: 36 }]);
  reply.exceededTransferLimit = true;
  expect(await refusal(link)).toMatchObject({ error: "incomplete" });
});
