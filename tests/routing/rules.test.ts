import fc from "fast-check";
import { expect, test } from "vitest";
import { WORLD } from "../../src/geometry/boxes.ts";
import { buildNetwork } from "../../src/routing/network.ts";
import { findTrips } from "../../src/routing/trips.ts";
import { asSegment, ONE_WAY, streetPlan } from "../support/streets.ts";

const { at, road, junction } = streetPlan([10, 60]);
const line = (text, more) =>
  road(
    text.split(" ").map((corner) => corner.split(",").map(Number)),
    more,
  );

async function tripsOn(roads, traveller, from, to, nearest) {
  const network = await buildNetwork(roads.map(asSegment), traveller);
  const job = { from: from.map(at), to: to.map(at), nearest };
  return findTrips(network, job, { fetched: [WORLD] });
}

/** To the nearest 10 m, or null. */
async function metresOn(roads, mode, from, to) {
  const [trip] = (await tripsOn(roads, { mode }, [from], [to])).trips;
  return trip ? Math.round(trip.meters / 10) * 10 : null;
}

const allowed = (when) => ({ access_type: "allowed", when });
const denied = (when, between) => ({ access_type: "denied", when, between });
const access = (...rules) => ({ access_restrictions: rules });
const ROUND = line("0,0 0,1000 400,1000 400,0");
const [DIRECT, AROUND] = [400, 2400];

// Westward, against the direct road's heading: whether each of walk, bike and drive may take it.
test.each([
  ["a plain street", {}, "yyy"],
  ["a one-way street", access(ONE_WAY), "ynn"],
  ["a one-way street that allows bicycles", access(ONE_WAY, allowed({ mode: ["bicycle"] })), "ynn"],
  [
    "a contraflow lane",
    access(ONE_WAY, allowed({ mode: ["bicycle"], heading: "backward" })),
    "yyn",
  ],
  [
    "a contraflow for residents",
    access(ONE_WAY, allowed({ recognized: ["as_private"], heading: "backward" })),
    "ynn",
  ],
  ["a one-way for walkers", access(denied({ mode: ["foot"], heading: "backward" })), "nyy"],
  ["a private way", access(allowed({ recognized: ["as_private"] })), "nnn"],
  ["access only, for cars", access(allowed({ using: ["at_destination"], mode: ["car"] })), "yyn"],
  ["no vehicles", access(denied({ mode: ["vehicle"] })), "ynn"],
  ["closed, but for walkers", access(denied(null), allowed({ mode: ["foot"] })), "ynn"],
  ["closed at night", access(denied({ during: "22:00-06:00" })), "yyy"],
  ["a weight limit", access(denied({ vehicle: [{ dimension: "weight" }] })), "yyy"],
  ["closed for a part of its length", access(denied({ mode: ["car"] }, [0.4, 0.6])), "yyn"],
  ["a motorway", { class: "motorway" }, "nny"],
  ["a footway", { class: "footway" }, "ynn"],
  ["a footway that is open to all", { class: "footway", ...access(allowed(null)) }, "ynn"],
  [
    "a footway with cycling",
    { class: "footway", ...access(allowed({ mode: ["bicycle"] })) },
    "yyn",
  ],
  ["road works", { road_flags: [{ values: ["is_under_construction"], between: [0.9, 1] }] }, "nnn"],
])("%s", async (_, rules, open) => {
  const roads = [ROUND, line("0,0 400,0", rules)];
  const metres = ["walk", "bike", "drive"].map((mode) => metresOn(roads, mode, [400, 0], [0, 0]));
  expect(await Promise.all(metres)).toEqual(
    [...open].map((yes) => (yes === "y" ? DIRECT : AROUND)),
  );
});

test.each([
  [{}, 25],
  [{ class: "primary" }, 65],
  [{ speed_limits: [{ max_speed: { value: 50, unit: "km/h" } }] }, 50],
  [{ speed_limits: [{ max_speed: { value: 50, unit: "mph" } }] }, 80.47],
  [{ speed_limits: [{ max_speed: { value: 100, unit: "km/h" }, between: [0, 0.5] }] }, 40],
  [
    { speed_limits: [{ max_speed: { value: 50, unit: "km/h" }, when: { heading: "backward" } }] },
    25,
  ],
  [{ speed_limits: [{ max_speed: { value: 50, unit: "km/h" }, when: { mode: ["hgv"] } }] }, 25],
])("a car on %j makes %d km/h", async (rules, kmh) => {
  const { trips } = await tripsOn(
    [line("0,0 1000,0", rules)],
    { mode: "drive" },
    [[0, 0]],
    [[1000, 0]],
  );
  expect(3600 / trips[0].seconds).toBeCloseTo(kmh, 1);
});

test("roads that cross with no connector do not join", async () => {
  const roads = [line("-2000,0 2000,0"), line("0,-2000 0,2000")];
  expect(await metresOn(roads, "walk", [-500, 0], [0, 500])).toBeNull();
});

test("two points on one block of a one-way street are near only with the flow", async () => {
  const roads = [ROUND, line("0,0 400,0", access(ONE_WAY))];
  expect(await metresOn(roads, "drive", [100, 5], [300, 5])).toBe(200);
  expect(await metresOn(roads, "drive", [300, 5], [100, 5])).toBe(2600);
});

test.each([
  ["a few paths that lead nowhere", line("0,50 50,50", { class: "footway" }), "walk"],
  ["a motorway", line("-2000,0 -2000,90 2000,90 2000,0", { class: "motorway" }), "drive"],
  ["a private way", line("0,0 0,60", access(allowed({ recognized: ["as_private"] }))), "walk"],
])("a place beside %s joins the street beyond", async (_, other, mode) => {
  const roads = [line("-2000,0 0,0 2000,0"), other];
  const { trips, toGaps } = await tripsOn(roads, { mode }, [[-1000, 0]], [[10, 60]]);
  expect([trips[0].meters, toGaps[0]].map(Math.round)).toEqual([1010, 60]);
});

test("a real island keeps its places, which cannot be reached", async () => {
  const roads = [line("-3000,0 3000,0"), line("-1500,150 1500,150")];
  expect(await metresOn(roads, "walk", [0, 0], [0, 140])).toBeNull();
  expect(await metresOn(roads, "walk", [700, 150], [0, 140])).toBe(700);
});

/** A grid of 3 by 3 blocks, each side a segment of its own, some of them one-way. */
const SIDES = [0, 100, 200, 300].flatMap((a) =>
  [0, 100, 200].flatMap((b) => [
    [`${a},${b}`, `${a},${b + 100}`],
    [`${b},${a}`, `${b + 100},${a}`],
  ]),
);
const CORNERS = [...new Set(SIDES.flat())];
const sideBetween = (a, b) => SIDES.findIndex((side) => side.includes(a) && side.includes(b));
const neighbours = (a) => SIDES.flatMap(([p, q]) => (p === a ? [q] : q === a ? [p] : []));

/** Corners in order, of which no two sides in a row are the same. */
const run = fc
  .tuple(fc.constantFrom(...CORNERS), fc.array(fc.nat(11), { minLength: 2, maxLength: 4 }))
  .map(([start, turns]) => {
    const corners = [start];
    for (const turn of turns) {
      const next = neighbours(corners.at(-1)).filter((corner) => corner !== corners.at(-2));
      corners.push(next[turn % next.length]);
    }
    return corners;
  });

/** Blocks to each corner, by a breadth-first search that remembers the last few corners. */
function blocksFrom(start, oneWays, banned) {
  const blocks = new Map([[start, 0]]);
  const seen = new Map([[start, 0]]);
  for (const [way, length] of seen) {
    const corners = way.split(" ");
    for (const next of neighbours(corners.at(-1))) {
      const side = sideBetween(corners.at(-1), next);
      const longer = [...corners, next];
      if (oneWays.includes(side) && SIDES[side][0] === next) continue;
      if (banned.some((ban) => longer.slice(-ban.length).join() === ban.join())) continue;
      if (!blocks.has(next)) blocks.set(next, length + 1);
      const key = longer.slice(-4).join(" ");
      if (!seen.has(key)) seen.set(key, length + 1);
    }
  }
  return blocks;
}

test("one-ways and overlapping turn bans of any length give what a plain search does", async () => {
  const towns = fc.tuple(
    fc.array(fc.nat(SIDES.length - 1), { maxLength: 6 }),
    fc.array(run, { minLength: 10, maxLength: 40 }),
  );
  const check = async ([oneWays, banned]) => {
    const roads = SIDES.map((side, id) =>
      line(side.join(" "), {
        id,
        prohibited_transitions: [],
        ...(oneWays.includes(id) && access(ONE_WAY)),
      }),
    );
    const heading = (a, b) => (SIDES[sideBetween(a, b)][0] === a ? "forward" : "backward");
    for (const [first, ...rest] of banned) {
      roads[sideBetween(first, rest[0])].prohibited_transitions.push({
        when: { heading: heading(first, rest[0]) },
        sequence: rest.slice(1).map((next, step) => ({
          connector_id: junction(rest[step]),
          segment_id: sideBetween(rest[step], next),
        })),
        final_heading: heading(...rest.slice(-2)),
      });
    }
    const points = CORNERS.map((corner) => corner.split(",").map(Number));
    const known = CORNERS.map((corner) => blocksFrom(corner, oneWays, banned));
    // A corner that one-ways cut off would be moved to another, which is not what is tested.
    fc.pre(CORNERS.every((corner) => blocksFrom(corner, oneWays, []).size === CORNERS.length));
    // With fewer ends than origins, the search runs backwards.
    for (const ends of [points, points.slice(0, 8)]) {
      const { trips } = await tripsOn(roads, { mode: "drive" }, points, ends);
      const found = trips.map(({ from, to, meters }) =>
        [from, to, Math.round(meters / 100)].join(),
      );
      const wanted = known.flatMap((blocks, from) =>
        ends.flatMap((_, to) =>
          blocks.has(CORNERS[to]) ? [[from, to, blocks.get(CORNERS[to])].join()] : [],
        ),
      );
      expect(found.sort()).toEqual(wanted.sort());
    }
  };
  await fc.assert(fc.asyncProperty(towns, check), { seed: 20, numRuns: 8 });
});
