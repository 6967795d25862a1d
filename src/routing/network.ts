import Flatbush from "flatbush";
import { StreetCutter } from "./cut.ts";
import { buildGraph, type Graph } from "./graph.ts";
import { flagStranded } from "./islands.ts";
import type { Mode, Traveller } from "./modes.ts";
import type { Segment } from "./segment.ts";
import { STRIDE, type Streets } from "./streets.ts";

/** Nothing but shared arrays, so it is built once and lent to any worker at no cost. */
export interface Network {
  mode: Mode;
  streets: Streets;
  /** For leaving a place. */
  forward: Graph;
  /** For reaching one. */
  backward: Graph;
  /** A Flatbush of the edges, if there are any. */
  index: ArrayBufferLike | undefined;
}

export async function buildNetwork(
  segments: AsyncIterable<Segment> | Iterable<Segment>,
  traveller: Traveller,
): Promise<Network> {
  const cutter = new StreetCutter(traveller);
  for await (const segment of segments) cutter.add(segment);
  const { streets, bans } = cutter.finish();
  const withoutBans = buildGraph(streets, [], 0);
  flagStranded(streets, withoutBans);
  return {
    mode: traveller.mode,
    streets,
    forward: bans.length > 0 ? buildGraph(streets, bans, 0) : withoutBans,
    backward: buildGraph(streets, bans, 1),
    index: indexEdges(streets),
  };
}

function indexEdges({ meters, firstCorner, corners }: Streets): ArrayBufferLike | undefined {
  if (meters.length === 0) return undefined;
  const index = new Flatbush(meters.length, 16, Float64Array, SharedArrayBuffer);
  for (let edge = 0; edge < meters.length; edge++) {
    let [west, south, east, north] = [Infinity, Infinity, -Infinity, -Infinity];
    for (let at = firstCorner[edge] ?? 0; at < (firstCorner[edge + 1] ?? 0); at += STRIDE) {
      west = Math.min(west, corners[at] ?? 0);
      east = Math.max(east, corners[at] ?? 0);
      south = Math.min(south, corners[at + 1] ?? 0);
      north = Math.max(north, corners[at + 1] ?? 0);
    }
    index.add(west, south, east, north);
  }
  index.finish();
  return index.data;
}
