import { expect, test } from "vitest";
import { useApp } from "../../../support/app.ts";
import { MUSEUM, placesFixture } from "../../../support/places-fixture.ts";

const app = useApp(async () => ({ OVERTURE_PLACES: await placesFixture() }));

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
