import { Problem } from "../../base/problem.ts";
import type { Bbox } from "../../wire/values.ts";
import { extentOf, type Grid } from "../grid.ts";
import { pixelSize } from "../tiff/georeference.ts";
import { Cover, type Window } from "./cover.ts";
import { edgeLengths } from "./ground.ts";
import { checkPieces, type Runs } from "./runs.ts";
import { AREA, densified, LINE, type Shape } from "./shapes.ts";

/** A path on its way to the grid. */
interface Placing {
  shape: number;
  isHole: boolean;
  degrees: Float64Array;
  /** A line's edges, in metres. */
  lengths: Float64Array | undefined;
}

const TURNS = [0, -360, 360];
const MAX_PROJECTED_POINTS = 20e6;
/** No step of a densified path is this long, in metres or feet, unless the projection is cut there. */
const TEAR_UNITS = 1e6;

/**
 * Adds the cells that each shape covers to `runs`, and marks in `isWithin` the shapes of which
 * nothing lies off the grid.
 */
export async function placeShapes(shapes: Shape[], grid: Grid, runs: Runs, isWithin: Uint8Array) {
  const extent = await extentOf(grid);
  if (!extent) throw new Problem("unplaced_raster", "The file's coordinates are not on Earth.");
  const reach = grid.isInDegrees ? extent : padded(extent);
  const cover = new Cover();
  // A grid may run past ±180°, where a shape is met again a whole turn away.
  for (const turn of TURNS) {
    const placings = placingsOf(shapes, reach, turn, grid);
    const pixels = await grid.toPixels(joined(placings));
    const window = windowOf(grid, turn);
    let [from, isInside] = [0, true];
    for (const [at, { shape, isHole, degrees, lengths }] of placings.entries()) {
      const path = pixels.subarray(from, from + degrees.length);
      from += degrees.length;
      const { dimension, parts = [] } = shapes[shape] ?? {};
      if (!grid.isInDegrees) checkUntorn(path, grid, shape);
      isInside &&= liesWithin(path, window);
      if (dimension === AREA) cover.addRing(path, isHole, window);
      else if (lengths) cover.addLine(path, lengths, window);
      else cover.addPoint(path, window);
      if (placings[at + 1]?.shape === shape) continue;
      cover.flush(window, (row, column, length, weight) =>
        runs.add(shape, row, column, length, weight),
      );
      checkPieces(runs.count);
      if (isInside && parts.every(({ box }) => meets(box, turn, reach))) isWithin[shape] = 1;
      isInside = true;
    }
  }
}

function meets([west, south, east, north]: Bbox, turn: number, reach: Bbox): boolean {
  return (
    west + turn <= reach[2] && east + turn >= reach[0] && south <= reach[3] && north >= reach[1]
  );
}

/** A projected grid's edges curve between the points that its extent was found from. */
function padded([west, south, east, north]: Bbox): Bbox {
  const [across, up] = [
    Math.min((east - west) / 20, (360 - east + west) / 2),
    Math.min((north - south) / 20, 2),
  ];
  return [west - across, Math.max(-90, south - up), east + across, Math.min(90, north + up)];
}

function placingsOf(shapes: Shape[], reach: Bbox, turn: number, grid: Grid): Placing[] {
  const placings: Placing[] = [];
  // Round the whole world, a projection does its own wrapping.
  if (turn && !grid.isInDegrees && reach[2] - reach[0] >= 360) return placings;
  let points = 0;
  for (const [shape, { dimension, parts }] of shapes.entries()) {
    for (const { box, paths } of parts) {
      if (!meets(box, turn, reach)) continue;
      for (const [at, path] of paths.entries()) {
        const dense = grid.isInDegrees && dimension !== LINE ? path : densified(path);
        const turned = turn
          ? dense.map((value, index) => (index % 2 ? value : value + turn))
          : dense;
        const degrees = grid.isInDegrees ? turned : clamped(turned, reach);
        const lengths = dimension === LINE ? edgeLengths(dense) : undefined;
        placings.push({ shape, isHole: at > 0, degrees, lengths });
        points += (dense.length - path.length) / 2;
      }
      if (points > MAX_PROJECTED_POINTS) {
        const detail =
          "The shapes' outlines run for over 20 million km. Take fewer rows at a time.";
        throw new Problem("too_large", detail);
      }
    }
  }
  return placings;
}

/** Far from its grid a projection gives nonsense. What a path encloses within `reach` is unchanged. */
function clamped(path: Float64Array, [west, south, east, north]: Bbox): Float64Array {
  return path.map((value, at) =>
    at % 2 ? Math.max(south, Math.min(north, value)) : Math.max(west, Math.min(east, value)),
  );
}

function joined(placings: Placing[]): Float64Array {
  const all = new Float64Array(placings.reduce((sum, { degrees }) => sum + degrees.length, 0));
  let from = 0;
  for (const { degrees } of placings) {
    all.set(degrees, from);
    from += degrees.length;
  }
  return all;
}

/** A grid wider than 360° holds some ground twice, and that must count once. */
function windowOf({ width, height, toWorld: [across], isInDegrees }: Grid, turn: number): Window {
  const round = isInDegrees ? Math.round(360 / Math.abs(across)) : width;
  if (turn === 0 || width <= round) return { left: 0, right: width, height };
  return turn * across < 0
    ? { left: width - round, right: width, height }
    : { left: 0, right: round, height };
}

function liesWithin(path: Float64Array, { left, right, height }: Window): boolean {
  for (let at = 0; at < path.length; at += 2) {
    const x = path[at] ?? 0;
    const y = path[at + 1] ?? 0;
    if (!(x >= left && x <= right && y >= 0 && y <= height)) return false;
  }
  return true;
}

function checkUntorn(path: Float64Array, grid: Grid, shape: number): void {
  const longest = TEAR_UNITS / pixelSize(grid.toWorld);
  const isTorn = (value: number, at: number) =>
    !Number.isFinite(value) || Math.abs(value - (path[at - 2] ?? value)) > longest;
  if (path.length === 2 || !path.some(isTorn)) return;
  throw new Problem(
    "invalid_area",
    `Row ${shape + 1} crosses an edge of the raster's projection. Split it there, or save the raster in EPSG:4326.`,
  );
}
