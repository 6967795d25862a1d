import { copyFile, mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, describe, expect, onTestFinished, test } from "vitest";
import { EVERYDAY_WORDS } from "../../../src/toolsets/analyst/places/everyday-words.ts";
import { useApp } from "../../support/app.ts";
import { startFakeOverture } from "../../support/fake-overture.ts";
import { lacks, sharedData } from "../../support/needs.ts";
import { parquetOf } from "../../support/overture-files.ts";
import { MUSEUM, placesFixture } from "../../support/places-fixture.ts";

const app = useApp();
const folder = await mkdtemp(join(tmpdir(), "plumbline-places-"));
afterAll(() => rm(folder, { recursive: true }));

async function chain(place, buffer_km) {
  const thread = app.thread();
  await thread.call("get_place", place);
  await thread.call("get_search_area", { place: "@state:place", buffer_km });
  return async (category) => {
    await thread.call("places_within_area", { category, area: "@state:search_area" });
    return thread.rows("places");
  };
}

describe("OVERTURE_PLACES", () => {
  test("reads an older release, with only `categories` and geometry as plain bytes", async () => {
    const older = await parquetOf(
      `SELECT * EXCLUDE (taxonomy, basic_category) REPLACE (ST_AsWKB(geometry) AS geometry),
         {"primary": taxonomy."primary", alternate: []::VARCHAR[]} AS categories
       FROM '${await placesFixture()}'`,
    );
    await copyFile(older, join(folder, "part-0.parquet"));
    await app.restart({ OVERTURE_PLACES: folder });
    const search = await chain({ place_name: MUSEUM.name });
    expect(await search("cafe")).toHaveLength(14);
    expect((await search("restaurants")).map(({ name }) => name)).toEqual([
      "Café Łódź",
      "Slice House",
    ]);
    expect((await search("bars")).map(({ name }) => name)).toEqual(["The Last Word"]);

    await copyFile(await placesFixture(), join(folder, "part-0.parquet"));
    expect(await search("restaurants")).toHaveLength(3);
  });

  test.each([
    ["nothing.parquet", "no Parquet file is there"],
    ["text.csv", "cannot be read"],
  ])("says what is wrong with %s", async (name, words) => {
    await writeFile(join(folder, "text.csv"), "name\nCafe");
    await app.restart({ OVERTURE_PLACES: join(folder, name) });
    expect(
      await app
        .thread()
        .attempt("get_place", { place_name: MUSEUM.name, search_bbox: [-123, 37, -122, 38] }),
    ).toMatchObject({
      error: "source_unreadable",
      detail: expect.stringContaining(words),
    });
  });
});

describe.skipIf(lacks("shared"))("real extracts", () => {
  const soma = sharedData("overture/places-sf-soma.parquet");

  test.each(["local", "served"])(
    "the museum has 6 cafes and 8 coffee shops within 250 m (%s)",
    async (how) => {
      const fake = await startFakeOverture({ place: [soma] });
      onTestFinished(() => fake.close());
      await app.restart(how === "local" ? { OVERTURE_PLACES: soma } : fake.env);
      const search = await chain({ place_name: MUSEUM.name });
      const rows = await search("cafes");
      const ofKind = (kind) => rows.filter(({ category }) => category === kind).length;
      expect([ofKind("cafe"), ofKind("coffee_shop"), rows.length]).toEqual([6, 8, 14]);
      expect([rows[0].name, Math.round(rows[0].distance_m)]).toEqual(["Cafe 5", 12]);
      expect(await (await chain({ place_name: MUSEUM.name }, 2))("restaurants")).toHaveLength(139);
    },
  );

  test("every everyday word means a real category, in the old list and in the new", async () => {
    const cells = (name, separator, column) =>
      readFile(sharedData(`overture/${name}.csv`), "utf8").then((text) =>
        text.split("\n").map((line) => line.split(separator)[column]),
      );
    for (const real of [
      await cells("categories-legacy", ";", 0),
      await cells("taxonomy-2026-03-04", ",", 4),
    ]) {
      const lost = [...EVERYDAY_WORDS].filter(
        ([, codes]) => !codes.some((code) => real.includes(code)),
      );
      expect(lost.map(([word]) => word)).toEqual([]);
    }
  });

  test("subtypes come from the hierarchy, across a glob of files", async () => {
    await app.restart({ OVERTURE_PLACES: sharedData("overture/places-ca-*.parquet") });
    const search = await chain({ place_name: "13.5, -88.6" }, 400);
    expect(await search("restaurants")).toHaveLength(230 + 79 + 115 + 126);
    expect(await search("coffee_shop")).toHaveLength(48);
    expect(await search("everything")).toHaveLength(5020);
  });
});
