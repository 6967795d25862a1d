import { readFile } from "node:fs/promises"; // with-ui
import { defineTool, Problem, z } from "plumbline";

const circleAreas = defineTool({
  name: "example_circle_areas",
  description: "Work out the area of a circle for each radius.",
  input: z.object({ radii_km: z.array(z.number()).min(1).describe("Radii in kilometres") }),
  stores: { areas: "table" },
  view: "areas", // with-ui
  run({ radii_km }) {
    if (radii_km.some((radius) => radius < 0)) {
      throw new Problem("invalid_radius", "A radius cannot be negative.");
    }
    const areas = radii_km.map((radius_km) => ({ radius_km, area_km2: Math.PI * radius_km ** 2 }));
    // The model reads `message`. Every other field is stored, and passed on by its handle.
    return { message: `Worked out ${areas.length} areas.`, areas };
  },
});

export default {
  name: "example",
  description: "Say here what these tools are for.",
  tools: [circleAreas],
  views: { areas: () => readFile(new URL("view.html", import.meta.url), "utf8") }, // with-ui
};
