import { readdir, rm, stat } from "node:fs/promises";
import { join } from "node:path";
import { afterAll, beforeEach, describe, expect, onTestFinished, test } from "vitest";
import { boxesAround } from "../../../src/geometry/boxes.ts";
import { useApp } from "../../support/app.ts";
import { RELEASE, startFakeOverture } from "../../support/fake-overture.ts";
import { startLoopback } from "../../support/loopback.ts";
import { FIJI, LISBON, SPRINGFIELD, worldFiles } from "../../support/overture-world.ts";
import { MUSEUM } from "../../support/places-fixture.ts";

const files = await worldFiles();
const fake = await startFakeOverture(files);
const app = useApp(fake.env);
const cacheFolder = () => join(app.env.DATA_DIR, "cache", "overture");
const placesHealth = async () => (await app.json("/health")).places;
const failing = (status, part) => (url) =>
  url.pathname.includes(part) &&
  new Response(null, { status, headers: { "retry-after": "0.001" } });
const filesAsked = () => [
  ...new Set(
    fake.requests.flatMap(({ url }) => /type=(\w+\/part-\d+)/.exec(url.pathname)?.[1] ?? []),
  ),
];

async function cachedGroups(table) {
  const names = await readdir(cacheFolder(), { recursive: true }).catch(() => []);
  return names.filter((name) => name.includes(`${table}-`) && name.endsWith(".parquet"));
}

async function startAfresh(settings) {
  if (settings) await app.restart(settings);
  await rm(cacheFolder(), { recursive: true, force: true });
  fake.reset();
  fake.releases = [RELEASE];
}

/** The area is uploaded, because get_place would start to fetch on its own. */
async function search(category, [longitude, latitude], buffer_km = 0.25) {
  const thread = app.thread();
  await thread.upload("centre.csv", `lon,lat\n${longitude},${latitude}`);
  await thread.call("get_search_area", { place: "@state:centre", buffer_km });
  const result = await thread.attempt("places_within_area", {
    category,
    area: "@state:search_area",
  });
  return { ...result, thread };
}

afterAll(() => fake.close());

describe("reading the public release", () => {
  beforeEach(() => startAfresh());

  test("fetches only the row group and the columns that the area needs", async () => {
    const { text } = await search("cafe", MUSEUM.at);
    expect(text).toContain("Found 14 places");
    expect(text).toContain(`release ${RELEASE}`);
    expect(filesAsked()).toEqual(["place/part-00000"]);
    const [, ...ranges] = fake.requests
      .filter(({ headers }) => headers.range)
      .map(({ headers }) => headers.range.match(/\d+/g));
    const groupBytes = (await stat(files.place[0])).size / 6;
    expect(ranges.length).toBeLessThanOrEqual(3);
    expect(ranges.reduce((sum, [from, to]) => sum + (to - from), 0)).toBeLessThan(groupBytes * 0.6);
  });

  test("asks nothing about a cached area: again, after a restart, or offline", async () => {
    onTestFinished(() => app.restart());
    await search("cafe", MUSEUM.at);
    fake.reset();
    expect((await search("pharmacy", MUSEUM.at)).text).toContain("Found 2 places");
    await app.restart();
    expect((await search("cafe", MUSEUM.at)).text).toContain("Found 14 places");
    await app.restart({ OVERTURE_STAC_URL: "", OVERTURE_BUCKET_URL: "" });
    await rm(join(cacheFolder(), "newest.json"));
    expect((await search("cafe", MUSEUM.at)).text).toContain("Found 14 places");
    expect((await search("cafe", LISBON.at)).error).toBe("unavailable");
    // Its first ring takes in row groups that were never fetched.
    const lookUp = { place_name: "Ferry Building", near: "37.77, -122.42" };
    expect((await app.thread().call("get_place", lookUp)).text).toContain("Found Ferry Building");
    expect(fake.requests).toEqual([]);
  });

  test("fetches round each row of a layer, and nothing that lies between them", async () => {
    const thread = app.thread();
    await thread.upload("stores.csv", `lon,lat\n${MUSEUM.at}\n${LISBON.at}\n-9.13,30`);
    await thread.call("get_search_area", { place: "@state:stores", buffer_km: 0.9 });
    await thread.call("places_within_area", { category: "cafe", area: "@state:search_area" });
    expect((await thread.rows("places")).filter((row) => row.area_row === 2)).toMatchObject([
      { name: "A Brasileira" },
    ]);
    expect(await cachedGroups("places")).toHaveLength(2);
  });

  test("searches both sides of the date line", async () => {
    const { thread } = await search("cafe", FIJI, 5);
    expect(await thread.rows("places")).toMatchObject([
      { name: "West Cafe", distance_m: 3000 },
      { name: "East Cafe", distance_m: 4000 },
    ]);
    expect(filesAsked().sort()).toEqual(["place/part-00002", "place/part-00003"]);
  });

  test("reads only names from the row groups that do not hold the name", async () => {
    onTestFinished(() => app.restart());
    const thread = app.thread();
    await thread.call("get_place", {
      place_name: "Golden Gate Bridge",
      search_bbox: [-122.5, 37.7, -122.3, 37.9],
    });
    expect(await cachedGroups("place_names")).toHaveLength(5);
    expect(await cachedGroups("places")).toHaveLength(1);

    const world = { place_name: "Pier Cafe", search_bbox: [-180, -90, 180, 90] };
    expect((await thread.attempt("get_place", world)).error).toBe("invalid_bbox");
  });

  test("fetches the surroundings of a place before they are asked for", async () => {
    await app.thread().call("get_place", { place_name: "39.8, -89.64" });
    await expect.poll(() => cachedGroups("places")).toHaveLength(1);
    fake.reset();
    expect((await search("pharmacy", SPRINGFIELD.at, 2)).text).toContain("Found 1 place ");
    expect(fake.requests).toEqual([]);
  });

  test("shares one fetch between askers, and cancels it only when the last leaves", async () => {
    const [held, release] = gate();
    const waiting = [];
    fake.intercept = async (url, request) => {
      if (!url.pathname.includes("part-") || request.headers.get("range").includes("=-")) return;
      waiting.push(request.signal);
      await held;
    };
    const ask = (at) => {
      const [stop, seen] = [new AbortController(), { started: false }];
      const progress = () => Object.assign(seen, { started: true });
      const result = app.services.overture.select("places", boxesAround(at, 1000), {
        signal: stop.signal,
        progress,
      });
      return Object.assign(seen, {
        stop,
        result: result.then(
          () => "done",
          (error) => error.name,
        ),
      });
    };

    const [first, second] = [ask(LISBON.at), ask(LISBON.at)];
    await expect.poll(() => first.started && second.started && waiting.length).toBe(1);
    const alone = ask([179.96, -16.8]);
    await expect.poll(() => waiting.length).toBe(2);
    first.stop.abort();
    alone.stop.abort();
    await expect.poll(() => waiting.map(({ aborted }) => aborted)).toEqual([false, true]);
    release();
    expect(await Promise.all([first, second, alone].map(({ result }) => result))).toEqual([
      "AbortError",
      "done",
      "AbortError",
    ]);
    const asked = fake.requests
      .map(({ url, headers }) => `${url.pathname} ${headers.range}`)
      .filter((line) => line.includes("part-"));
    expect(new Set(asked).size).toBe(asked.length);
  });

  test("moves to the newest release when the one in use is deleted", async () => {
    await search("cafe", MUSEUM.at);
    fake.releases = ["2026-12-16.0"];
    expect((await search("cafe", LISBON.at, 1)).text).toMatch(
      /Found 1 place .*release 2026-12-16\.0/,
    );
  });

  test("falls back on the JSON index, and then on listing the bucket", async () => {
    fake.intercept = failing(404, "collections.parquet");
    expect((await search("cafe", MUSEUM.at)).text).toContain("Found 14 places");
    expect(filesAsked()).toEqual(["place/part-00000"]);

    await rm(cacheFolder(), { recursive: true });
    fake.releases = ["2026-11-18.10", "2026-11-18.9", "2026-10-21.0"];
    fake.intercept = failing(503, "/stac/");
    expect((await search("cafe", MUSEUM.at)).text).toMatch(
      /Found 14 places.*release 2026-11-18\.10/,
    );
  });

  test("an index with no rows for a type is no answer, and is not kept", async () => {
    const partial = await startFakeOverture({ building: files.building });
    onTestFinished(partial.close);
    const emptied = (parts) => (url) =>
      parts.some((part) => url.href.includes(part)) &&
      fetch(partial.url + url.pathname + url.search);
    fake.intercept = emptied(["collections.parquet", "collection.json", "list-type"]);
    expect(await search("cafe", MUSEUM.at)).toMatchObject({ error: "unavailable" });
    fake.intercept = emptied(["collections.parquet", "collection.json"]);
    expect((await search("cafe", MUSEUM.at)).text).toContain("Found 14 places");
  });

  test("shows a wait that the bucket asks for, however deep in a tool", async () => {
    const busy = [new Response(null, { status: 429, headers: { "retry-after": "1" } })];
    fake.intercept = (url) => url.pathname.includes("part-") && busy.shift();
    const thread = app.thread();
    await thread.upload("centre.csv", `lon,lat\n${MUSEUM.at}`);
    await thread.call("get_search_area", { place: "@state:centre" });
    const turn = await thread.ask("/places_within_area category=cafe area=@state:search_area");
    expect(turn.activities("run.waiting").map(({ waiting }) => waiting)).toEqual([true, false]);
    expect(await thread.rows("places")).toHaveLength(14);
  });

  test("refuses an area of too many rows before it fetches anything", async () => {
    const thread = app.thread();
    await thread.upload("many.csv", `lon,lat\n${`${MUSEUM.at}\n`.repeat(50_001)}`);
    const refused = await thread.attempt("places_within_area", {
      category: "cafe",
      area: "@state:many",
    });
    expect(refused).toMatchObject({
      error: "too_large",
      detail: expect.stringContaining("50,000 rows"),
    });
    expect(filesAsked()).toEqual([]);
  });

  test("reports data that cannot be reached as an error, and recovers", async () => {
    fake.intercept = failing(503, "part-");
    const failed = await search("cafe", MUSEUM.at);
    expect(failed).toMatchObject({ error: "unreachable", detail: expect.stringContaining("503") });
    const lookUp = { place_name: "Ferry Building", search_bbox: [-122.4, 37.79, -122.39, 37.8] };
    expect((await failed.thread.attempt("get_place", lookUp)).error).toBe("unreachable");
    fake.reset();
    expect((await search("cafe", MUSEUM.at)).text).toContain("Found 14 places");
  });
});

describe("settings", () => {
  test("with the network down, a town is still found, and its missing boundary explained", async () => {
    const gone = await startLoopback(() => new Response());
    await gone.close();
    await startAfresh({ OVERTURE_STAC_URL: gone.url, OVERTURE_BUCKET_URL: gone.url });
    const { text } = await app.thread().call("get_place", { place_name: "Lisbon" });
    expect(text).toMatch(/Found Lisbon.*boundaries could not be read.*cannot be reached/);
    await expect.poll(placesHealth).toEqual({
      available: false,
      detail: expect.stringMatching(/built-in towns.*cannot be reached/),
    });
  });

  test("health does not wait for a slow catalogue, and names the release once it is known", async () => {
    await startAfresh(fake.env);
    const [held, release] = gate();
    fake.intercept = () => held;
    expect((await placesHealth()).detail).toContain("being looked up");
    release();
    await expect.poll(placesHealth).toEqual({ available: true, detail: `Overture ${RELEASE}` });
  });

  test("a pinned release that is gone is an error that names the setting", async () => {
    await startAfresh({ OVERTURE_RELEASE: "2026-07-22.0" });
    expect(await search("cafe", MUSEUM.at)).toMatchObject({
      error: "source_missing",
      detail: expect.stringContaining("OVERTURE_RELEASE (2026-07-22.0)"),
    });
  });

  test("OVERTURE_PLACES may list URLs, whose files may not change under a cached footer", async () => {
    await startAfresh({ OVERTURE_PLACES: fake.urlsOf("place").join(", "), OVERTURE_STAC_URL: "" });
    expect((await search("cafe", MUSEUM.at)).text).toContain("Found 14 places");
    fake.intercept = () => new Response("another file");
    expect((await search("cafe", LISBON.at, 1)).error).toBe("source_changed");
    expect((await search("cafe", LISBON.at, 1)).detail).toContain("is not a Parquet file");
    fake.reset();
    expect((await app.thread().call("get_place", { place_name: "Pier Cafe" })).text).toContain(
      "Found Pier Cafe",
    );
  });
});

function gate() {
  let open;
  const held = new Promise((resolve) => {
    open = resolve;
  });
  return [held, open];
}
