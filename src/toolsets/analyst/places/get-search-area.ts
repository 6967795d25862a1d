import type { Geometry } from "geojson";
import { z } from "zod";
import { Problem } from "../../../base/problem.ts";
import { count } from "../../../base/text.ts";
import { frameOf } from "../../../geometry/boxes.ts";
import type { Buffers } from "../../../geometry/buffer-task.ts";
import { formatDistance } from "../../../geometry/ellipsoid.ts";
import { geometryWorkers } from "../../../geometry/pool.ts";
import { readGeometries } from "../../../sources/overture/area.ts";
import { Draft } from "../../../state/drafts.ts";
import { defineTool, handle, type Tool } from "../../../tools/tool.ts";
import { titleOf } from "../../../transcript/titles.ts";
import { withShapes } from "./with-shapes.ts";

const MAX_KM = 500;
/** So few points take less time than starting a worker. */
const MAX_POINTS_IN_PLACE = 20;

const REFUSALS = {
  covers_pole:
    "would cover a pole, which a polygon in longitude and latitude cannot. Use a smaller buffer_km",
  too_wide: "would not be true, as the shape is more than 5,000 km across. Use a part of it",
};

export function getSearchArea(): Tool {
  return defineTool({
    name: "get_search_area",
    title: "Measure the search area",
    method: "Drew a search area round {place}",
    roles: { search_area: "area" },
    description:
      "Makes the area within a true distance of a place, or of every row of any layer, keeping its columns.",
    input: z.object({
      place: handle(["layer"], "Handle of a place or layer, such as @state:place"),
      buffer_km: z.number().default(0.25).describe(`Kilometres, up to ${MAX_KM}. 500 m is 0.5`),
    }),
    stores: { search_area: "layer" },
    view: "map",
    timeoutSeconds: 300,
    async run({ place, buffer_km }, context) {
      if (buffer_km < 0 || buffer_km > MAX_KM)
        throw new Problem(
          "invalid_buffer",
          `buffer_km is in kilometres, from 0 to ${MAX_KM}; ${buffer_km} is outside that.`,
        );
      const layer = await context.thread.values.file(place);
      const geometries = await readGeometries(context.engine, layer, context.signal);
      if (geometries.every((geometry) => !geometry))
        throw new Problem("invalid_place", `${place.name} has no row with a location.`);
      const { shapes, boxes } = await buffered(geometries, buffer_km * 1000, context.signal);
      if (boxes.length === 0)
        throw new Problem(
          "invalid_buffer",
          "A point or a line needs a buffer_km above 0 to become an area.",
        );

      const name = titleOf(place);
      const distance = formatDistance(buffer_km * 1000);
      const subject =
        geometries.length > 1 ? `each of ${count(geometries.length, "row")} of ${name}` : name;
      const isBoundary = geometries.some((geometry) => geometry?.type.endsWith("Polygon"));
      const empty = shapes.filter((shape) => !shape).length;
      const notes =
        empty > 0 ? [`${count(empty, "row has", "rows have")} no location, and so no area.`] : [];
      const measured = isBoundary ? ", measured from the boundary and including its inside" : "";
      const rows = shapes.map((shape) => ({ cells: [buffer_km], shape }));
      const file = await withShapes(place, { columns: { buffer_km: "DOUBLE" }, rows }, context);
      return {
        message: [
          `The search area is everything within ${distance} of ${subject}${measured}.`,
          ...notes,
        ].join(" "),
        search_area: Draft.parquet(file, {
          title: buffer_km === 0 ? `In ${name}` : `Within ${distance} of ${name}`,
          frame: frameOf(boxes),
          notes,
          previewRows: 0,
        }),
      };
    },
  });
}

async function buffered(
  geometries: (Geometry | null)[],
  meters: number,
  signal: AbortSignal,
): Promise<Buffers> {
  const task = { geometries, meters };
  const isLight =
    geometries.length <= MAX_POINTS_IN_PLACE &&
    geometries.every((shape) => shape?.type === "Point");
  const result = isLight
    ? (await import("../../../geometry/buffer-task.ts")).bufferAll(task)
    : await geometryWorkers.run("bufferAll", task, { signal });
  if ("shapes" in result) return result;
  const which = geometries.length > 1 ? `The buffer of row ${result.index + 1}` : "That buffer";
  throw new Problem("invalid_buffer", `${which} ${REFUSALS[result.refusal]}.`);
}
