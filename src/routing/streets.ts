import type { LonLat } from "../geometry/ellipsoid.ts";

export const PRIVATE = 1;
export const ENCLOSED = 2;
/** Part of a few streets that are joined to nothing else. */
export const STRANDED = 4;

/** Longitude, latitude, and metres from the start of the edge. */
export const STRIDE = 3;

/**
 * The roads that are open to one traveller, cut into edges that meet only at nodes. A link is an
 * edge in one direction: `2 * edge` forward, and `2 * edge + 1` backward.
 */
export interface Streets {
  /** By node: longitude, then latitude. */
  nodes: Float64Array;
  /** By link: the node that it leaves. It comes to `tails[link ^ 1]`. */
  tails: Int32Array;
  /** By link: the time that it takes, which is infinite against a one-way street. */
  seconds: Float64Array;
  /** By edge. */
  meters: Float64Array;
  flags: Uint8Array;
  /** By edge, and one more: where its corners start. */
  firstCorner: Int32Array;
  corners: Float64Array;
}

export function nodePosition({ nodes }: Streets, node: number): LonLat {
  return [nodes[2 * node] ?? 0, nodes[2 * node + 1] ?? 0];
}

export function hasFlag({ flags }: Streets, edge: number, flag: number): boolean {
  return ((flags[edge] ?? 0) & flag) !== 0;
}

/** The point so many metres along an edge. */
export function pointAlong({ firstCorner, corners }: Streets, edge: number, along: number): LonLat {
  const last = (firstCorner[edge + 1] ?? 0) - STRIDE;
  let to = (firstCorner[edge] ?? 0) + STRIDE;
  while (to < last && (corners[to + 2] ?? 0) < along) to += STRIDE;
  const from = to - STRIDE;
  const start = corners[from + 2] ?? 0;
  const share = (along - start) / ((corners[to + 2] ?? 0) - start || 1);
  const [x, y] = [corners[from] ?? 0, corners[from + 1] ?? 0];
  return [x + share * ((corners[to] ?? 0) - x), y + share * ((corners[to + 1] ?? 0) - y)];
}
