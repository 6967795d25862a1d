import { indexBoxes } from "../geometry/boxes.ts";
import { type LonLat, longitudeNear } from "../geometry/ellipsoid.ts";
import type { Bbox } from "../wire/values.ts";
import type { Graph } from "./graph.ts";
import type { Network } from "./network.ts";
import { Search } from "./search.ts";
import { nodePosition, type Streets } from "./streets.ts";

/** Where every road is known. Its two limits call for different things: a wider fetch, or a doubt. */
export interface Coverage {
  fetched: Bbox[];
  /** For an extract: the part that it holds whole. */
  extract?: Bbox[];
}

/** For each limit, how many answers roads beyond it could change. */
export type Unsure = Record<keyof Coverage, number>;

/** The nodes beyond some boxes. Any way that uses an unknown road must pass one of them. */
export class Frontier {
  readonly contains: (point: LonLat) => boolean;
  readonly #streets: Streets;

  constructor({ streets }: Network, boxes: Bbox[]) {
    this.contains = insideOf(boxes);
    this.#streets = streets;
  }

  isBeyond(graph: Graph, state: number): boolean {
    return !this.contains(nodePosition(this.#streets, graph.nodes[state] ?? 0));
  }

  /** By state: the least time from the frontier, which in a backward graph is the time to it. */
  secondsFrom(graph: Graph, limit = Infinity): Float64Array {
    const starts = [];
    for (let state = 0; state < this.#streets.nodes.length / 2; state++)
      if (this.isBeyond(graph, state)) starts.push({ state, seconds: 0 });
    const search = new Search(graph);
    search.run(starts, (_, seconds) => seconds <= limit);
    return search.seconds;
  }
}

/** The boxes may run past ±180°. */
export function insideOf(boxes: Bbox[]): (point: LonLat) => boolean {
  const [only, other] = boxes;
  const middle = only ? (only[0] + only[2]) / 2 : 0;
  if (only && !other) {
    return ([longitude, y]) => {
      const x = longitudeNear(longitude, middle);
      return x >= only[0] && x <= only[2] && y >= only[1] && y <= only[3];
    };
  }
  const boxesIn = indexBoxes(boxes, (box) => box);
  return ([x, y]) => [0, 360, -360].some((turn) => boxesIn([x + turn, y, x + turn, y]).length > 0);
}
