import { readFileSync } from "node:fs";
import { wkbToGeojson } from "hyparquet/src/wkb.js";
import { beforeAll, describe, expect, test } from "vitest";
import { indexBoxes, WORLD } from "../../src/geometry/boxes.ts";
import { indexPolygons } from "../../src/geometry/polygon-index.ts";
import { findAreas } from "../../src/routing/areas.ts";
import { departures } from "../../src/routing/legs.ts";
import { buildNetwork } from "../../src/routing/network.ts";
import { Search } from "../../src/routing/search.ts";
import { snapperOf } from "../../src/routing/snap.ts";
import { hasFlag, nodePosition, PRIVATE, STRANDED } from "../../src/routing/streets.ts";
import { findTrips } from "../../src/routing/trips.ts";
import { lacks, sharedData } from "../support/needs.ts";
import { duck } from "../support/overture-files.ts";
import { asSegment, segmentsOf } from "../support/streets.ts";
import { expectWithin } from "../support/travel.ts";

const isSkipped = lacks("shared");
const expected = isSkipped
  ? { network: {}, walking_reach: [] }
  : JSON.parse(readFileSync(sharedData("routing/expected.json"), "utf8"));
const coverage = { fetched: [WORLD] };
const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);

describe.skipIf(isSkipped)("the network of central Boulder", () => {
  let segments;
  let walking;
  let connectorsIn;
  beforeAll(async () => {
    const file = sharedData("routing/boulder.parquet");
    segments = await segmentsOf(file);
    const points = await duck(
      `SELECT ST_AsText(geometry) AS geometry FROM '${file}' WHERE type = 'connector'`,
    );
    connectorsIn = indexBoxes(
      points.map((point) => asSegment(point).path[0]),
      (at) => [...at, ...at],
    );
    walking = await buildNetwork(segments, { mode: "walk" });
  });

  const publicEdges = ({ meters, flags }) =>
    [...meters.keys()].filter((edge) => !hasFlag({ flags }, edge, PRIVATE));

  /** The connectors that the edges end at. Their other nodes are where a rule changes. */
  function connectorsOf(streets, edges) {
    const ends = new Set(edges.flatMap((edge) => [...streets.tails.slice(2 * edge, 2 * edge + 2)]));
    const near = ([x, y]) => connectorsIn([x - 2e-7, y - 2e-7, x + 2e-7, y + 2e-7]);
    return [...new Set([...ends].flatMap((node) => near(nodePosition(streets, node))))];
  }

  test.each(Object.entries(expected.network))("what is open to mode %s", async (mode, known) => {
    const { streets } = await buildNetwork(segments, { mode });
    const open = publicEdges(streets);
    expectWithin(sum(open.map((edge) => streets.meters[edge])), known.open_metres, 0.001);
    const main = open.filter((edge) => !hasFlag(streets, edge, STRANDED));
    expectWithin(connectorsOf(streets, open).length, known.connectors, 0.002);
    expectWithin(connectorsOf(streets, main).length, known.connectors_in_largest_component, 0.002);
  });

  test.each(expected.walking_reach)("what is in reach of $at", ({ from, bands }) => {
    const { streets, forward } = walking;
    const open = publicEdges(streets);
    const to = connectorsOf(
      streets,
      open.filter((edge) => !hasFlag(streets, edge, STRANDED)),
    );
    const { trips } = findTrips(walking, { from: [from], to }, coverage);
    const search = new Search(forward);
    search.run(departures(streets, forward, snapperOf(walking)(from)), () => true);
    const job = { places: [{ type: "Point", coordinates: from }], direction: "from" };
    const { areas } = findAreas(walking, { ...job, minutes: [5, 10, 15] }, coverage);

    for (const [at, band] of bands.entries()) {
      const limit = band.minutes * 60;
      const reached = new Set(trips.filter(({ seconds }) => seconds <= limit).map((t) => t.to));
      const left = (link) => Math.max(0, ((limit - search.seconds[streets.tails[link]]) * 5) / 3.6);
      const walked = open.map((e) => Math.min(streets.meters[e], left(2 * e) + left(2 * e + 1)));
      const { buffer, byteOffset } = areas[at].shape;
      const shape = wkbToGeojson({ view: new DataView(buffer, byteOffset), offset: 0 });
      const area = indexPolygons([shape]);
      const isInside = to.map((point) => area.containing(...point).length > 0);
      const tooFar = isInside.filter((inside, row) => inside && !reached.has(row)).length;
      const missed = isInside.filter((inside, row) => !inside && reached.has(row)).length;
      expectWithin(reached.size, band.connectors, expected.tolerance.reach_same_rule);
      expectWithin(sum(walked), band.street_metres, expected.tolerance.reach_same_rule);
      expect(tooFar).toBeLessThan(band.in_valhalla_polygon_but_too_far);
      expect(missed).toBeLessThan(band.connectors / 100);
    }
  });
});
