import { afterAll, describe, expect, test } from "vitest";
import { useApp } from "../../../support/app.ts";
import { startFakeOverture } from "../../../support/fake-overture.ts";
import {
  gridvilleFiles,
  gridvilleMetres,
  gridvillePopulation,
  inGridville,
  isLeftOut,
  peopleWhere,
} from "../../../support/gridville.ts";
import { useMcpClients } from "../../../support/mcp.ts";
import { lacks } from "../../../support/needs.ts";
import { overtureFile } from "../../../support/overture-files.ts";
import { startRasterBucket } from "../../../support/rasters.ts";
import { expectSameReplay } from "../../../support/replay.ts";
import { select } from "../../../support/sql.ts";
import { ONE_WAY, streetPlan } from "../../../support/streets.ts";
import {
  areaKm2,
  areasRound,
  expectWithin,
  pointsLayer,
  tripsBetween,
} from "../../../support/travel.ts";

const at = (...points) => points.map((point) => point && inGridville(point));

// Far from Gridville: two banks whose bridge is 9 km off, a fast one-way road, a gated estate, and the date line.
const north = streetPlan([20, 65]);
const fiji = streetPlan([179.999, -16.8]);
const every = (metres, count, corner) =>
  Array.from({ length: count }, (_, n) => corner(n * metres));
const chain = (corners, more) =>
  corners.slice(1).map((to, n) => north.road([corners[n], to], more));
const ELSEWHERE = [
  ...chain([...every(1000, 10, (y) => [0, y]), ...every(1000, 10, (y) => [400, 9000 - y])]),
  ...chain(
    every(1000, 40, (x) => [30_000 + x, 0]),
    { class: "motorway", access_restrictions: [ONE_WAY] },
  ),
  north.road(
    [
      [0, 2000],
      [-600, 2000],
    ],
    {
      access_restrictions: [{ access_type: "allowed", when: { recognized: ["as_private"] } }],
    },
  ),
  fiji.road([
    [-2000, 0],
    [0, 0],
    [100, 0],
  ]),
];

const servers = [];
const app = useApp(async () => {
  const files = await gridvilleFiles();
  const segment = [...files.segment, await overtureFile("segment", ELSEWHERE)];
  servers.push(await startFakeOverture({ ...files, segment }));
  servers.push(await startRasterBucket({ "ghs/2020/3.tif": gridvillePopulation() }));
  return Object.assign({}, ...servers.map(({ env }) => env));
});
const connect = useMcpClients();
afterAll(() => Promise.all(servers.map((server) => server.close())));

describe("travel_times", () => {
  test("every pair has a row: by the streets, over the bridge, or NULL", async () => {
    const thread = app.thread();
    const ends = at([1330, 1420], [-300, 1000], [1000, 7000], null);
    const { rows, routes, text } = await tripsBetween(thread, at([1000, 1000]), ends);
    expect(rows.map(({ metres }) => metres && Math.round(metres / 10) * 10)).toEqual([
      730,
      5300,
      null,
      null,
    ]);
    expect(rows[0]).toMatchObject({
      from_n: 0,
      to_n: 0,
      minutes: expect.closeTo(8.76, 1),
      end_gap_m: 20,
    });
    const ground = [routes[0][0], routes[0].at(-1)].map((end) =>
      gridvilleMetres(end).map(Math.round),
    );
    expect([ground, routes[2]]).toEqual([
      [
        [1000, 1000],
        [1330, 1400],
      ],
      undefined,
    ]);
    expect(text).toMatch(
      /2 pairs unreachable.*1 of the places in rows_2 has no location.*1 of .* has no street/s,
    );
    expect(text).toMatch(/5 km\/h.*Not modelled: hills/);

    const note = await (await app.request(`${thread.path}/method`)).text();
    expect(note).toMatch(/Overture roads.*2026-11-18.0.*ODbL[\s\S]*no street[\s\S]*5 km\/h/);
    await expectSameReplay(app, thread);
  });

  test("streets are fetched once, and then serve any mode with no request", async () => {
    await tripsBetween(app.thread(), at([0, 0]), at([500, 500]));
    servers[0].reset();
    const { rows } = await tripsBetween(app.thread(), at([0, 0]), at([500, 500]), {
      mode: "drive",
    });
    expect([rows[0].minutes, servers[0].requests]).toEqual([expect.closeTo(2.4, 2), []]);
  });

  test.each([1, 2])("the nearest %d are by time, not as the crow flies", async (nearest) => {
    const [origins, ends] = [at([0, 3500], [1000, 7000]), at([-300, 3500], [900, 3500], [0, 3000])];
    const { rows, routes } = await tripsBetween(app.thread(), origins, ends, {
      nearest,
      mode: "bike",
    });
    const found = rows.map(({ from_n, to_n, minutes }) => [from_n, to_n, minutes?.toFixed(1)]);
    const wanted = [
      [0, 2, "2.0"],
      [0, 1, "3.6"],
    ].slice(0, nearest);
    expect(found).toEqual([...wanted, [1, null, undefined]]);
    expect(gridvilleMetres(routes[0].at(-1)).map((m) => Math.round(m) || 0)).toEqual([0, 3000]);
  });

  test("an origin that reaches fewer than the nearest asked for is a doubt", async () => {
    const ends = at([900, 3500], [1000, 7000]);
    const { rows, text } = await tripsBetween(app.thread(), at([0, 3500]), ends, { nearest: 2 });
    expect([rows.length, text]).toEqual([1, expect.stringContaining("1 origin reaches fewer")]);
  });

  test("a bent line is left from halfway along it, and a group from one of its points", async () => {
    const thread = app.thread();
    const wkt = (...points) => at(...points).map((point) => point.join(" "));
    const shapes = [
      `'LINESTRING (${wkt([0, 0], [2000, 0], [2000, 1000])})'`,
      `'MULTIPOINT (${wkt([0, 0], [500, 0], [3100, 0])})'`,
    ];
    await thread.call("query", { sql: `SELECT unnest([${shapes}])::GEOMETRY AS geometry` });
    const to = await pointsLayer(thread, at([0, 1000]));
    await thread.call("travel_times", { from: "@state:rows_1", to });
    const metres = (await thread.rows("trips")).map((trip) => trip.metres);
    expect(metres).toEqual([2500, 1500].map((known) => expect.closeTo(known, -1)));
  });

  test("roads are fetched more widely until a far bridge is found", async () => {
    const { rows, text } = await tripsBetween(
      app.thread(),
      [north.at([0, 0])],
      [north.at([400, 0])],
    );
    expectWithin(rows[0].metres, 18_400, 0.002);
    expect(text).not.toContain("beyond the edge");
  });
});

describe("get_travel_area", () => {
  test("on square blocks, each area is a diamond", async () => {
    const { rows, km2 } = await areasRound(app.thread(), at([2000, 2000], null), {
      minutes: [15, 9],
    });
    expect(rows.map(({ n, minutes }) => [n, minutes])).toEqual([
      [0, 9],
      [0, 15],
      [1, 9],
      [1, 15],
    ]);
    expectWithin(km2[0], 2 * 0.75 ** 2, 0.05);
    expectWithin(km2[1], 2 * 1.25 ** 2, 0.03);
    expect(km2.slice(2)).toEqual([null, null]);
  });

  test("merged, overlap counts once, and a far place is a part of its own", async () => {
    const places = [...at([2000, 2000], [3000, 2000]), fiji.at([-1000, 0])];
    const { shapes } = await areasRound(app.thread(), places, { minutes: 12, merge: true });
    const sizes = shapes[0].coordinates.map((coordinates) =>
      areaKm2({ type: "Polygon", coordinates }),
    );
    expect(sizes).toHaveLength(2);
    expectWithin(sizes[0], 2 + 2 - 0.5, 0.04);
  });

  const extent = ({ coordinates }, axis) => {
    const along = coordinates[0].map((corner) => north.metresOf(corner)[axis]);
    return [Math.min(...along), Math.max(...along)].map((metres) => Math.round(metres / 100) * 100);
  };

  test.each([
    ["from", [50_000, 59_000]],
    ["to", [41_000, 50_000]],
  ])("a drive %s a place follows the one-way, past the first fetch", async (direction, known) => {
    const parameters = { minutes: 6, mode: "drive", direction };
    const { shapes, text } = await areasRound(app.thread(), [north.at([50_000, 0])], parameters);
    // The plan's degrees of longitude are true only at its origin's latitude, which this road is on.
    expect(extent(shapes[0], 0)).toEqual(known.map((metres) => expect.closeTo(metres, -2.4)));
    expect(text).toContain("real ones take longer");
  });

  test("those who live on a private way are in reach of its gate", async () => {
    const { shapes } = await areasRound(app.thread(), [north.at([0, 2000])], {
      minutes: 15,
      direction: "to",
    });
    expect(extent(shapes[0], 0)).toEqual([-700, 100]);
  });

  test("an area that passes the date line is cut at it", async () => {
    const { shapes } = await areasRound(app.thread(), [fiji.at([0, 0])], { minutes: 5 });
    const sides = shapes[0].coordinates.map(([ring]) => Math.sign(ring[0][0]));
    expect(sides.sort()).toEqual([-1, 1]);
  });

  test.each([
    [{ minutes: 61, mode: "drive" }, at([0, 0]), "too_large", /60 minutes.*ROUTER_URL/],
    [{ minutes: 5, speed_kmh: 50 }, at([0, 0]), "invalid_arguments", /25 at most/],
    [{ minutes: 0 }, at([0, 0]), "invalid_arguments", /minutes/],
    [{ minutes: 5 }, [[0, 0]], "no_streets", /within 500 m/],
    [{ minutes: 5 }, [null], "invalid_place", /no row with a location/],
  ])("%j at %j is refused", async (parameters, points, error, detail) => {
    const thread = app.thread();
    const place = await pointsLayer(thread, points);
    const result = await thread.attempt("get_travel_area", { place, ...parameters });
    expect(result).toMatchObject({ error, detail: expect.stringMatching(detail) });
  });

  test("a trip of over 100 km is refused before anything is fetched", async () => {
    servers[0].reset();
    const trip = tripsBetween(app.thread(), [[-98, 38]], [[-96, 38]]);
    await expect(trip).rejects.toThrow(/176 km apart.*100 km.*ROUTER_URL/);
    expect(servers[0].requests).toEqual([]);
  });

  test("over MCP, with GeoJSON in the handle's place", async () => {
    const client = await connect(`${app.url}/duckdb-analyst/mcp`);
    const place = { type: "Point", coordinates: inGridville([2000, 2000]) };
    const result = await client.callTool({
      name: "get_travel_area",
      arguments: { place, minutes: 5 },
    });
    const [area] = result.structuredContent.travel_area.features;
    expectWithin(areaKm2(area.geometry), 2 * (5 / 12) ** 2, 0.1);
  });
});

describe.skipIf(lacks("spatial"))("people in reach", () => {
  async function inTown() {
    const thread = app.thread();
    await thread.call("get_place", { place_name: "Gridville, Kansas" });
    return thread;
  }

  test("a park is reached at its edge, and its outline is sound", async () => {
    const thread = app.thread();
    const sql = `SELECT ST_MakeEnvelope(${at([1500, 1500], [2500, 2500])}) AS geometry, 'grass' AS mode, 'marsh' AS mode_original`;
    await thread.call("query", { sql });
    await thread.call("get_travel_area", { place: "@state:rows", minutes: 6 });
    const [row] = await select(
      thread,
      "SELECT area_m2(geometry) / 1e6 AS km2, ST_IsValid(geometry) AS ok, mode_original, mode_original_original FROM travel_area_1",
    );
    expectWithin(row.km2, 1 + 4 * 0.5 + 2 * 0.5 ** 2, 0.04);
    expect(row).toMatchObject({
      ok: true,
      mode_original: "marsh",
      mode_original_original: "grass",
    });
  });

  test("places that were sought only in the town are said to be, wherever that matters", async () => {
    const thread = await inTown();
    const told = async (tool, parameters) => (await thread.call(tool, parameters)).text;
    const access = (to, minutes = 15) =>
      told("measure_access", { area: "@state:place", to, minutes });
    await thread.call("places_within_area", { category: "pharmacies", area: "@state:place" });
    await thread.call("query", { sql: "FROM places_1 WHERE duplicate_of IS NULL" });
    const doubt = "were sought only in Gridville";
    expect(
      await told("get_travel_area", { place: "@state:rows", minutes: 15, merge: true }),
    ).toContain(doubt);
    expect(
      await told("travel_times", { from: "@state:place", to: "@state:rows", nearest: 1 }),
    ).toContain(doubt);
    expect(await access("@state:rows")).toContain(doubt);

    expect(await access("pharmacies")).toContain("1 place in the area, and 2 up to 1.25 km beyond");
    expect(await access("@state:places")).not.toContain(doubt);
    expect(await access("@state:places", 20)).toContain(doubt);
    const beyond = async (name) => (await thread.rows(name))[0].population_beyond;
    expectWithin(
      await beyond("access_total_1"),
      peopleWhere((home) => isLeftOut(home, 15, [[1500, 2000]])),
      0.01,
    );
    expectWithin(await beyond("access_total_2"), peopleWhere(isLeftOut), 0.01);
  });

  test("where everyone is in reach, nobody is left out and no site is needed", async () => {
    const thread = await inTown();
    const asked = { area: "@state:place", minutes: 30, mode: "bike" };
    await thread.call("measure_access", { ...asked, to: "pharmacies" });
    expect(await thread.rows("access_total_1")).toMatchObject([
      { population_beyond: 0, percent_beyond: 0 },
    ]);
    const site = await thread.attempt("find_best_site", { ...asked, existing: "pharmacies" });
    expect(site.error).toBe("no_people");
  });

  test("where no place is near at all, everyone is left out", async () => {
    const thread = await inTown();
    const to = await pointsLayer(thread, [north.at([0, 0])]);
    const { text } = await thread.call("measure_access", { area: "@state:place", to, minutes: 15 });
    const [total] = await thread.rows("access_total_1");
    expectWithin(total.population_beyond, 30_000, 0.001);
    expect(total.beyond_high).toBe(total.population);
    expect(text).toMatch(/About 30,000 of the 30,000 people.*make that \d\d,\d00 to 30,000\./);
  });

  test("where the parts of an area overlap, their people count once", async () => {
    const thread = app.thread();
    const square = (...corners) => `ST_MakeEnvelope(${at(...corners)})`;
    const sql = `SELECT ST_Collect([${square([0, 0], [1000, 1000])}, ${square([500, 500], [1500, 1500])}]) AS geometry`;
    await thread.call("query", { sql });
    await thread.call("measure_access", { area: "@state:rows", to: "pharmacies", minutes: 15 });
    expectWithin((await thread.rows("access_total"))[0].population, 1750, 0.001);
  });

  test("a town with no boundary and no pharmacy near is a circle, all left out, with both doubts", async () => {
    const thread = app.thread();
    const sql = `SELECT 0.5 AS radius_km, ST_Point(${inGridville([3200, 3400])}) AS geometry`;
    await thread.call("query", { sql });
    const { text } = await thread.call("measure_access", {
      area: "@state:rows",
      to: "pharmacies",
      minutes: 15,
    });
    const [total] = await thread.rows("access_total_1");
    expectWithin(total.population_beyond, 4000 * Math.PI * 0.5 ** 2, 0.01);
    expect(text).toMatch(/a circle of 0.5 km.*Overture lacks them.*under 1 km²/s);
  });
});
