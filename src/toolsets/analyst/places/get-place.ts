import type { Geometry } from "geojson";
import { z } from "zod";
import { Problem } from "../../../base/problem.ts";
import { selectToParquet } from "../../../duckdb/parquet.ts";
import { literal } from "../../../duckdb/sql.ts";
import { areaSquareMeters } from "../../../geometry/area.ts";
import { boxesAround, frameOf, splitAtDateLine } from "../../../geometry/boxes.ts";
import { distanceMeters, formatDistance, type LonLat } from "../../../geometry/ellipsoid.ts";
import { indexPolygons } from "../../../geometry/polygon-index.ts";
import { centreOf, pointAt } from "../../../geometry/shapes.ts";
import { hexWkb } from "../../../geometry/wkb.ts";
import { readGeometries } from "../../../sources/overture/area.ts";
import { describeSource } from "../../../sources/overture/selection.ts";
import { Draft } from "../../../state/drafts.ts";
import type { ToolServices } from "../../../tools/services.ts";
import { defineTool, handleOrText, type Tool, type ToolContext } from "../../../tools/tool.ts";
import type { Bbox, Value } from "../../../wire/values.ts";
import { findPlace } from "./find-place.ts";
import { coordinatesOf, type Found, parseCoordinates } from "./found.ts";
import { formatArea } from "./town-boundary.ts";

const MAX_OTHERS = 3;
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
      for (const doubt of found.doubts ?? []) context.doubt(doubt);
      const measures = measure(found);

      const { centre, boundary, radiusKm } = found;
      if (found.category !== "country" && found.category !== "region")
        services.overture.prefetch(boxesAround(centre, PREFETCH_METERS));
      const boxes = boundary
        ? indexPolygons([boundary]).boxes
        : boxesAround(centre, radiusKm ? radiusKm * 1000 : FRAME_METERS);
      return {
        message: describe(found, measures),
        place: Draft.parquet(await selectToParquet(rowOf(found, measures), context), {
          title: found.title ?? found.name,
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
    "search_bbox must be [west, south, east, north] in degrees, such as [-122.42, 37.77, -122.39, 37.8].",
  );
}

interface Measures {
  areaKm2?: number;
  others: { label: string; meters: number }[];
}

function measure({ boundary, centre, others = [] }: Found): Measures {
  return {
    areaKm2: boundary && Math.round(areaSquareMeters(boundary) / 1e3) / 1e3,
    others: others.slice(0, MAX_OTHERS).map((other) => {
      const meters = distanceMeters(centre, other.centre);
      return {
        label: other.label,
        meters: meters < 10_000 ? Math.round(meters) : Math.round(meters / 1000) * 1000,
      };
    }),
  };
}

function describe(found: Found, { areaKm2, others }: Measures): string {
  const { label, category, centre, radiusKm, population, confidence, websites } = found;
  const listed = others.map((other) => `${other.label} (${formatDistance(other.meters)} away)`);
  const more = (found.others?.length ?? 0) > others.length ? "; and more" : "";
  const facts = [
    category,
    population && `population ${population.toLocaleString("en-US")} in 2020 or earlier`,
    typeof confidence === "number" && `confidence ${confidence.toFixed(2)}`,
    websites?.[0],
  ].filter(Boolean);
  return [
    `Found ${label}${facts.length > 0 ? ` (${facts.join(", ")})` : ""} at ${coordinatesOf(centre)}.`,
    areaKm2 && `It has a boundary, of ${formatArea(areaKm2)}.`,
    radiusKm &&
      `No boundary is known, so this is its centre. A search in it uses a circle of ${radiusKm} km, which suits its size.`,
    ...found.notes,
    ...(found.doubts ?? []),
    listed.length > 0 && `Other matches: ${listed.join("; ")}${more}.`,
    found.sources.length > 0 && `Source: ${found.sources.map(describeSource).join("; ")}.`,
  ]
    .filter(Boolean)
    .join(" ");
}

function rowOf(found: Found, { areaKm2, others }: Measures): string {
  const text = (value?: string | null) => `${value == null ? "NULL" : literal(value)}::VARCHAR`;
  const number = (value?: number | null) => `${value == null ? "NULL" : `'${value}'`}::DOUBLE`;
  return `SELECT ${text(found.overtureId)} AS overture_id, ${text(found.name)} AS name,
    ${text(found.category)} AS category, ${number(found.confidence)} AS confidence,
    [${(found.websites ?? []).map(text).join(", ")}]::VARCHAR[] AS websites,
    ${text(found.address)} AS address, ${number(found.population)}::BIGINT AS population,
    ${number(found.centre[0])} AS longitude, ${number(found.centre[1])} AS latitude,
    ${number(areaKm2)} AS area_km2, ${number(found.radiusKm)} AS radius_km,
    [${others.map(({ label }) => text(label)).join(", ")}]::VARCHAR[] AS other_matches,
    [${others.map(({ meters }) => number(meters)).join(", ")}]::DOUBLE[] AS other_matches_m,
    ST_GeomFromWKB(from_hex('${hexWkb(found.boundary ?? pointAt(found.centre))}')) AS geometry`;
}
