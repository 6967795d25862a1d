import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll } from "vitest";
import { writeGeoTiff } from "../../src/raster/tiff/write.ts";
import { startLoopback } from "./loopback.ts";

/**
 * A GeoTIFF in degrees over `[west, south, east, north]`, with cells of `seconds` of arc.
 * `valueAt(longitude, latitude)` is asked of each cell's centre. Overviews take every nth cell.
 */
export function makeRaster(
  { box, seconds, type = Float32Array, tileSize = 128, overviews = [] },
  valueAt,
) {
  const [west, south, east, north] = box;
  const level = (shrinkage) => {
    const step = (seconds * shrinkage) / 3600;
    const [width, height] = [east - west, north - south].map((side) => Math.round(side / step));
    const data = type.from({ length: width * height }, (_, at) =>
      valueAt(west + ((at % width) + 0.5) * step, north - (Math.floor(at / width) + 0.5) * step),
    );
    return { width, height, bands: 1, data };
  };
  const placement = { left: west, top: north, across: seconds / 3600, down: seconds / 3600 };
  return writeGeoTiff(level(1), {
    epsg: 4326,
    placement,
    tileSize,
    overviews: overviews.map(level),
  });
}

/** As GHS-POP is: people in each 3″ cell, as float64 in tiles, with an overview that must not be summed. */
export function makePopulation(box, peopleAt, seconds = 3) {
  return makeRaster({ box, seconds, type: Float64Array, overviews: [2] }, peopleAt);
}

/** Saves a file until the test file ends, and gives its path, as for `POPULATION_URL`. Call it at the top level. */
export function savedRaster(name, bytes) {
  const folder = mkdtempSync(join(tmpdir(), "plumbline-raster-"));
  afterAll(() => rmSync(folder, { recursive: true }));
  writeFileSync(join(folder, name), bytes);
  return join(folder, name);
}

/**
 * A bucket that serves `files`, by path, in ranges. `env` points the three settings at it, laid out
 * as the public ones are: `ghs/2020/3.tif`, `dem/30/<tile>.tif` and `cover/N36W027.tif`.
 */
export async function startRasterBucket(files = {}) {
  const server = await startLoopback((request) => {
    const file = files[new URL(request.url).pathname.slice(1)];
    if (!file) return new Response("NoSuchKey", { status: 404 });
    if (typeof file === "function") return file(request);
    const [, from, to] = /bytes=(\d+)-(\d+)/.exec(request.headers.get("range") ?? "") ?? [];
    if (!from) return new Response(file);
    const body = file.subarray(Number(from), Number(to) + 1);
    if (body.length === 0) return new Response(null, { status: 416 });
    const range = `bytes ${from}-${Number(from) + body.length - 1}/${file.length}`;
    return new Response(body, { status: 206, headers: { "content-range": range } });
  });
  const env = {
    POPULATION_URL: `${server.url}/ghs/{year}/{seconds}.tif`,
    ELEVATION_URL: `${server.url}/dem/{metres}/{tile}.tif`,
    LAND_COVER_URL: `${server.url}/cover/{tile}.tif`,
  };
  return { ...server, files, env };
}

/** A GeoJSON layer of boxes, each `[name, west, south, east, north]`. */
export function boxLayer(...boxes) {
  return layerOf(
    boxes.map(([name, ...box]) => [name, { type: "Polygon", coordinates: [ringOf(box)] }]),
  );
}

export function layerOf(namedShapes) {
  const features = namedShapes.map(([name, geometry]) => ({
    type: "Feature",
    properties: { name },
    geometry,
  }));
  return JSON.stringify({ type: "FeatureCollection", features });
}

export const ringOf = ([west, south, east, north]) => [
  [west, south],
  [east, south],
  [east, north],
  [west, north],
  [west, south],
];
