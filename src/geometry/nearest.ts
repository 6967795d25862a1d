import { GREATEST_RADIUS, geocentric, LEAST_RADIUS, type LonLat } from "./ellipsoid.ts";

/** A shape, as one point on it and the metres within which the rest lies. */
export interface Spot {
  id: number;
  point: LonLat;
  radius: number;
}

/** A box in space, and the largest radius of the spots in it. A spot's own box has no size. */
interface Node {
  x0: number;
  y0: number;
  z0: number;
  x1: number;
  y1: number;
  z1: number;
  radius: number;
  id: number;
  /** Two halves, or a few spots. */
  parts: Node[] | undefined;
}

const LEAF_SPOTS = 8;

/**
 * Gives a search for the ids of the shapes that could be among the `k` nearest to another. For
 * points that is `k` of them, and any that all but tie. The caller measures these exactly.
 * It is a k-d tree in three dimensions, where the date line and the poles are nothing special.
 */
export function indexNearest(spots: Spot[], k: number): (from: Spot) => number[] {
  const root = build(spots.map(nodeAt));
  return (spot) => {
    const search: Search = { from: nodeAt(spot), k, chords: [], bound: Infinity, found: [] };
    visit(root, 0, search);
    return search.found.filter(({ least }) => least <= search.bound).map(({ id }) => id);
  };
}

interface Search {
  from: Node;
  k: number;
  /** The `k` shortest so far, in order. */
  chords: number[];
  /** The k-th nearest is no further than this. */
  bound: number;
  found: { id: number; least: number }[];
}

function visit(node: Node, chord: number, search: Search): void {
  const { from, k, chords } = search;
  const slack = node.radius + from.radius;
  if (chord - slack > search.bound) return;
  const least = leastArc(chord) - slack;
  if (least > search.bound) return;
  if (!node.parts) {
    search.found.push({ id: node.id, least });
    let at = Math.min(chords.length, k);
    for (; at > 0 && (chords[at - 1] as number) > chord; at--)
      chords[at] = chords[at - 1] as number;
    chords[at] = chord;
    if (chords.length >= k) search.bound = greatestArc(chords[k - 1] as number);
  } else if (node.parts.length === 2) {
    const [one, other] = node.parts as [Node, Node];
    const toOne = gap(from, one);
    const toOther = gap(from, other);
    if (toOne <= toOther) visit(one, toOne, search);
    visit(other, toOther, search);
    if (toOne > toOther) visit(one, toOne, search);
  } else {
    for (const part of node.parts) visit(part, gap(from, part), search);
  }
}

function nodeAt({ id, point, radius }: Spot): Node {
  const [x, y, z] = geocentric(point);
  return { x0: x, y0: y, z0: z, x1: x, y1: y, z1: z, radius, id, parts: undefined };
}

function build(spots: Node[]): Node {
  let [x0, y0, z0] = [Infinity, Infinity, Infinity];
  let [x1, y1, z1, radius] = [-Infinity, -Infinity, -Infinity, 0];
  for (const spot of spots) {
    x0 = Math.min(x0, spot.x0);
    y0 = Math.min(y0, spot.y0);
    z0 = Math.min(z0, spot.z0);
    x1 = Math.max(x1, spot.x0);
    y1 = Math.max(y1, spot.y0);
    z1 = Math.max(z1, spot.z0);
    radius = Math.max(radius, spot.radius);
  }
  const widest = Math.max(x1 - x0, y1 - y0, z1 - z0);
  let parts = spots;
  if (spots.length > LEAF_SPOTS && widest > 0.001) {
    const low: Node[] = [];
    const high: Node[] = [];
    for (const spot of spots) {
      const offset =
        widest === x1 - x0 ? spot.x0 - x0 : widest === y1 - y0 ? spot.y0 - y0 : spot.z0 - z0;
      (offset < widest / 2 ? low : high).push(spot);
    }
    parts = [build(low), build(high)];
  }
  return { x0, y0, z0, x1, y1, z1, radius, id: -1, parts };
}

/** In a straight line, from a spot to the nearest part of a box. */
function gap(from: Node, to: Node): number {
  const x = Math.max(to.x0 - from.x0, from.x0 - to.x1, 0);
  const y = Math.max(to.y0 - from.y0, from.y0 - to.y1, 0);
  const z = Math.max(to.z0 - from.z0, from.z0 - to.z1, 0);
  return Math.sqrt(x * x + y * y + z * z);
}

/** The way over the ground between the ends of a chord lies between these two. */
function leastArc(chord: number): number {
  return 2 * GREATEST_RADIUS * Math.asin(chord / 2 / GREATEST_RADIUS);
}

function greatestArc(chord: number): number {
  const sine = chord / 2 / LEAST_RADIUS;
  // With a micrometre for rounding.
  return sine < 0.99 ? 2 * LEAST_RADIUS * Math.asin(sine) + 1e-6 : Infinity;
}
