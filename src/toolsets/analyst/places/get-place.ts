import type { Geometry } from "geojson";
import { z } from "zod";
import { Problem } from "../../../base/problem.ts";
import { selectToParquet } from "../../../duckdb/parquet.ts";
import { literal } from "../../../duckdb/sql.ts";
import { boxesAround, frameOf, splitAtDateLine } from "../../../geometry/boxes.ts";
import { indexPolygons } from "../../../geometry/polygon-index.ts";
import { centreOf, pointAt } from "../../../geometry/shapes.ts";
import type { LonLat } from "../../../geometry/sphere.ts";
import { hexWkb } from "../../../geometry/wkb.ts";
import { readGeometries } from "../../../sources/overture/area.ts";
import { describeSource } from "../../../sources/overture/selection.ts";
import { Draft } from "../../../state/drafts.ts";
import type { ToolServices } from "../../../tools/services.ts";
import { defineTool, handleOrText, type Tool, type ToolContext } from "../../../tools/tool.ts";
import type { Bbox, Value } from "../../../wire/values.ts";
import { findPlace } from "./find-place.ts";
import { coordinatesOf, type Found, parseCoordinates } from "./found.ts";

const LAST_PLACE = "duckdb-analyst/get_place/place";
const MAX_NAME_LENGTH = 300;
/** What the map shows round a landmark, and what is fetched ahead of the next question. */
const FRAME_METERS = 400;
const PREFETCH_METERS = 2000;

export function getPlace(services: ToolServices): Tool {
  return defineTool({
    name: "get_place",
    title: "Find the place",
    method: "Looked up {place_name}",
    roles: { place: "area" },
    readsOverture: () => true,
    description:
      "Finds one place by name: a landmark, business or street address (a point), or a neighbourhood, city, county, state or country (its boundary, if known), and its population.",
    input: z.object({
      place_name: z
        .string()
        .describe('Such as "Ferry Building", "Springfield, Illinois" or "latitude, longitude"'),
      near: handleOrText(
        ["layer"],
        'Only for a landmark: the town it is in, such as "Paris, France"',
      ).optional(),
      search_bbox: z
        .array(z.number())
        .optional()
        .describe("Rarely needed: west, south, east, north"),
    }),
    stores: { place: "layer" },
    view: "map",
    openWorld: true,
    timeoutSeconds: 240,
    async run({ place_name, near, search_bbox }, context) {
      const { thread, signal, progress } = context;
      if (
        place_name.length > MAX_NAME_LENGTH ||
        (typeof near === "string" && near.length > MAX_NAME_LENGTH)
      )
        throw new Problem(
          "invalid_place",
          `A name may have ${MAX_NAME_LENGTH} characters at most.`,
        );
      // A buffer nearly always comes next, and its library can load while this waits for data.
      void import("../../../geometry/buffer-task.ts");
      const found = await findPlace(
        { ...services, signal, progress },
        {
          text: place_name,
          near:
            typeof near === "string"
              ? (parseCoordinates(near) ?? near)
              : await centreOfLayer(near, context),
          boxes: search_bbox && boxesFrom(search_bbox),
          lastPlace: async () => centreOfLayer(await thread.values.find(LAST_PLACE), context),
        },
      );
      for (const source of found.sources) context.credit(source);

      const { centre, boundary, radiusKm } = found;
      if (found.category !== "country" && found.category !== "region")
        services.overture.prefetch(boxesAround(centre, PREFETCH_METERS));
      const boxes = boundary
        ? indexPolygons([boundary]).boxes
        : boxesAround(centre, radiusKm ? radiusKm * 1000 : FRAME_METERS);
      return {
        message: describe(found),
        place: Draft.parquet(await selectToParquet(rowOf(found), context), {
          title: found.name,
          single: true,
          frame: frameOf(boxes),
          notes: found.notes,
          previewRows: 0,
        }),
      };
    },
  });
}

async function centreOfLayer(
  layer: Value | undefined,
  context: ToolContext,
): Promise<LonLat | undefined> {
  if (!layer?.hash) return undefined;
  const { engine, thread, signal } = context;
  const shapes = await readGeometries(engine, await thread.values.file(layer), signal);
  const geometries = shapes.filter((shape): shape is Geometry => shape !== null);
  return centreOf({ type: "GeometryCollection", geometries });
}

function boxesFrom(numbers: number[]): Bbox[] {
  const [west = NaN, south = NaN, east = NaN, north = NaN] = numbers;
  const isSound =
    numbers.length === 4 &&
    Math.max(Math.abs(west), Math.abs(east)) <= 180 &&
    south >= -90 &&
    south < north &&
    north <= 90 &&
    // West may exceed east only where the box crosses the date line.
    (west < east || west - east > 180);
  if (isSound) return splitAtDateLine([west, south, east, north]);
  throw new Problem(
    "invalid_bbox",
    "search_bbox must be [west, south, east, north] in degrees, such as [-122.42, 37.77, -122.39, 37.8]. Or leave it out and give near.",
  );
}

function describe(found: Found): string {
  const { label, category, centre, boundary, radiusKm, population, confidence, websites } = found;
  const facts = [
    category,
    population && `population ${population.toLocaleString("en-US")}`,
    typeof confidence === "number" && `confidence ${confidence.toFixed(2)}`,
    websites?.[0],
  ].filter(Boolean);
  return [
    `Found ${label}${facts.length > 0 ? ` (${facts.join(", ")})` : ""} at ${coordinatesOf(centre)}.`,
    boundary && "It has a boundary: to search inside it, pass it straight as `area`.",
    radiusKm &&
      `No boundary is known, so this is its centre. To search in it, use get_search_area (${radiusKm} km suits its size) and state the radius.`,
    ...found.notes,
    found.sources.length > 0 && `Source: ${found.sources.map(describeSource).join("; ")}.`,
  ]
    .filter(Boolean)
    .join(" ");
}

function rowOf(found: Found): string {
  const text = (value?: string | null) => `${value == null ? "NULL" : literal(value)}::VARCHAR`;
  const number = (value?: number | null) => `${value == null ? "NULL" : `'${value}'`}::DOUBLE`;
  return `SELECT ${text(found.overtureId)} AS overture_id, ${text(found.name)} AS name,
    ${text(found.category)} AS category, ${number(found.confidence)} AS confidence,
    [${(found.websites ?? []).map(text).join(", ")}]::VARCHAR[] AS websites,
    ${text(found.address)} AS address, ${number(found.population)}::BIGINT AS population,
    ${number(found.centre[0])} AS longitude, ${number(found.centre[1])} AS latitude,
    ST_GeomFromWKB(from_hex('${hexWkb(found.boundary ?? pointAt(found.centre))}')) AS geometry`;
}
