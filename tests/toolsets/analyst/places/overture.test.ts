import { afterAll, describe, expect, onTestFinished, test } from "vitest";
import { useApp } from "../../../support/app.ts";
import { startFakeOverture } from "../../../support/fake-overture.ts";
import { startLoopback } from "../../../support/loopback.ts";
import { cityFiles, HELSINKI } from "../../../support/overture-cities.ts";
import { LISBON, onMainStreet, SPRINGFIELD, worldFiles } from "../../../support/overture-world.ts";
import { MUSEUM } from "../../../support/places-fixture.ts";

const hit = (coordinates, properties) => ({ geometry: { coordinates }, properties });
const PHOTON = {
  "Golden Gate Bridge": [
    hit([-81.7, 26.19], { name: "Golden Gate", osm_key: "place" }),
    hit([-122.4783, 37.8197], { name: "Golden Gate Bridge", osm_key: "man_made" }),
  ],
  "Eiffel Tower": [
    hit([2.2945, 48.8583], { name: "Eiffel Tower", city: "Paris", osm_value: "attraction" }),
  ],
  "Atlantis Tower": [hit([18.49, -33.56], { name: "Atlantis", osm_key: "place" })],
  "24 Rua Augusta, Lisbon": [
    hit([-9.137, 38.709], { housenumber: "24", street: "Rua Augusta", city: "Lisbon" }),
  ],
  "9 Rua Nova, Lisbon": [
    hit([-8.6, 41.1], { housenumber: "9", street: "Rua Nova", city: "Porto" }),
  ],
};

/** Without `lang`, Photon gives local names. */
const LOCAL = {
  "Tokyo Skytree": [hit([139.81, 35.71], { name: "東京スカイツリー" })],
  "Tour Eiffel": [hit([2.2945, 48.8583], { name: "Tour Eiffel" })],
};
const ENGLISH = {
  "Tokyo Skytree": [hit([139.81, 35.71], { name: "Tokyo Skytree" })],
  "Tour Eiffel": PHOTON["Eiffel Tower"],
};
let languages = ["en"];

const [world, cities] = [await worldFiles(), await cityFiles()];
for (const [type, file] of Object.entries(cities)) world[type].push(file);
const fake = await startFakeOverture(world);
const photon = await startLoopback((request) => {
  const { q, lang } = Object.fromEntries(new URL(request.url).searchParams);
  if (lang && !languages.includes(lang))
    return Response.json({ message: "Language is not supported" }, { status: 400 });
  return Response.json({ features: (lang ? ENGLISH : LOCAL)[q] ?? PHOTON[q] ?? [] });
});
const app = useApp({ ...fake.env, GEOCODER_URL: photon.url, DUCKDB_EXTENSION_DIR: "/nonexistent" });
afterAll(() => Promise.all([fake.close(), photon.close()]));

async function find(place_name, more, thread = app.thread()) {
  const result = await thread.attempt("get_place", { place_name, ...more });
  return { ...result, thread, place: result.error ? undefined : await thread.value("place") };
}

describe("landmarks", () => {
  test("a bare landmark is found from near, also after a question about Lisbon", async () => {
    const { thread } = await find("Lisbon");
    const { place } = await find("Golden Gate Bridge", { near: "San Francisco" }, thread);
    expect(place.geometry.coordinates).toEqual([-122.4786, 37.8199]);
  });

  test("with no near, the geocoder beats a partial match near the last place", async () => {
    const { thread } = await find("Lisbon");
    const { place } = await find("Golden Gate Bridge", {}, thread);
    expect(place.properties).toMatchObject({
      name: "Golden Gate Bridge",
      overture_id: expect.any(String),
    });
  });

  test("the geocoder's own point is used where Overture has none, but never a town of like name", async () => {
    expect((await find("Eiffel Tower")).text).toMatch(/Found Eiffel Tower, Paris.*Photon/);
    expect((await find("Atlantis Tower")).error).toBe("not_found");
  });

  test("the geocoder is asked in English, then for local names, and may have no English", async () => {
    expect((await find("Tokyo Skytree")).text).toContain("Found Tokyo Skytree");
    expect((await find("Tour Eiffel")).text).toContain("Found Tour Eiffel");
    languages = [];
    onTestFinished(() => {
      languages = ["en"];
    });
    expect((await find("Eiffel Tower")).text).toContain("Found Eiffel Tower");
  });

  test("a town in the name says where to look, and close rivals are reported", async () => {
    const { place, text, thread } = await find(MUSEUM.name);
    expect(place.properties).toMatchObject({
      name: MUSEUM.name,
      category: "art_museum",
      confidence: 0.95,
      websites: ["https://museum.example"],
    });
    expect(text).toContain(`Other matches: SFMOMA ${MUSEUM.name} (40 m away)`);

    for (const name of ["CAFE LODZ", "кафе лодзь", "ウッチ食堂"])
      expect((await find(name, {}, thread)).place.properties.name).toBe("Café Łódź");
    expect((await find("Fery Building", {}, thread)).text).toMatch(
      /Found Ferry Building.*is the closest/,
    );
    expect((await find("Cafe 6", {}, thread)).error).toBe("not_found");
    expect((await find("Shuttered Cafe", {}, thread)).error).toBe("not_found");
  });

  test("a qualifier is honoured, and asked about when it is ambiguous", async () => {
    expect((await find("Ferry Building, Lisbon")).error).toBe("not_found");
    expect((await find("CVS, Springfield")).detail).toContain(
      '"CVS, Springfield, Illinois, United States"',
    );
    expect((await find("CVS, Springfield, Illinois, United States")).place.properties.name).toBe(
      "CVS",
    );
  });
});

describe("divisions", () => {
  test("a city has its land boundary, and no outline that merely spans it is fetched", async () => {
    const { place, text, thread } = await find("Springfield, Illinois");
    expect(place.geometry.coordinates[0][0]).toEqual(SPRINGFIELD.box.slice(0, 2));
    expect(text).toContain("It has a boundary");
    const { sources } = (await thread.values())[0].origin;
    expect(sources.map(({ licence }) => licence)).toEqual(["CC BY 4.0", "ODbL"]);
    const ranges = fake.requests.filter(({ url }) =>
      url.pathname.includes("division_area/part-00002"),
    );
    expect(ranges).toHaveLength(2);
  });

  test("counties and neighbourhoods are found, in any language, with or without a boundary", async () => {
    expect((await find("Sangamon County")).place.geometry.coordinates[0][0]).toEqual([
      -89.99, 39.52,
    ]);
    expect((await find("Belem", { near: "Lisbon" })).place.properties).toMatchObject({
      name: "Belém",
      category: "neighborhood",
    });
    expect((await find("Лиссабон", { near: "Portugal" })).place.geometry.coordinates[0][0]).toEqual(
      LISBON.box.slice(0, 2),
    );
    expect((await find("Chiado, Lisbon")).text).toContain("No boundary is known");
  });

  test("a small town gives way to a neighbourhood near the last place, but not to a business", async () => {
    const { thread } = await find("Lisbon");
    expect((await find("Lapa", {}, thread)).text).toContain("Found Lapa, Portugal (neighborhood)");
    expect((await find("Chamonix-Mont-Blanc", {}, thread)).text).toContain("France (town");
  });

  test("fetch_features gives those of a level that are inside, not the neighbours", async () => {
    const { thread } = await find("Lisbon");
    const fetch = (level) =>
      thread.attempt("fetch_features", { type: "divisions", area: "@state:place", level });
    expect((await fetch()).detail).toContain("neighborhood (such as");
    await fetch("neighborhood");
    expect((await thread.rows("neighborhood")).map(({ name }) => name)).toEqual([
      "Alfama",
      "Belém",
    ]);
    expect((await fetch("county")).text).toMatch(/Found 0 divisions.*Levels with boundaries/);
  });
});

describe("a city's boundary", () => {
  const doubtsOf = async ({ thread }) => (await thread.values()).at(-1).origin.doubts.join(" ");

  test.each([
    ["Berlin", 890, /that of the region Berlin/, /^$/],
    ["Tokyo", 2200, /that of the region 東京都/, /^$/],
    ["Melbourne", 2500, /county Greater Melbourne/, /^$/],
    ["Sydney", 26, /of 2\d.* km²/, /may be only its centre/],
  ])("%s has one of %d km²", async (name, km2, said, doubted) => {
    const found = await find(name);
    expect(found.place.properties.area_km2 / km2).toBeCloseTo(1, 1);
    expect(found.text).toMatch(said);
    expect(await doubtsOf(found)).toMatch(doubted);
  });

  test("New York's is not its state's, so a search uses a circle and says so", async () => {
    const found = await find("New York");
    expect(found.place.geometry.type).toBe("Point");
    const search = { category: "cafes", area: "@state:place" };
    const { text } = await found.thread.call("places_within_area", search);
    expect(text).toContain("Found 0 places within 25 km of the centre of New York City");
    expect(await found.thread.rows("search_area")).toMatchObject([{ buffer_km: 25 }]);
    expect(await doubtsOf(found)).toMatch(/circle of 25 km.*no places of any kind/);
  });

  test("is drawn and measured on land, but searched with its waters", async () => {
    const { thread, place } = await find("Helsinki");
    expect(place.geometry.coordinates[0][2]).toEqual(HELSINKI.land.slice(2));
    const cafes = async (area) => {
      const { text } = await thread.call("places_within_area", { category: "cafes", area });
      return { text, rows: await thread.rows("places") };
    };
    const { text, rows } = await cafes("@state:place");
    expect(rows).toMatchObject([
      { name: "Inland Cafe", phone: "+358 9 123456" },
      { name: "Quay Cafe" },
    ]);
    expect(text).toMatch(/Not counted: 2 places here with no category, and 1 place where/);
    expect(await thread.value("search_summary")).toMatchObject({
      without_category: 2,
      alternate_only: 1,
    });

    const sql = "SELECT count(*) AS n FROM overture_places WHERE category = 'cafe'";
    await thread.call("query", { sql, area: "@state:place" });
    expect(await thread.rows("rows")).toEqual([{ n: 2 }]);
    await thread.call("join_table", { table: "@state:places", boundaries: "@state:place" });
    expect(await thread.rows("joined")).toMatchObject([{ row_count: 2 }]);

    // A shape that was changed is the user's own, whatever its box and id.
    const corner = "POLYGON ((24.8 60.1, 24.96 60.1, 24.96 60.3, 24.8 60.2, 24.8 60.1))";
    await thread.call("query", {
      sql: `SELECT * REPLACE ('${corner}'::GEOMETRY AS geometry) FROM place_1`,
    });
    expect((await cafes("@state:rows")).rows).toMatchObject([{ name: "Inland Cafe" }]);
  });
});

test("fetch_features gives the buildings and roads that touch an area", async () => {
  const { thread } = await find(`${MUSEUM.at[1]}, ${MUSEUM.at[0]}`);
  await thread.call("get_search_area", { place: "@state:place" });
  for (const type of ["buildings", "roads"])
    await thread.call("fetch_features", { type, area: "@state:search_area" });
  expect(await thread.rows("buildings")).toMatchObject([
    { name: "Inside", height_m: 30.5 },
    { name: "On the edge" },
  ]);
  expect(await thread.rows("roads")).toMatchObject([{ name: "Through Road", class: "primary" }]);
});

describe("street addresses", () => {
  test("are located by Overture, or else by the geocoder in the right town only", async () => {
    const { place, text } = await find("42 N Main St, Springfield, IL");
    expect(place.geometry.coordinates).toEqual(onMainStreet(42));
    expect(text).toContain("Match quality: exact");
    expect((await find("Rua Augusta 24, Lisbon")).text).toMatch(/quality: exact.*Photon/);
    expect((await find("Rua Nova 9, Lisbon")).error).toBe("not_found");
    expect((await find("7 Oak Ln, Springfield, IL")).error).toBe("ambiguous_place");
  });

  test("a table of towns is placed at their centres, and namesakes are not guessed", async () => {
    const locate = async (names) => {
      const thread = app.thread();
      await thread.upload("list.csv", `town,n\n${names.map((name) => `"${name}",1`).join("\n")}`);
      await thread.call("geocode_table", { table: "@state:list", columns: ["town"] });
      return (await thread.rows("located")).map((row) => row.matched_address ?? row.match_quality);
    };
    expect(
      await locate([
        "München",
        "75001 Paris",
        "Portland, ME",
        "Portland",
        "Nowhereville",
        "1200 Madison, Lisbon",
      ]),
    ).toEqual([
      expect.stringMatching(/^Munich.*Germany/),
      expect.stringMatching(/^Paris.*France/),
      "Portland, Maine, United States",
      "ambiguous",
      "none",
      "none",
    ]);
    const texan = await locate(["Waco", "Lubbock", "Amarillo", "Houston", "Paris", "Pasadena"]);
    expect(texan.slice(4)).toEqual(["ambiguous", "Pasadena, Texas, United States"]);
    // None is a town in Piedmont.
    const german = ["Kassel", "Jena", "Celle", "Fulda", "None", "Wien", "Kufstein, Austria"];
    expect((await locate(german)).slice(4)).toEqual([
      "ambiguous",
      expect.stringMatching(/^Vienna/),
      expect.stringMatching(/^Kufstein/),
    ]);
  });

  test("a wrong column is refused with the real ones", async () => {
    const thread = app.thread();
    await thread.upload("sites.csv", "site,street\nA,1 Main St");
    const result = await thread.attempt("geocode_table", {
      table: "@state:sites",
      columns: ["address"],
    });
    expect(result.detail).toContain("It has: site, street");
  });
});
