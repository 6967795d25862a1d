import type { Graph } from "./graph.ts";
import { MIN_RADIUS_CELLS } from "./grid.ts";
import { secondsAlong } from "./legs.ts";
import { MODES } from "./modes.ts";
import type { Network } from "./network.ts";
import type { Outline } from "./outline.ts";
import type { Stop } from "./snap.ts";
import { ENCLOSED, hasFlag, pointAlong } from "./streets.ts";

/** Off the street everyone walks, and round things. */
const DETOUR = 1.2;
const OFF_STREET_METERS_PER_SECOND = MODES.walk.kmh / 3.6 / DETOUR;
const CELLS_OFF_STREET = 5;

export const cellMetersOf = ({ mode }: Network) => MODES[mode].offStreetMeters / CELLS_OFF_STREET;

/** What one search reached. */
export interface Reach {
  graph: Graph;
  stops: Stop[];
  /** The soonest first. */
  states: number[];
  /** By state. */
  seconds: Float64Array;
}

/** Covers every street reached within `limit` seconds, and as far off it as the time left allows. */
export function paint(network: Network, reach: Reach, limit: number, outline: Outline): void {
  const { streets, mode } = network;
  const { graph } = reach;
  const cell = cellMetersOf(network);
  const narrowest = cell * MIN_RADIUS_CELLS;
  const { offStreetMeters } = MODES[mode];
  const whole = new Set<number>();

  /** Gives whether all of the stretch was covered at full width. */
  function cover(edge: number, from: number, to: number, start: number): boolean {
    const length = Math.abs(to - from);
    const pace = secondsAlong(streets, graph, edge, from, to) / length;
    if (!(pace < Infinity)) return false;
    const widest = hasFlag(streets, edge, ENCLOSED) ? narrowest : offStreetMeters;
    // The last disc's rim, not its centre, is where the time runs out.
    const end = Math.min(length, (limit - start) / pace - narrowest);
    for (let gone = 0; gone <= end; ) {
      const left = limit - start - gone * pace;
      const radius = Math.max(narrowest, Math.min(widest, left * OFF_STREET_METERS_PER_SECOND));
      outline.addDisc(pointAlong(streets, edge, from + Math.sign(to - from) * gone), radius);
      if (gone === end) return end === length && radius === widest;
      gone = Math.min(end, gone + Math.max(cell / 2, radius / 2));
    }
    return false;
  }

  for (const { edge, along } of reach.stops) {
    outline.addDisc(pointAlong(streets, edge, along), 0);
    for (const end of [0, streets.meters[edge] ?? 0]) cover(edge, along, end, 0);
  }
  for (const state of reach.states) {
    const start = reach.seconds[state] ?? 0;
    if (start > limit) break;
    for (let arc = graph.firstArc[state] ?? 0; arc < (graph.firstArc[state + 1] ?? 0); arc++) {
      const link = graph.links[arc] ?? 0;
      const edge = link >> 1;
      if (whole.has(edge)) continue;
      const length = streets.meters[edge] ?? 0;
      if (cover(edge, link & 1 ? length : 0, link & 1 ? 0 : length, start)) whole.add(edge);
    }
  }
}
