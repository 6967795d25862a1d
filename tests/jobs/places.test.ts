import { afterAll, expect, test } from "vitest";
import { useApp } from "../support/app.ts";
import { startFakeOverture } from "../support/fake-overture.ts";
import { onMainStreet, worldFiles } from "../support/overture-world.ts";
import { MUSEUM } from "../support/places-fixture.ts";
import { expectSameReplay } from "../support/replay.ts";
import { calling, useScriptedModel } from "../support/scripted-app.ts";

const fake = await startFakeOverture(await worldFiles());
const model = useScriptedModel();
const app = useApp(() => ({ ...model.env, ...fake.env }));
afterAll(() => fake.close());

const together = (...steps) => ({ calls: steps.flatMap(({ calls }) => calls) });
const within = (buffer_km, category) => [
  calling("get_search_area", { place: "@state:place", buffer_km }),
  calling("places_within_area", { category, area: "@state:search_area", limit: 3 }),
];

/** One turn in which the model makes these replies. No call may fail unless `failing` says so. */
async function turn(thread, question, replies, { failing = [] } = {}) {
  model.script(...replies);
  const result = await thread.ask(question);
  expect(result.calls.flatMap(({ error }) => error ?? [])).toEqual(failing);
  return result;
}

test("cafes near a landmark, then a smaller radius, then without the chains", async () => {
  const thread = app.thread();
  const find = calling("get_place", { place_name: "Ferry Building", near: "San Francisco" });
  const first = await turn(thread, "Cafes within 1 km of the Ferry Building", [
    together(find, ...within(1, "cafes")),
    "There are {{7 | count(*) FROM places_1}}, counting coffee shops as cafes.",
  ]);
  expect(first.calls[2].text).toMatch(
    /Found 7 places within 1 km of Ferry Building.*4 coffee_shop, 3 cafe/,
  );
  expect(first.calls[2].text).toContain("(the first 3 of 7 rows)");

  await turn(thread, "Make it 500 m", [
    together(...within(0.5, "cafes")),
    "There are {{5 | count(*) FROM places_2}}.",
  ]);
  expect(await thread.rows("places_2")).toHaveLength(5);
  const shown = (await thread.map()).intent["plumbline:layers"].filter(({ visible }) => visible);
  expect(shown.map(({ id }) => id)).toEqual(["place_1", "search_area_2", "places_2"]);

  await turn(thread, "Drop the chains", [
    calling("query", { sql: "FROM places_2 WHERE brand IS NULL" }),
    "That leaves {{3 | count(*) FROM rows_1}}.",
  ]);
  expect((await thread.rows("rows_1")).map(({ name }) => name)).toEqual([
    "Pier Cafe",
    "Clock Tower Coffee",
    "Quay Cafe",
  ]);
  await expectSameReplay(app, thread);
});

test("pharmacies in an ambiguous town, then the chosen one, then by brand", async () => {
  const thread = app.thread();
  const bare = calling("get_place", { place_name: "Springfield" });
  await turn(thread, "Pharmacies in Springfield", [bare]);
  const { options } = (await thread.read()).interrupts[0].metadata;

  const place_name = options.find((option) => option.includes("Illinois"));
  const search = calling("places_within_area", { category: "pharmacies", area: "@state:place" });
  const chosen = await turn(thread, "The Illinois one", [
    together(calling("get_place", { place_name }), search),
    "There are {{4 | count(*) FROM places_1}}.",
  ]);
  expect(chosen.calls[1].text).toContain("Found 4 places in Springfield");

  const sql = "SELECT brand, count(*) AS n FROM places_1 GROUP BY brand ORDER BY n DESC, brand";
  const last = await turn(thread, "By brand", [
    together(bare, calling("query", { sql })),
    "Walgreens has the most.",
  ]);
  expect(last.calls[0].text).toContain("Found Springfield, Illinois");
  expect(await thread.rows("rows_1")).toEqual([
    { brand: "Walgreens", n: 2 },
    { brand: "CVS", n: 1 },
    { brand: null, n: 1 },
  ]);
  await expectSameReplay(app, thread);
});

test("200 clinic addresses are located, and the doubtful ones listed", async () => {
  const thread = app.thread();
  const spellings = ["N Main St", "North Main Street", "n. main st., Suite 4"];
  const sound = Array.from({ length: 191 }, (_, n) => [
    `${n + 1} ${spellings[n % 3]}`,
    "Springfield",
    "IL",
    "62701",
  ]);
  const awkward = [
    ["7 Oak Lane", "Springfield", "IL", "62704", "exact"],
    ["12 Washingtn Ave", "Springfield", "IL", "62701", "close"],
    ["5 N Main St", "Springfield", "IL", "62999", "close"],
    ["250 N Main St", "Springfield", "IL", "62701", "street"],
    ["7 Oak Lane", "Springfield", "IL", "", "ambiguous"],
    ["5 N Main St", "Springfield", "", "", "ambiguous"],
    ["5 S Main St", "Springfield", "IL", "62701", "none"],
    ["PO Box 12", "Springfield", "IL", "62701", "none"],
    ["", "", "", "", "none"],
  ];
  const lines = [...sound, ...awkward].map((cells, n) =>
    [`c${n}`, ...cells.slice(0, 4)].map((cell) => `"${cell}"`).join(),
  );
  await thread.upload("clinics.csv", ["clinic,street,city,state,zip", ...lines].join("\n"));

  const locate = calling("geocode_table", {
    table: "@state:clinics",
    columns: ["street", "city", "state", "zip"],
  });
  const { calls } = await turn(thread, "Locate them", [locate, "Most are placed."]);
  expect(calls[0].text).toContain("Placed 195 of 200 rows: 192 exact");
  const { features } = await thread.value("located");
  expect(features.slice(0, 191).map(({ geometry }) => geometry.coordinates)).toEqual(
    sound.map((_, n) => onMainStreet(n + 1)),
  );
  expect(
    features
      .slice(191)
      .map(({ properties, geometry }) => [properties.match_quality, geometry !== null]),
  ).toEqual(
    awkward.map(([, , , , quality]) => [quality, !["ambiguous", "none"].includes(quality)]),
  );

  const sql = "SELECT clinic, match_note FROM located_1 WHERE match_quality <> 'exact'";
  await turn(thread, "List the doubtful ones", [
    calling("query", { sql }),
    "These {{8 | count(*) FROM rows_1}} are doubtful.",
  ]);
  expect((await thread.rows("rows_1")).filter((row) => row.match_note)).toHaveLength(8);
  await expectSameReplay(app, thread);
});

test("a count that looks high, its duplicates, and a recount", async () => {
  const thread = app.thread();
  const find = calling("get_place", { place_name: MUSEUM.name });
  const { calls } = await turn(thread, "Hospitals near the museum", [
    together(find, ...within(0.25, "hospitals")),
    "There are {{5 | count(*) FROM places_1}}.",
  ]);
  expect(calls[2].text).toMatch(
    /Found 5 places.*2 likely duplicates \(a matching name within 100 m.*1 place of low confidence.*out gives 2 places/,
  );

  const sql =
    "SELECT a.name, b.name AS same_as FROM places_1 a JOIN places_1 b ON a.duplicate_of = b.id ORDER BY a.distance_m";
  await turn(thread, "That looks high. Show duplicates", [
    calling("query", { sql }),
    "These are the duplicates.",
  ]);
  expect(await thread.rows("rows_1")).toEqual([
    { name: "ST BRENDANS HOSPITAL", same_as: "St. Brendan's Hospital" },
    { name: "St. Brendan's Hospital Emergency", same_as: "St. Brendan's Hospital" },
  ]);

  const recount =
    "SELECT count(*) AS listed, count(*) FILTER (duplicate_of IS NULL) AS distinct_places FROM places_1";
  await turn(thread, "Recount", [
    calling("query", { sql: recount }),
    "Of {{5 | listed FROM rows_2}} listed, {{3 | distinct_places FROM rows_2}} are distinct.",
  ]);
  expect(await thread.rows("rows_2")).toEqual([{ listed: 5, distinct_places: 3 }]);
  await expectSameReplay(app, thread);
});
