import { readFileSync } from "node:fs";
import { afterAll, beforeEach, describe, expect, test } from "vitest";
import { useApp } from "../support/app.ts";
import { startFakeValhalla } from "../support/fake-valhalla.ts";
import {
  GRIDVILLE,
  gridvillePopulation,
  inGridville,
  isLeftOut,
  peopleWhere,
} from "../support/gridville.ts";
import { lacks, sharedData } from "../support/needs.ts";
import { savedRaster } from "../support/rasters.ts";
import { areasRound, expectWithin, pointsLayer, tripsBetween } from "../support/travel.ts";

const real = (name) => JSON.parse(readFileSync(sharedData(`routing/${name}.json`), "utf8"));
const DOWNTOWN = [-105.2796155, 40.0168057];
const CAMPUS = [-105.2756066, 40.0073946];
/** 12 km from the nearest street, which Valhalla would take. */
const PRAIRIE = [-105.09, 40.01];

const POPULATION_URL = savedRaster("people.tif", gridvillePopulation());

describe("ROUTER_URL", () => {
  let valhalla;
  const app = useApp(async () => {
    valhalla = await startFakeValhalla();
    return { ROUTER_URL: `${valhalla.url}/?api_key=hush`, POPULATION_URL };
  });
  beforeEach(() => Object.assign(valhalla, { asked: [], intercept: undefined }));
  afterAll(() => valhalla.close());
  const at = (...points) => points.map(inGridville);

  test("a stray place is NULL, and does not fail the others or put the blame on them", async () => {
    const ends = at([1300, 1400], [18_000, 0], [1000, 6200]);
    const { rows, routes, text } = await tripsBetween(app.thread(), at([1000, 1000]), ends);
    expect(rows.map(({ metres }) => metres)).toEqual([700, null, 5000]);
    expect(rows[0].minutes).toBeCloseTo(8.4);
    expect(routes[0].at(-1)).toEqual(ends[0].map((degrees) => expect.closeTo(degrees, 5)));
    expect(text).toMatch(/1 pair unreachable.*in rows_2 has no street.*\(up to 200 m\)/s);
    expect(text).not.toMatch(/rows_1 has no street|hush/);
    expect(valhalla.requests.at(-1).url.search).toBe("?api_key=hush");
  });

  test("more pairs than it takes at once are asked in parts, and the nearest are chosen by time", async () => {
    const line = (y) => Array.from({ length: 60 }, (_, n) => inGridville([n * 100, y]));
    const { rows } = await tripsBetween(app.thread(), line(0), line(300), {
      nearest: 1,
      mode: "bike",
    });
    expect(rows.map(({ to_n, metres }) => [to_n, metres])).toEqual(rows.map((_, n) => [n, 300]));
    const matrices = valhalla.asked.filter(({ path }) => path === "/sources_to_targets");
    expect(matrices.map(({ body }) => body.costing)).toEqual(["bicycle", "bicycle"]);
  });

  test("five times take two requests, and the diamond round a stray place is no area", async () => {
    const parameters = { minutes: [3, 6, 9, 12, 15], direction: "to" };
    const { km2 } = await areasRound(app.thread(), at([3000, 3000], [18_000, 0]), parameters);
    expect(km2.map((size) => size && Number(size.toFixed(2)))).toEqual([
      ...[0.125, 0.5, 1.125, 2, 3.125].map((size) => expect.closeTo(size, 1)),
      ...Array(5).fill(null),
    ]);
    expect(valhalla.asked.map(({ body }) => body.reverse)).toEqual([true, true, true]);
  });

  test.skipIf(lacks("spatial"))("merged areas count their overlap once", async () => {
    const places = at([2000, 3000], [3000, 3000]);
    const { km2 } = await areasRound(app.thread(), places, { minutes: 12, merge: true });
    expectWithin(km2[0], 2 + 2 - 0.5, 0.002);
  });

  test.skipIf(lacks("spatial"))("who is left out is counted from its areas", async () => {
    const thread = app.thread();
    const shops = [
      [1500, 2000],
      [4500, 2000],
    ];
    const to = await pointsLayer(thread, at(...shops));
    await thread.call("query", { sql: `SELECT ST_MakeEnvelope(${GRIDVILLE.box}) AS geometry` });
    await thread.call("measure_access", { area: "@state:rows", to, minutes: 15 });
    const [total] = await thread.rows("access_total_1");
    expectWithin(
      total.population_beyond,
      peopleWhere((home) => isLeftOut(home, 15, shops)),
      0.005,
    );
  });

  test.each([
    [undefined, "too_large", "Exceeded max time: 120"],
    [() => new Response("<html>"), "unreachable", "other than Valhalla's JSON"],
    [() => new Response("", { status: 403 }), "unreachable", "status 403"],
  ])("a refusal names the setting (%#)", async (intercept, error, detail) => {
    valhalla.intercept = intercept;
    const thread = app.thread();
    const place = await pointsLayer(thread, at([0, 0]));
    const result = await thread.attempt("get_travel_area", { place, minutes: 121 });
    expect(result).toMatchObject({ error, detail: expect.stringContaining(detail) });
    expect(result.detail).toContain("ROUTER_URL");
  });

  describe.skipIf(lacks("shared"))("with the replies that a real server gave", () => {
    function replyWith(names) {
      valhalla.intercept = (path) => {
        const recorded = real("valhalla-replies");
        const { reply, status } = recorded.find(
          (each) => names.includes(each.name) && each.path === path,
        );
        return Response.json(reply, { status });
      };
    }

    test("a matrix with an unreachable target, and a route", async () => {
      replyWith(["matrix with an unreachable target", "route"]);
      const { rows, routes } = await tripsBetween(
        app.thread(),
        [DOWNTOWN],
        [CAMPUS, [-105.2964912, 40.001224]],
      );
      expect(rows).toMatchObject([
        { metres: 1158, minutes: 13.902 },
        { metres: null, minutes: null },
      ]);
      expect(routes[0][0]).toEqual([-105.279616, 40.016806]);
    });

    test("contours, which come largest first", async () => {
      replyWith(["isochrone"]);
      const { km2 } = await areasRound(app.thread(), [DOWNTOWN], { minutes: [5, 10, 15] });
      expect(km2).toEqual([0.465, 1.623, 3.649].map((size) => expect.closeTo(size, 2)));
    });
  });
});

// TEST_VALHALLA_URL is a server that was built from boulder.osm.pbf.
describe.skipIf(!process.env.TEST_VALHALLA_URL || lacks("shared"))("a real Valhalla", () => {
  const app = useApp({ ROUTER_URL: process.env.TEST_VALHALLA_URL });

  test.each(["walk", "bike", "drive"])("the known trips for mode %s, and a stray", async (mode) => {
    const pairs = real("expected").pairs.filter((pair) => pair.mode === mode);
    const ends = [...pairs.map(({ to }) => to), PRAIRIE];
    const { rows } = await tripsBetween(
      app.thread(),
      pairs.map(({ from }) => from),
      ends,
      { mode },
    );
    for (const [n, { valhalla, where }] of pairs.entries()) {
      const from = rows.filter(({ from_n }) => from_n === n);
      expectWithin(from[n].metres, valhalla.metres, 0.03, where);
      expect(from.at(-1).minutes).toBeNull();
    }
  });

  test("the known areas, none for a stray, and their union", async () => {
    const reach = real("expected").walking_reach;
    const places = [...reach.map(({ from }) => from), PRAIRIE];
    const { km2 } = await areasRound(app.thread(), places, { minutes: [5, 10, 15] });
    const known = reach.flatMap(({ bands }) => bands.map(({ valhalla_km2 }) => valhalla_km2));
    expect(km2).toEqual([...known.map((size) => expect.closeTo(size, 2)), null, null, null]);
    const merged = await areasRound(app.thread(), places, { minutes: 5, merge: true });
    expectWithin(merged.km2[0], known[0] + known[3], 0.03);
  });

  test.each(["bike", "drive"])(
    "an area that reaches a place, for mode %s at a given speed",
    async (mode) => {
      const sizeAt = async (speed_kmh) =>
        (
          await areasRound(app.thread(), [DOWNTOWN], {
            minutes: 3,
            mode,
            direction: "to",
            speed_kmh,
          })
        ).km2[0];
      expect(await sizeAt(24)).toBeGreaterThan(2 * (await sizeAt(12)));
    },
  );
});
