import { describe, expect, test } from "vitest";
import { useApp } from "../../../support/app.ts";
import { travel } from "../../../support/overture-files.ts";
import { MUSEUM, placesFixture } from "../../../support/places-fixture.ts";

const app = useApp(async () => ({
  OVERTURE_PLACES: await placesFixture(),
  DUCKDB_EXTENSION_DIR: "/nonexistent",
}));

async function around(place_name, buffer_km) {
  const thread = app.thread();
  await thread.call("get_place", { place_name });
  await thread.call("get_search_area", { place: "@state:place", buffer_km });
  const search = async (category, more) => {
    const result = await thread.attempt("places_within_area", {
      category,
      area: "@state:search_area",
      ...more,
    });
    return { ...result, rows: result.error ? [] : await thread.rows("places") };
  };
  return { thread, search };
}

const names = ({ rows }) => rows.map(({ name }) => name);

describe("places_within_area, with no spatial extension", () => {
  test("stores every open cafe and coffee shop, nearest first, and gives the total", async () => {
    const { thread, search } = await around(MUSEUM.name);
    const { text, rows } = await search("cafes", { limit: 3 });
    expect(rows.map((row) => row.distance_m)).toEqual([
      12, 30, 50, 60, 80, 90, 110, 120, 140, 150, 170, 180, 200, 235,
    ]);
    expect(rows[0]).toMatchObject({
      name: "Cafe 5",
      category: "cafe",
      confidence: 0.9,
      brand: null,
    });
    expect(text).toContain(`Found 14 places within 250 m of ${MUSEUM.name}`);
    expect(text).toContain("8 coffee_shop, 6 cafe");
    expect(text).toContain("(the first 3 of 14 rows)");

    const stored = (await thread.values()).find(({ name }) => name === "places_1");
    expect(stored.title).toBe(`Cafes within 250 m of ${MUSEUM.name}`);
    expect(stored.origin.sources).toEqual([
      expect.objectContaining({ licence: expect.stringContaining("CDLA") }),
    ]);
    const [, south, , north] = (await thread.map()).intent.viewport.bbox;
    expect(north).toBeCloseTo(travel(MUSEUM.at, 250, 0)[1], 6);
    expect(south).toBeCloseTo(travel(MUSEUM.at, 250, 180)[1], 6);
  });

  test("reads everyday words, codes, lists, brands and names", async () => {
    const { search } = await around(MUSEUM.name);
    expect(names(await search("Restaurants"))).toEqual(["Café Łódź", "Slice House", "La Esquina"]);
    expect(names(await search("chemists"))).toEqual(["Walgreens", "Third Street Chemist"]);
    expect(names(await search("bars"))).toEqual(["The Last Word"]);
    expect(names(await search("mexican"))).toEqual(["La Esquina"]);
    expect(names(await search("gyms or supermarkets"))).toEqual(["Fresh Market", "Iron Works"]);
    expect((await search("coffee_shop")).rows).toHaveLength(8);
    expect(names(await search("peets coffee"))).toEqual(["Peet's on Mission"]);
    expect(names(await search("cafe", { name: "STARBUCKS" }))).toEqual(["Starbucks"]);
    expect(names(await search("all"))).toContain("Unlabelled Door");
  });

  test("tells a category with no places from a word that it does not know", async () => {
    const { search } = await around(MUSEUM.name);
    expect((await search("libraries")).text).toContain("Found 0 places");
    expect(await search("resturant")).toMatchObject({
      error: "unknown_category",
      detail: expect.stringMatching(/Close categories here: restaurant/),
    });
    expect((await search("x') OR true --")).error).toBe("unknown_category");
  });

  test("searches for the terms that it knows, and doubts the count for the rest", async () => {
    const { thread, search } = await around(MUSEUM.name);
    expect(names(await search("bars or vape shops"))).toEqual(["The Last Word"]);
    expect((await thread.values()).find(({ name }) => name === "places_1").origin.doubts).toEqual([
      expect.stringMatching(/^"vape shops" is not the category/),
    ]);
  });

  test("tells a list from a name that has the same words", async () => {
    const { search } = await around(MUSEUM.name);
    // One is called "St. Brendan's Hospital Emergency".
    expect((await search("hospital/emergency")).rows).toHaveLength(5);
    expect((await search("hospital, emergency")).rows).toHaveLength(5);
    expect(names(await search("bars, gyms, and supermarkets"))).toHaveLength(3);
    expect(names(await search("bars or ???"))).toEqual(["The Last Word"]);
    expect(names(await search("Starbucks and Peet's"))).toHaveLength(2);
    expect((await search("Corner & Barrel")).error).toBe("unknown_category");
  });

  test("doubts a search by name where a category has the word", async () => {
    const { search } = await around(MUSEUM.name);
    expect((await search("art")).text).toContain("may miss places of these kinds: art_museum.");
  });

  test("says whether none found is for want of any data", async () => {
    const { text } = await (await around(MUSEUM.name)).search("libraries");
    expect(text).toMatch(/The area has \d+ places of other kinds/);
    const { search } = await around("37.76, -122.45");
    for (const category of ["cafes", "vape shops"])
      expect((await search(category)).text).toContain("no places of any kind");
  });

  test("refuses an area that the extract does not cover, and warns of one that it half covers", async () => {
    expect((await (await around("38.71, -9.14")).search("cafe")).error).toBe("not_covered");
    expect((await (await around(MUSEUM.name, 5)).search("cafe")).text).toContain("may be too low");
  });

  test("asks for a radius when the area is a point", async () => {
    const { thread } = await around(MUSEUM.name);
    const result = await thread.attempt("places_within_area", {
      category: "cafe",
      area: "@state:place",
    });
    expect(result).toMatchObject({
      error: "invalid_area",
      detail: expect.stringContaining("get_search_area"),
    });
  });

  test("goes by true distance at the edge of a circle, between its corners too", async () => {
    const thread = app.thread();
    const site = travel(travel(MUSEUM.at, 265, 200), 9999, 38);
    await thread.upload("sites.csv", `lon,lat\n${site}`);
    const found = async (buffer_km) => {
      await thread.call("get_search_area", { place: "@state:sites", buffer_km });
      await thread.call("places_within_area", { category: "cafe", area: "@state:search_area" });
      return (await thread.rows("places")).filter(({ name }) => name === "Just Outside Cafe");
    };
    expect(await found(9.9991)).toMatchObject([{ distance_m: 9999 }]);
    expect(await found(9.9989)).toEqual([]);
  });

  test("searches round each row of a layer, and counts a place in two circles once", async () => {
    const thread = app.thread();
    const rows = [MUSEUM.at, travel(MUSEUM.at, 20, 0), [-122.3937, 37.7955]].map(
      (at, n) => `00${n},${at}`,
    );
    await thread.upload("stores.csv", ["code,lon,lat", ...rows, "003,,"].join("\n"));
    const buffered = await thread.call("get_search_area", {
      place: "@state:stores",
      buffer_km: 0.045,
    });
    expect(buffered.text).toContain("1 row has no location");
    expect((await thread.rows("search_area")).map(({ code }) => code)).toEqual([
      "000",
      "001",
      "002",
      "003",
    ]);

    await thread.call("places_within_area", {
      category: "cafe",
      name: "cafe",
      area: "@state:search_area",
    });
    const found = await thread.rows("places");
    expect(found.filter(({ name }) => name === "Cafe 5")).toMatchObject([
      { area_row: 1, distance_m: 12 },
    ]);
    expect(found.filter(({ area_row }) => area_row === 3)).toMatchObject([
      { name: "Pier Cafe", distance_m: 40 },
    ]);
  });
});

describe("get_search_area", () => {
  test.each([
    ["37.78, -122.4", 0, "above 0"],
    ["37.78, -122.4", -1, "from 0 to 500"],
    ["45, 10", 10_000, "from 0 to 500"],
    ["-87, 166.7", 400, "pole"],
  ])("refuses %s with %d km in words", async (place_name, buffer_km, words) => {
    const thread = app.thread();
    await thread.call("get_place", { place_name });
    expect(
      await thread.attempt("get_search_area", { place: "@state:place", buffer_km }),
    ).toMatchObject({
      error: "invalid_buffer",
      detail: expect.stringContaining(words),
    });
  });

  test("frames a circle across the date line the short way round", async () => {
    const { thread } = await around("-16.8, 179.98", 25);
    const [west, , east] = (await thread.map()).intent.viewport.bbox;
    expect(west).toBeCloseTo(179.745, 2);
    expect(east).toBeCloseTo(180.215, 2);
  });
});
