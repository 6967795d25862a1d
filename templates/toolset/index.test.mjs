import assert from "node:assert/strict";
import { test } from "node:test";
import toolset from "./index.mjs";

const [circleAreas] = toolset.tools;
const run = async (given) => circleAreas.run(circleAreas.input.parse(given));

test("gives a row for each radius", async () => {
  const { areas } = await run({ radii_km: [1, 2] });
  assert.equal(areas.length, 2);
  assert.equal(areas[1].area_km2.toFixed(3), "12.566");
});

test("refuses a negative radius", async () => {
  await assert.rejects(run({ radii_km: [-1] }), { kind: "invalid_radius" });
});
