import { fromFile, type GeoTIFF } from "geotiff";
import type { Engine } from "../../duckdb/engine.ts";
import { boxOf, frameOf } from "../../geometry/boxes.ts";
import { createCanvas } from "../../raster/canvas.ts";
import { encodeColours } from "../../raster/encode.ts";
import {
  cornersOf,
  frameOver,
  MERCATOR_LATITUDE_LIMIT,
  metresPerPixel,
  type Point,
} from "../../raster/frame.ts";
import { georeferenceOf, overviewFor, projectionOf } from "../../raster/georeference.ts";
import { meshOver, placeCells } from "../../raster/mesh.ts";
import { slowWorkers } from "../../raster/pool.ts";
import type { Bbox } from "../../wire/values.ts";
import { checkPixelCount, MAX_SIDE_PIXELS, type Picture, shrinkNotes } from "./picture.ts";

type Convert = (points: Point[]) => Promise<Point[]>;

/** Enough for a picture of the whole world. */
const CELLS_PER_SIDE = 96;
const EDGE_STEPS = 32;
const IN_DEGREES = [4326, 4269];

/** The file reprojected for the map, or else a sentence on why it has no place there. */
export async function drawGeoTiff(
  file: string,
  engine: Engine,
  signal: AbortSignal | undefined,
): Promise<Picture | string> {
  const tiff: GeoTIFF = await fromFile(file);
  try {
    const full = await tiff.getImage();
    const size = { width: full.getWidth(), height: full.getHeight() };
    const place = georeferenceOf(full);
    if (!place) return "the file holds no coordinates.";
    if (!place.epsg) return "its coordinate system has no EPSG code. Save it in one that has.";
    const convert = convertersFor(place.epsg, engine, signal);
    if (!convert) return `EPSG:${place.epsg} needs DuckDB's spatial extension (\`npm run setup\`).`;
    const outline = await convert.toDegrees(outlineOf(size).map(place.toWorld)).catch(() => []);
    signal?.throwIfAborted();
    const bbox = extentOf(outline, IN_DEGREES.includes(place.epsg));
    if (!bbox) return `its coordinates, in EPSG:${place.epsg}, cannot be put on a web map.`;

    const longest = Math.max(size.width, size.height);
    const frame = frameOver(bbox, Math.min(MAX_SIDE_PIXELS, longest));
    const { image, index, fromFullSize } = await overviewFor(tiff, longest / MAX_SIDE_PIXELS);
    checkPixelCount({ width: image.getWidth(), height: image.getHeight() });
    const mesh = meshOver(frame, CELLS_PER_SIDE);
    const nodes = (await convert.fromDegrees(mesh.nodes)).map(place.toPixel).map(fromFullSize);
    const canvas = createCanvas(frame);
    const task = { file, index, canvas, cells: placeCells(mesh, nodes) };
    const notes = await slowWorkers.run("paintFile", task, { signal });

    const { data, mediaType } = await encodeColours(canvas.pixels, frame, false);
    const details = { bbox, resolution_m: Number(metresPerPixel(frame).toPrecision(3)) };
    const { width, height } = frame;
    const facts = { mediaType, width, height, corners: cornersOf(frame), details };
    return { data, facts, notes: [...notes, ...shrinkNotes(size)] };
  } finally {
    await tiff.close();
  }
}

function convertersFor(
  epsg: number,
  engine: Engine,
  signal: AbortSignal | undefined,
): { toDegrees: Convert; fromDegrees: Convert } | undefined {
  // Left as they are, since a projection would wrap longitudes past 180.
  const unchanged: Convert = async (points) => points;
  if (IN_DEGREES.includes(epsg)) return { toDegrees: unchanged, fromDegrees: unchanged };
  const projection = projectionOf(epsg);
  if (projection) {
    return {
      toDegrees: async (points) => points.map(projection.toDegrees),
      fromDegrees: async (points) => points.map(projection.fromDegrees),
    };
  }
  if (!engine.spatial) return undefined;
  const between =
    (from: number, to: number): Convert =>
    async (points) => {
      const rows = await engine.rows<{ x: number | null; y: number | null }>(
        `SELECT ST_X(point) AS x, ST_Y(point) AS y FROM (
         SELECT ST_Transform(ST_Point(pair[1], pair[2]), 'EPSG:${from}', 'EPSG:${to}', true) AS point
         FROM (SELECT unnest($points::DOUBLE[][]) AS pair))`,
        { parameters: { points: JSON.stringify(points) }, signal },
      );
      return rows.map(({ x, y }) => [x ?? Number.NaN, y ?? Number.NaN]);
    };
  return { toDegrees: between(epsg, 4326), fromDegrees: between(4326, epsg) };
}

/** Points along the edges, which curve on the way to degrees. */
function outlineOf({ width, height }: { width: number; height: number }): Point[] {
  return Array.from({ length: EDGE_STEPS + 1 }, (_, step) => step / EDGE_STEPS).flatMap(
    (along): Point[] => [
      [along * width, 0],
      [along * width, height],
      [0, along * height],
      [width, along * height],
    ],
  );
}

function extentOf(outline: Point[], isUnwrapped: boolean): Bbox | undefined {
  const narrowest = isUnwrapped ? undefined : frameOf(outline.map((point) => boxOf([point])));
  const [west, south, east, north] = narrowest ?? boxOf(outline);
  const limit = MERCATOR_LATITUDE_LIMIT;
  const bbox: Bbox = [west, Math.max(south, -limit), east, Math.min(north, limit)];
  return west >= -361 && east <= 361 && west < east && bbox[1] < bbox[3] ? bbox : undefined;
}
