import fc from "fast-check";
import { expect, test } from "vitest";
import { fromWebMap } from "../../src/geometry/drawn.ts";
import { indexPolygons } from "../../src/geometry/polygon-index.ts";

const sketched = (type, points) => fromWebMap({ type, points });

const onScreen = ([x, y]) => [
  x,
  (Math.log(Math.tan(Math.PI / 4 + (y * Math.PI) / 360)) * 180) / Math.PI,
];
const place = fc.tuple(fc.integer({ min: -80, max: 80 }), fc.integer({ min: -75, max: 75 }));

test("a triangle holds what is inside it on screen, on any copy of the world", () => {
  const drawn = fc.tuple(place, place, place);
  const probes = fc.array(place, { minLength: 40, maxLength: 40 });
  fc.assert(
    fc.property(drawn, probes, fc.integer({ min: -900, max: 900 }), (corners, points, east) => {
      const sidesOf = (point) =>
        corners.map((from, at) => {
          const [a, b, p] = [from, corners[(at + 1) % 3], point].map(onScreen);
          return (b[0] - a[0]) * (p[1] - a[1]) - (b[1] - a[1]) * (p[0] - a[0]);
        });
      fc.pre(Math.abs(sidesOf(corners[2])[0]) > 1);
      const ring = [...corners, corners[0]].map(([x, y]) => [x + east, y]);
      const index = indexPolygons([sketched("Polygon", ring)]);
      for (const [x, y] of points.map(([x, y]) => [x + 0.37, y + 0.21])) {
        const sides = sidesOf([x, y]);
        if (sides.some((side) => Math.abs(side) < 0.05)) continue;
        const longitude = ((((x + east + 180) % 360) + 360) % 360) - 180;
        const inside = new Set(sides.map(Math.sign)).size === 1;
        expect(index.containing(longitude, y).length > 0).toBe(inside);
      }
    }),
    { seed: 7, numRuns: 25 },
  );
});

test("a point and a line come home from another copy, and a small shape keeps its corners", () => {
  expect(sketched("Point", [[370, 5]])).toEqual({ type: "Point", coordinates: [10, 5] });
  expect(
    sketched("LineString", [
      [-180.25, 0],
      [-179.75, 0],
    ]).coordinates,
  ).toEqual([
    [
      [179.75, 0],
      [180, 0],
    ],
    [
      [-180, 0],
      [-179.75, 0],
    ],
  ]);
  const block = [
    [2, 48],
    [2.01, 48.01],
    [2.01, 48],
    [2, 48],
  ];
  expect(sketched("Polygon", block).coordinates).toEqual([block]);
  expect(() =>
    sketched("LineString", [
      [0, 0],
      [400, 0],
    ]),
  ).toThrow("wider than the world");
});
