import fc from "fast-check";
import clipping from "polygon-clipping";
import { expect, test } from "vitest";
import { Cover } from "../../src/raster/zonal/cover.ts";

const WINDOW = { left: 1, right: 7, height: 6 };
const SETTINGS = { seed: 20, numRuns: 60 };
/** In quarters, so that edges often run along cells' sides and through their corners. */
const coordinate = fc.integer({ min: -8, max: 36 }).map((quarters) => quarters / 4);
const point = fc.tuple(coordinate, coordinate);

const areaOf = (ring) =>
  Math.abs(ring.slice(1).reduce((sum, [x, y], at) => sum + ring[at][0] * y - x * ring[at][1], 0)) /
  2;

function weightsOf(add) {
  const [cover, weights] = [new Cover(), new Map()];
  add(cover);
  cover.flush(WINDOW, (row, column, length, weight) => {
    for (let at = column; at < column + length; at++) {
      expect(weights.has(`${at},${row}`)).toBe(false);
      weights.set(`${at},${row}`, weight);
    }
  });
  return weights;
}

test("a cell's weight is the area of its intersection with the shape", () => {
  const triangles = fc.array(fc.tuple(point, point, point), { minLength: 1, maxLength: 3 });
  const check = (corners, isReversed) => {
    // Valid polygons, with holes and several parts.
    const polygons = clipping.xor(...corners.map((ring) => [ring]));
    const weights = weightsOf((cover) => {
      for (const [at, ring] of polygons.flatMap((rings) => [...rings.entries()])) {
        cover.addRing(
          Float64Array.from((isReversed ? ring.toReversed() : ring).flat()),
          at > 0,
          WINDOW,
        );
      }
    });
    let cells = 0;
    for (let x = WINDOW.left; x < WINDOW.right; x++) {
      for (let y = 0; y < WINDOW.height; y++) {
        const area = polygons
          .flatMap((rings) => rings.map((ring, at) => areaOf(clipped(ring, x, y)) * (at ? -1 : 1)))
          .reduce((sum, part) => sum + part, 0);
        expect(weights.get(`${x},${y}`) ?? 0).toBeCloseTo(area, 6);
        if (weights.has(`${x},${y}`)) cells++;
      }
    }
    expect(weights.size).toBe(cells);
  };
  fc.assert(fc.property(triangles, fc.boolean(), check), SETTINGS);
});

/** Sutherland and Hodgman's method, which shares nothing with the one under test. */
function clipped(ring, x, y) {
  const sides = [
    ([at]) => at - x,
    ([at]) => x + 1 - at,
    ([, at]) => at - y,
    ([, at]) => y + 1 - at,
  ];
  return sides.reduce((path, inside) => {
    const kept = path.slice(1).flatMap((to, at) => {
      const [a, b] = [inside(path[at]), inside(to)];
      const crossing = path[at].map((from, axis) => from + ((to[axis] - from) * a) / (a - b));
      return [...(a * b < 0 ? [crossing] : []), ...(b >= 0 ? [to] : [])];
    });
    return [...kept, ...kept.slice(0, 1)];
  }, ring);
}

test("a line's metres fall in the cells that it passes through", () => {
  const STEPS = 2000;
  const check = (from, to) => {
    const weights = weightsOf((cover) =>
      cover.addLine(Float64Array.of(...from, ...to), Float64Array.of(STEPS), WINDOW),
    );
    const stepped = new Map();
    for (let step = 0.5; step < STEPS; step++) {
      const [x, y] = from.map((at, axis) => Math.floor(at + ((to[axis] - at) * step) / STEPS));
      if (x < WINDOW.left || x >= WINDOW.right || y < 0 || y >= WINDOW.height) continue;
      stepped.set(`${x},${y}`, (stepped.get(`${x},${y}`) ?? 0) + 1);
    }
    for (const cell of new Set([...weights.keys(), ...stepped.keys()])) {
      expect(Math.abs((weights.get(cell) ?? 0) - (stepped.get(cell) ?? 0))).toBeLessThan(1.01);
    }
  };
  fc.assert(fc.property(point, point, check), SETTINGS);
});
