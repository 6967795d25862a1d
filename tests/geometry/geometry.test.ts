import { readFileSync } from "node:fs";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { boxesAround, inBoxes } from "../../src/geometry/boxes.ts";
import { buffer } from "../../src/geometry/buffer.ts";
import { distanceMeters } from "../../src/geometry/ellipsoid.ts";
import { indexPolygons } from "../../src/geometry/polygon-index.ts";
import { centreOf, interiorPointOf, polygonsOf } from "../../src/geometry/shapes.ts";
import { lacks, sharedData } from "../support/needs.ts";
import { travel } from "../support/overture-files.ts";

const RUNS = { seed: 7, numRuns: 60 };
const between = (min, max) => fc.integer({ min: min * 1000, max: max * 1000 }).map((n) => n / 1000);
const anywhere = fc.tuple(fc.oneof(between(-180, 180), between(179.5, 180)), between(-80, 80));
const ring = ([west, south, east, north]) => [
  [west, south],
  [east, south],
  [east, north],
  [west, north],
  [west, south],
];
const polygon = (...boxes) => ({ type: "Polygon", coordinates: boxes.map(ring) });
const holds = (geometry, point) => indexPolygons([geometry]).containing(...point).length === 1;

function squareKilometres(geometry) {
  const sine = (latitude) => Math.sin((latitude * Math.PI) / 180);
  const strips = polygonsOf(geometry)
    .flat()
    .flatMap((path) =>
      path.slice(1).map(([x, y], at) => (path[at][0] - x) * (sine(y) + sine(path[at][1]))),
    );
  return Math.abs(strips.reduce((sum, strip) => sum + strip)) * (Math.PI / 360) * 6371.0088 ** 2;
}

// From pyproj's Geod on WGS 84.
test.each([
  [[10.75, 59.91], [5.32, 60.39], 306_233.315],
  [[179.9, -16.8], [-179.9, -16.7], 24_025.713],
  [[0, 0], [0, 1], 110_574.389],
])("from %j to %j is %d m", (from, to, meters) => {
  expect(distanceMeters(from, to)).toBeCloseTo(meters, 2);
});

describe("buffers", () => {
  test("hold what is within the distance and nothing further, anywhere on the globe", () => {
    fc.assert(
      fc.property(anywhere, between(0.01, 500), between(0, 360), (centre, km, bearing) => {
        const circle = buffer({ type: "Point", coordinates: centre }, km * 1000);
        const inside = travel(centre, km * 999.5, bearing);
        expect(holds(circle, inside)).toBe(true);
        expect(holds(circle, travel(centre, km * 1000.5, bearing))).toBe(false);
        expect(inBoxes(inside, boxesAround(centre, km * 1000))).toBe(true);
        expect(distanceMeters(centreOf(circle), centre)).toBeLessThan(km / 4 + 0.01);
      }),
      RUNS,
    );
  });

  test("are cut at the date line, and keep their area and their centre", () => {
    const circle = buffer({ type: "Point", coordinates: [179.98, -16.8] }, 25_000);
    expect(circle.type).toBe("MultiPolygon");
    expect(circle.coordinates.flat(2).every(([longitude]) => Math.abs(longitude) <= 180)).toBe(
      true,
    );
    expect(squareKilometres(circle) / (Math.PI * 25 ** 2)).toBeCloseTo(1, 2);
    expect(holds(circle, [179.98, -16.8])).toBe(true);
  });

  test("follow a long line along its parallel, not along the great circle", () => {
    const corridor = buffer(
      {
        type: "LineString",
        coordinates: [
          [0, 60],
          [10, 60],
        ],
      },
      2000,
    );
    expect(holds(corridor, travel([5, 60], 1900, 180))).toBe(true);
    expect(holds(corridor, travel([5, 60], 2100, 0))).toBe(false);
  });

  test("are as true at the ends of a long shape as in its middle", () => {
    const strip = buffer(polygon([-20, 44, 20, 46]), 50_000);
    for (const [point, bearing] of [
      [[-19, 46], 0],
      [[0, 44], 180],
      [[19.5, 44], 180],
      [[20, 46], 45],
    ]) {
      const near = [49_975, 50_025].map((meters) => holds(strip, travel(point, meters, bearing)));
      expect(near, String(point)).toEqual([true, false]);
    }
    expect(holds(strip, [0, 45])).toBe(true);
  });

  test("merge the parts of one shape, and keep a hole that is wide enough", () => {
    const twice = buffer(
      {
        type: "MultiPoint",
        coordinates: [
          [10, 45],
          [10, 45.00001],
        ],
      },
      1000,
    );
    expect(squareKilometres(twice)).toBeCloseTo(Math.PI, 1);
    const frame = buffer(polygon([0, 0, 1, 1], [0.4, 0.4, 0.6, 0.6]), 1000);
    expect([holds(frame, [0.5, 0.5]), holds(frame, [0.405, 0.5])]).toEqual([false, true]);
  });

  test("are refused where they could not be true", () => {
    expect(buffer({ type: "Point", coordinates: [166.7, -87] }, 400_000)).toBe("covers_pole");
    expect(buffer(polygon([0, 0, 90, 50]), 1000)).toBe("too_wide");
    expect(buffer({ type: "Point", coordinates: [1, 1] }, 0)).toBeNull();
  });
});

describe("the polygon index", () => {
  test("puts a point in exactly one cell of a grid, also on an edge or a corner", () => {
    const cells = Array.from({ length: 16 }, (_, n) =>
      polygon([n % 4, n >> 2, (n % 4) + 1, (n >> 2) + 1]),
    );
    const index = indexPolygons(cells);
    const half = fc.integer({ min: 0, max: 7 }).map((n) => n / 2);
    fc.assert(
      fc.property(half, half, (x, y) => {
        expect(index.containing(x, y)).toEqual([Math.floor(y) * 4 + Math.floor(x)]);
      }),
      RUNS,
    );
  });

  test("reads a shape that was drawn past 180°, and skips what is not a polygon", () => {
    const index = indexPolygons([
      null,
      { type: "Point", coordinates: [0, 0] },
      polygon([179, 0, 181, 1]),
    ]);
    expect(index.boxes).toEqual([
      [179, 0, 180, 1],
      [-180, 0, -179, 1],
    ]);
    expect([179.5, -179.5, -178.5].map((x) => index.containing(x, 0.5))).toEqual([[2], [2], []]);
  });

  test("finds shapes that lie in it, cross it or enclose it, but not those in its hole", () => {
    const frame = polygon([0, 0, 10, 10], [4, 4, 6, 6]);
    const index = indexPolygons([frame]);
    const line = {
      type: "LineString",
      coordinates: [
        [-1, 1],
        [11, 1],
      ],
    };
    const shapes = [
      polygon([1, 1, 2, 2]),
      line,
      polygon([-1, -1, 11, 11]),
      polygon([4.5, 4.5, 5, 5]),
      polygon([11, 0, 12, 1]),
      null,
    ];
    expect(shapes.map(index.touches)).toEqual([true, true, true, false, false, false]);
    expect(holds(frame, interiorPointOf(frame))).toBe(true);
  });
});

describe.skipIf(lacks("shared"))("real boundaries", () => {
  test("hold the known numbers of Salt Lake's places", () => {
    const read = (name) =>
      JSON.parse(readFileSync(sharedData(`overture/${name}.geojson`), "utf8")).features;
    const divisions = read("divisions-salt-lake");
    const index = indexPolygons(divisions.map(({ geometry }) => geometry));
    const names = read("places-salt-lake-flat").flatMap(({ geometry }) =>
      index.containing(...geometry.coordinates).map((at) => divisions[at].properties.name),
    );
    const inside = (division) => names.filter((name) => name === division).length;
    expect(["United States", "Salt Lake County", "Salt Lake City"].map(inside)).toEqual([
      4476, 3085, 847,
    ]);
  });
});
