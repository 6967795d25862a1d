import type { Geometry } from "geojson";
import { Problem } from "../base/problem.ts";
import { boxOf } from "./boxes.ts";
import { cutAtDateLine, shifted } from "./date-line.ts";
import { type LonLat, RADIANS } from "./ellipsoid.ts";
import { edgesOf, fromPaths, fromPolygons, type Path, type SimpleShape } from "./shapes.ts";

export interface Sketch {
  type: SimpleShape["type"];
  points: Path;
}

/** About a metre. */
const TOLERANCE_DEGREES = 1e-5;
const LAST_LATITUDE = 89.9;
const MAX_POINTS = 100_000;

/**
 * A shape whose edges are straight on a web map, on any copy of the world, as plain longitudes and
 * latitudes: its edges gain points where they curve, and it is cut at the date line.
 */
export function fromWebMap({ type, points }: Sketch): Geometry {
  const [west, , east] = boxOf(points);
  if (east - west > 360) throw refusal("It is wider than the world. Zoom in, and draw it again.");
  const [home = []] = shifted([points], -360 * Math.floor((west + 180) / 360));
  const path = alongMercator(home);
  if (type === "Polygon") return fromPolygons(cutAtDateLine([path]));
  const pieces = cutLine(path);
  return pieces.length > 1
    ? { type: "MultiLineString", coordinates: pieces.map((piece) => piece.map((at) => [...at])) }
    : fromPaths(type, pieces);
}

const refusal = (why: string) =>
  new Problem("invalid_geojson", `The drawing cannot be kept. ${why}`);

const stretch = (latitude: number) =>
  Math.asinh(Math.tan(Math.max(-LAST_LATITUDE, Math.min(latitude, LAST_LATITUDE)) * RADIANS));

/** The point that is a share of the way along an edge, as a web map draws it. */
function between([fromX, fromY]: LonLat, [toX, toY]: LonLat, share: number): LonLat {
  const y = stretch(fromY) + share * (stretch(toY) - stretch(fromY));
  return [fromX + share * (toX - fromX), Math.atan(Math.sinh(y)) / RADIANS];
}

function alongMercator(path: Path): Path {
  const dense = path.slice(0, 1);
  function follow(from: LonLat, to: LonLat): void {
    if (dense.length > MAX_POINTS) throw refusal("It has too many long edges. Draw a simpler one.");
    // A long edge may bend both ways, about the equator, and be straight at its middle.
    const isShort = Math.max(Math.abs(to[0] - from[0]), Math.abs(to[1] - from[1])) < 1;
    const middle = between(from, to, 0.5);
    const bend = Math.abs(middle[1] - (from[1] + to[1]) / 2);
    if (from[0] === to[0] || (isShort && bend < TOLERANCE_DEGREES)) dense.push(to);
    else {
      follow(from, middle);
      follow(middle, to);
    }
  }
  for (const [from, to] of edgesOf(path)) follow(from, to);
  return dense;
}

/** A line of short edges, as a piece for each copy of the world that it crosses. */
function cutLine(path: Path): Path[] {
  const copyOf = ([longitude]: LonLat) => Math.max(0, Math.ceil((longitude - 180) / 360));
  const home = (at: LonLat, copy: number): LonLat => [at[0] - 360 * copy, at[1]];
  const pieces = [path.slice(0, 1).map((at) => home(at, copyOf(at)))];
  for (const [from, to] of edgesOf(path)) {
    if (copyOf(from) !== copyOf(to)) {
      const line = 180 + 360 * Math.min(copyOf(from), copyOf(to));
      const crossing: LonLat = [line, between(from, to, (line - from[0]) / (to[0] - from[0]))[1]];
      pieces.at(-1)?.push(home(crossing, copyOf(from)));
      pieces.push([home(crossing, copyOf(to))]);
    }
    pieces.at(-1)?.push(home(to, copyOf(to)));
  }
  return pieces;
}
