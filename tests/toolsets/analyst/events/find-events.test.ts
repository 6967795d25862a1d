import { readFileSync } from "node:fs";
import { afterAll, afterEach, expect, test } from "vitest";
import { augustFires, eonetEvent, startFakeEonet } from "../../../support/fake-eonet.ts";
import { AEROSOL, FIRES, startFakeGibs, TRUE_COLOR } from "../../../support/fake-gibs.ts";
import { lacks, sharedData } from "../../../support/needs.ts";
import { expectSameReplay } from "../../../support/replay.ts";
import { calling, useScriptedApp } from "../../../support/scripted-app.ts";

const square = (a, b) => [
  [
    [a, b],
    [a + 0.25, b],
    [a + 0.25, b + 0.25],
    [a, b + 0.25],
    [a, b],
  ],
];
const flood = (id, country, corner) =>
  eonetEvent(id, `Flood in ${country} 11${id}`, "floods", [["2024-05-10", square(...corner)]], {
    closed: "2024-05-12",
  });
const storm = (id, title, ...seen) =>
  eonetEvent(
    id,
    title,
    "severeStorms",
    seen.map((each) => [...each, "kts"]),
    { source: "JTWC" },
  );
const daysAgo = (days) => new Date(Date.now() - days * 86_400_000).toISOString().slice(0, 10);

const EVENTS = [
  ...augustFires(2025),
  flood(20, "Croatia", [43.5, 16.25]),
  flood(21, "Malaysia", [116, 5.75]),
  flood(22, "Indonesia", [-7, 110]),
  flood(23, "Kenya", [37, -1]),
  // Either way round, this is in Turkey.
  flood(24, "Türkiye", [37.5, 39]),
  storm(
    30,
    "Storm Ada",
    ["2024-04-30", [10, 40], 120],
    ["2024-05-02", [19, 43.6], 60],
    ["2024-05-01", [13, 43.6], 80],
  ),
  storm(31, "Storm Bo", ["2024-04-29", [16.3, 43.6], 50], ["2024-05-03", [25, 47], 40]),
  storm(32, "Cyclone Cy", ["2024-05-05", [178, -17], 90], ["2024-05-06", [-178, -18], 95]),
  eonetEvent(40, "Old Wildfire", "wildfires", [[daysAgo(30), [20, 0]]]),
  eonetEvent(41, "New Volcano", "volcanoes", [[daysAgo(29), [20, 0]]], { closed: daysAgo(1) }),
];
const MAY = { start_date: "2024-05", end_date: "2024-05" };

const [eonet, gibs] = [await startFakeEonet(EVENTS), await startFakeGibs()];
const { app, model } = useScriptedApp({ ...eonet.env, ...gibs.env });
afterEach(() => void Object.assign(eonet, { events: EVENTS, intercept() {} }));
afterAll(() => Promise.all([eonet.close(), gibs.close()]));

/** `box` is the area: west, south, east, north. */
async function find(given, box) {
  const thread = app.thread();
  if (box) {
    const [w, s, e, n] = box;
    const coordinates = [
      [
        [w, s],
        [e, s],
        [e, n],
        [w, n],
        [w, s],
      ],
    ];
    await thread.upload("box.geojson", JSON.stringify({ type: "Polygon", coordinates }));
  }
  const { text } = await thread.call("find_events", { ...given, area: box && "@state:box" });
  const { features } = await thread.value("events_1");
  const events = features.map(({ properties, geometry }) => ({ ...properties, ...geometry }));
  return { text, events, titles: events.map(({ title }) => title) };
}

test("the smoke from last August's fires in Canada: the place, the dates and the layers", async () => {
  // The model knows no day and no layer but from what it is told.
  const told = (pattern) =>
    pattern
      .exec(model.requests.at(-1).messages.findLast(({ role }) => role === "tool").content)
      ?.slice(1);
  const month = { start_date: "2025-08", end_date: "2025-08" };
  model.script(
    {
      calls: [
        { name: "get_place", arguments: { place_name: "Canada" } },
        { name: "load_tools", arguments: { query: "wildfires" } },
      ],
    },
    calling("find_events", { category: "wildfires", ...month, area: "@state:place_1" }),
    () => {
      const [date] = told(/commonest date is ([\d-]+)/);
      const [below, id, above] = told(
        /(\w+) \(true colour\), (\w+) \(smoke aerosol\), (\w+) \(fires\)/,
      );
      return calling("show_nasa_layer", { id, date, opacity: 0.5, below, above });
    },
    "EONET lists {{4 | count(*) FROM events_1}} fires. The map shows {{14 August | arg_max(date, area_ha) FROM events_1}}, when the largest covered {{61,500 | max(area_ha) FROM events_1}} hectares.",
  );
  const thread = app.thread();
  const turn = await thread.ask("Show the smoke from last August's fires in Canada");
  expect(turn.calls.filter(({ error }) => error)).toEqual([]);
  expect(turn.calls[1].text).toContain("find_events");
  expect(
    (await thread.rows("events_1")).map(({ id, date, area_ha }) => [id, date, area_ha]),
  ).toEqual([
    ["EONET_2", "2025-08-14", 61_500],
    // 100,000 acres, each of 43,560 square feet.
    ["EONET_3", "2025-08-14", expect.closeTo((100_000 * 43_560 * 0.3048 ** 2) / 1e4, 2)],
    ["EONET_1", "2025-08-03", 18_200],
    ["EONET_4", "2025-08-31", 5300],
  ]);
  const { intent } = await thread.map();
  expect(intent.layers.map(({ id }) => id)).toEqual([TRUE_COLOR, AEROSOL, FIRES]);
  expect(intent.time.instant).toBe("2025-08-14");
  expect(intent.viewport.bbox.map(Math.round)).toEqual([-124, 49, -73, 62]);
  const [{ claims }] = turn.activities("answer.grounding");
  expect(claims.map(({ reason }) => reason)).toEqual([undefined, undefined, undefined]);
  expect(
    (await thread.values()).find(({ name }) => name === "events_1").origin.doubts.join(),
  ).toContain("not every one");
  await expectSameReplay(app, thread);
});

test("a flood's outline is put the right way round, by its numbers or else by its country", async () => {
  const { events, text } = await find({ category: "floods", ...MAY });
  expect(events.map(({ coordinates }) => coordinates[0][0])).toEqual([
    [16.25, 43.5],
    [116, 5.75],
    [110, -7],
    [37, -1],
    [39, 37.5],
  ]);
  expect(text).toContain('the place of "Flood in Türkiye 1124" unclear');
});

test("an area finds a flood that the service's box would miss, and a storm only if it passed in the period", async () => {
  const { events, titles, text } = await find(MAY, [16, 43, 17, 44]);
  expect(titles).toEqual(["Flood in Croatia 1120", "Storm Ada"]);
  expect(events[1]).toMatchObject({
    date: "2024-05-01",
    wind_knots: 80,
    first_seen: "2024-04-30",
    coordinates: [
      [13, 43.6],
      [19, 43.6],
    ],
  });
  expect(text).not.toContain("unclear");
});

test("a track takes the short way across the date line", async () => {
  const { events } = await find({ category: "Severe storms", ...MAY }, [-180, -20, -179, -15]);
  expect(events).toMatchObject([
    {
      title: "Cyclone Cy",
      coordinates: [
        [178, -17],
        [182, -18],
      ],
    },
  ]);
});

test("with no dates it is the last 30 days, open or closed", async () => {
  expect((await find({})).titles).toEqual(["New Volcano"]);
});

test("a fire with no size is a doubt on the total", async () => {
  eonet.events = [...EVENTS, eonetEvent(8, "Wildfire", "wildfires", [["2025-08-05", [20, 0]]])];
  const { text } = await find({ start_date: "2025-08", end_date: "2025-08" });
  expect(text).toContain("no area for 1 of these");
});

test("finding nothing gives a layer that SQL can still read", async () => {
  const thread = app.thread();
  expect((await thread.call("find_events", { category: "drought" })).text).toMatch(/^0 events/);
  await thread.call("query", {
    sql: "SELECT sum(area_ha) AS ha FROM events_1 WHERE year(date) > 0",
  });
  expect(await thread.rows("rows_1")).toEqual([{ ha: null }]);
});

test.each([
  [{ start_date: "2999" }, undefined, "invalid_dates"],
  [{ start_date: "08/01/2025" }, undefined, "invalid_dates"],
  [{ start_date: "2025", end_date: "2024" }, undefined, "invalid_dates"],
  [{ category: "fire" }, undefined, "invalid_arguments"],
  [MAY, "<html>Down for maintenance</html>", "unreachable"],
  [MAY, JSON.stringify({ events: EVENTS }).slice(0, 900), "unreachable"],
])("%j is refused, and nothing is stored: %#", async (given, body, error) => {
  eonet.intercept = () => body && new Response(body);
  const thread = app.thread();
  expect(await thread.attempt("find_events", given)).toMatchObject({ error });
  expect(await thread.values()).toEqual([]);
});

test("a list that was cut at our limit is not passed off as whole", async () => {
  eonet.events = Array(25_100).fill({ ...EVENTS[0], title: "", sources: [] });
  const result = await app.thread().attempt("find_events", { start_date: "2025" });
  expect(result).toMatchObject({ error: "too_large" });
});

test.skipIf(lacks("shared"))(
  "a recorded reply gives a row for each storm, not each observation",
  async () => {
    eonet.events = JSON.parse(
      readFileSync(sharedData("connections/eonet/events.json"), "utf8"),
    ).events;
    const { events } = await find({ start_date: "2025-09", end_date: "2025-09" });
    expect(events).toHaveLength(3);
    expect(events.find(({ id }) => id === "EONET_15547")).toMatchObject({
      wind_knots: 60,
      date: "2025-09-23",
      type: "LineString",
    });
  },
);
