import fc from "fast-check";
import { expect, it } from "vitest";
import { pixelToDegrees } from "../../src/raster/frame.ts";
import { maskOf } from "../../src/raster/shapes.ts";

const frame = { bbox: [10, 50, 10.02, 50.01], width: 24, height: 20 };
const coordinate = fc
  .integer({ min: -500, max: 3000 })
  .map((hundredths) => hundredths / 100 + 0.003);
const corner = fc.tuple(coordinate, coordinate);
const side = ([ax, ay], [bx, by], [x, y]) => (bx - ax) * (y - ay) - (by - ay) * (x - ax);

it("masks exactly the pixels whose centres are inside a triangle, even one that leaves the frame", () => {
  const property = fc.property(corner, corner, corner, (a, b, c) => {
    const sides = Array.from({ length: frame.width * frame.height }, (_, pixel) => {
      const centre = [(pixel % frame.width) + 0.5, Math.floor(pixel / frame.width) + 0.5];
      return [side(a, b, centre), side(b, c, centre), side(c, a, centre)];
    });
    const inside = sides.map((three) =>
      Number(three.every((s) => s > 0) || three.every((s) => s < 0)),
    );
    fc.pre(inside.includes(1) && sides.flat().every((s) => Math.abs(s) > 1e-5));
    const coordinates = [[a, b, c, a].map(pixelToDegrees(frame))];
    expect([...maskOf({ shapes: [{ type: "Polygon", coordinates }], frame })]).toEqual(inside);
  });
  fc.assert(property, { seed: 4 });
});
