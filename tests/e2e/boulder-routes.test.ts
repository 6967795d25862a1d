import { readFileSync } from "node:fs";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { startApp, useApp } from "../support/app.ts";
import { startFakeOverture } from "../support/fake-overture.ts";
import { lacks, sharedData } from "../support/needs.ts";
import { areaKm2, expectWithin, pointsLayer, tripsBetween } from "../support/travel.ts";

const isSkipped = lacks("shared");
const data = (name) => sharedData(`routing/${name}`);
const expected = isSkipped
  ? { pairs: [], one_way: [], traps: [], walking_reach: [] }
  : JSON.parse(readFileSync(data("expected.json"), "utf8"));
const { tolerance, traps } = expected;
const trips = [
  ...expected.pairs,
  ...expected.one_way.flatMap(({ there, back }) => [there, back]),
  ...traps,
];

describe.skipIf(isSkipped)("Boulder's real streets", () => {
  const app = useApp({ OVERTURE_ROADS: data("boulder.parquet") });

  /** Each of the known trips, from one matrix of them all. */
  async function travelled(known, parameters) {
    const [from, to] = [known.map(({ from }) => from), known.map(({ to }) => to)];
    const { rows } = await tripsBetween(app.thread(), from, to, parameters);
    return known.map((_, at) => rows.find((row) => row.from_n === at && row.to_n === at));
  }

  test.each([
    ["walk", undefined],
    ["bike", undefined],
    // At one speed, the quickest way is the shortest.
    ["drive", 30],
  ])("the shortest ways for mode %s, with every trap", async (mode, speed_kmh) => {
    const known = trips.filter((trip) => trip.mode === mode);
    const rows = await travelled(known, { mode, speed_kmh });
    expect(known.length).toBeGreaterThan(4);
    for (const [at, { metres, snap_metres = 0, name, where }] of known.entries()) {
      expectWithin(rows[at].metres, metres, tolerance.metres_same_rule, name ?? where);
      expect(rows[at].end_gap_m).toBeCloseTo(snap_metres, 0);
    }
  });

  test("the quickest drives, at posted limits", async () => {
    const known = trips.filter(({ fastest }) => fastest);
    const rows = await travelled(known, { mode: "drive" });
    for (const [at, { fastest, where }] of known.entries()) {
      expectWithin(rows[at].metres, fastest.metres, tolerance.metres_same_rule, where);
      expectWithin(rows[at].minutes * 60, fastest.seconds, 0.01, where);
    }
  });

  test("a trip by the extract's edge is doubted, and one in the middle is not", async () => {
    const told = async ({ from, to }) => (await tripsBetween(app.thread(), [from], [to])).text;
    expect(await told(traps.at(-1))).toContain("beyond the edge of this server's roads");
    expect(await told(expected.pairs[0])).not.toContain("beyond the edge");
  });

  test.each(expected.walking_reach)("the walk from $at", async ({ from, bands }) => {
    const thread = app.thread();
    const place = await pointsLayer(thread, [from]);
    const { stored } = await thread.call("get_travel_area", { place, minutes: [5, 10, 15] });
    const { features } = await thread.value(stored.travel_area);
    for (const [at, { minutes, valhalla_km2 }] of bands.entries()) {
      const allowed = minutes === 5 ? tolerance.area_5_minutes : tolerance.area_10_and_15_minutes;
      expectWithin(areaKm2(features[at].geometry), valhalla_km2, allowed, `${minutes} minutes`);
    }
  });
});

describe.skipIf(isSkipped)("the whole town, served as Overture serves it", () => {
  let overture;
  let app;
  beforeAll(async () => {
    overture = await startFakeOverture({ segment: [data("boulder_segments.parquet")] });
    app = await startApp(overture.env);
  });
  afterAll(() => Promise.all([app?.close(), overture?.close()]));

  test("a long segment that leaves the box is not lost", async () => {
    const { from, to, wide_extract_metres } = traps.at(-1);
    const { rows, text } = await tripsBetween(app.thread(), [from], [to]);
    expectWithin(rows[0].metres, wide_extract_metres, tolerance.metres_same_rule);
    expect(text).not.toContain("beyond the edge");
  });
});
