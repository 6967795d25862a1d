import type { Graph } from "./graph.ts";
import type { Stop } from "./snap.ts";
import type { Streets } from "./streets.ts";

/** The part of an edge that lies between a stop and a state. */
export interface Leg {
  state: number;
  seconds: number;
  /** The end of the edge that the state is at, in metres along it. */
  along: number;
}

/** A stop this near a junction is on every street that meets there, whichever way they run. */
const AT_NODE_METERS = 0.1;

/** The states that a search from a stop comes to first. */
export function departures(streets: Streets, graph: Graph, stop: Stop): Leg[] {
  const node = nodeAt(streets, stop);
  if (node !== undefined) return [{ state: node, seconds: 0, along: stop.along }];
  return [2 * stop.edge, 2 * stop.edge + 1].flatMap((link) => {
    const arc = arcOf(graph, streets.tails[link] ?? 0, link);
    if (arc < 0) return [];
    const along = link & 1 ? 0 : (streets.meters[stop.edge] ?? 0);
    const seconds = secondsAlong(streets, graph, stop.edge, stop.along, along);
    return [{ state: graph.heads[arc] ?? 0, seconds, along }];
  });
}

/** The states from which a search comes straight to a stop. */
export function arrivals(streets: Streets, graph: Graph, stop: Stop): Leg[] {
  const node = nodeAt(streets, stop);
  if (node !== undefined)
    return statesAt(graph, node).map((state) => ({ state, seconds: 0, along: stop.along }));
  return [2 * stop.edge, 2 * stop.edge + 1].flatMap((link) => {
    const along = link & 1 ? (streets.meters[stop.edge] ?? 0) : 0;
    const seconds = secondsAlong(streets, graph, stop.edge, along, stop.along);
    return statesAt(graph, streets.tails[link] ?? 0)
      .filter((state) => arcOf(graph, state, link) >= 0)
      .map((state) => ({ state, seconds, along }));
  });
}

/** Between two points of one edge. It is infinite the wrong way down a one-way street. */
export function secondsAlong(
  { seconds, meters }: Streets,
  { flip }: Graph,
  edge: number,
  from: number,
  to: number,
): number {
  if (from === to) return 0;
  const link = 2 * edge + (to < from ? 1 : 0);
  return ((seconds[link ^ flip] ?? 0) * Math.abs(to - from)) / (meters[edge] ?? 1);
}

function nodeAt({ tails, meters }: Streets, { edge, along }: Stop): number | undefined {
  if (along <= AT_NODE_METERS) return tails[2 * edge];
  return along >= (meters[edge] ?? 0) - AT_NODE_METERS ? tails[2 * edge + 1] : undefined;
}

function statesAt({ twins }: Graph, node: number): number[] {
  const states = [];
  for (let state = node; state >= 0; state = twins[state] ?? -1) states.push(state);
  return states;
}

function arcOf({ firstArc, links }: Graph, state: number, link: number): number {
  for (let arc = firstArc[state] ?? 0; arc < (firstArc[state + 1] ?? 0); arc++)
    if (links[arc] === link) return arc;
  return -1;
}
