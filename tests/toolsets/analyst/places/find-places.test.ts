import { afterAll, expect, test } from "vitest";
import { useApp } from "../../../support/app.ts";
import { SNOW, startFakeGibs } from "../../../support/fake-gibs.ts";
import { FERRY_BUILDING, MUSEUM, placesFixture } from "../../../support/places-fixture.ts";
import { expectSameReplay } from "../../../support/replay.ts";
import { calling, useScriptedModel } from "../../../support/scripted-app.ts";

const gibs = await startFakeGibs();
const model = useScriptedModel();
const app = useApp(async () => ({
  ...model.env,
  ...gibs.env,
  OVERTURE_PLACES: await placesFixture(),
}));
afterAll(() => gibs.close());

const cafes = (place, within) => calling("find_places", { category: "cafes", place, within });
const lastSent = () => model.requests.at(-1).messages.at(-1);

test("find_places is one call that stores the place, the area and what is in it, and replays", async () => {
  const thread = app.thread();
  model.script(
    cafes(MUSEUM.name, "250 m"),
    "There are {{14 | count(*) FROM places_1}} cafes within 250 m.",
  );
  const { calls, activities } = await thread.ask("Cafes near the museum");
  expect(calls).toMatchObject([
    { stored: { place: "place_1", search_area: "search_area_1", places: "places_1" } },
  ]);
  expect(model.requests).toHaveLength(2);
  expect(lastSent()).toMatchObject({
    name: "find_places",
    content: expect.stringContaining("Found 14 places"),
  });
  expect(activities("answer.grounding")[0].claims).toMatchObject([
    { source: { name: "places_1" } },
  ]);
  await expectSameReplay(app, thread);

  model.script(cafes("@state:place", "0.1km"), "Done.");
  await thread.ask("Make it 100 m");
  expect(await thread.rows("places_2")).toHaveLength(6);
});

test("two in one step each search their own place, in their own units", async () => {
  const thread = app.thread();
  const both = [cafes(MUSEUM.name, "330 feet"), cafes(FERRY_BUILDING.name, "0.3 miles")];
  model.script({ calls: both.flatMap(({ calls }) => calls) }, "Done.");
  await thread.ask("Compare them");
  expect([(await thread.rows("places_1")).length, (await thread.rows("places_2")).length]).toEqual([
    6, 5,
  ]);
});

test.each(["500", 500, "1,5 km", "a short walk"])(
  "a radius of %j is refused, not guessed",
  async (within) => {
    model.script(cafes(MUSEUM.name, within), "Sorry.");
    const { calls } = await app.thread().ask("Cafes");
    expect(calls).toMatchObject([
      { name: "find_places", detail: expect.stringContaining("a number and a unit") },
    ]);
  },
);

test("a landmark with no distance is refused, naming the place that was found", async () => {
  model.script(cafes(MUSEUM.name), cafes("@state:place_1", "250 m"), "They are on the map.");
  const { calls } = await app.thread().ask("Cafes");
  expect(calls).toMatchObject([
    { text: expect.stringMatching(/@state:place_1 has no boundary.*distance as within/) },
    { stored: { places: "places_1" } },
  ]);
});

test("an ambiguous place is a question, whose button finishes the search", async () => {
  const thread = app.thread();
  model.script(cafes("Springfield", "1 km"), "Done.");
  const { calls, last } = await thread.ask("Cafes in Springfield");
  const illinois = "Springfield, Illinois, United States";
  expect([calls[0].error, model.requests.length]).toEqual([undefined, 1]);
  expect(last.outcome.interrupts[0].metadata.options).toContain(illinois);

  expect((await thread.ask(illinois)).answer).toBe("Done.");
  expect((await thread.rows("place_1"))[0].longitude).toBeCloseTo(-89.65, 1);
});

test("show_nasa_layer puts a layer on the map, and keeps the view", async () => {
  const thread = app.thread();
  await thread.call("get_place", { place_name: "Lisbon" });
  const { viewport } = (await thread.map()).intent;
  model.script(calling("show_nasa_layer", { id: SNOW, date: "2022-01-15", opacity: 0.5 }), "Done.");
  await thread.ask("Snow");
  expect((await thread.map()).intent).toMatchObject({
    viewport,
    layers: [{ id: SNOW, opacity: 0.5 }],
    time: { instant: "2022-01-15" },
  });
});

test("what find_places stores is named, replaced and written to a recipe as by the tools that it runs", async () => {
  const thread = app.thread();
  const cafes = { category: "cafes", place: MUSEUM.name };
  const { text } = await thread.call("find_places", { ...cafes, within: "250 m" });
  expect(text).toContain("Found 14 places within 250 m");
  await thread.call("find_places", { ...cafes, within: "100 m" });

  expect(await thread.rows("duckdb-analyst/places_within_area/places")).toHaveLength(6);
  const layers = (await thread.map()).intent["plumbline:layers"];
  expect(layers.filter(({ visible }) => visible).map(({ id }) => id)).toEqual([
    "place_2",
    "search_area_2",
    "places_2",
  ]);
  const { steps } = await app.json(`${thread.path}/recipe`);
  expect(steps.slice(3).map(({ tool }) => tool)).toEqual([
    "get_place",
    "get_search_area",
    "places_within_area",
  ]);
});
