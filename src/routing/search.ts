import FlatQueue from "flatqueue";
import type { Graph } from "./graph.ts";

export interface Start {
  state: number;
  seconds: number;
}

/** Dijkstra's search. It can be run again and again, each time at the cost of what it reaches. */
export class Search {
  /** By state. Final for those that were visited. */
  readonly seconds: Float64Array;
  readonly graph: Graph;
  /** By state: the arc that led to it, or `~index` of its start. */
  readonly #arcs: Int32Array;
  readonly #previous: Int32Array;
  readonly #touched: number[] = [];
  readonly #queue = new FlatQueue<number>();

  constructor(graph: Graph) {
    this.graph = graph;
    this.seconds = new Float64Array(graph.nodes.length).fill(Infinity);
    this.#arcs = new Int32Array(graph.nodes.length);
    this.#previous = new Int32Array(graph.nodes.length);
  }

  /** Visits states, the soonest first, for as long as `visit` gives true. */
  run(starts: Start[], visit: (state: number, seconds: number) => boolean): void {
    const { firstArc, heads, seconds: costs } = this.graph;
    const [queue, best] = [this.#queue, this.seconds];
    for (const state of this.#touched) best[state] = Infinity;
    this.#touched.length = 0;
    queue.clear();
    for (const [index, { state, seconds }] of starts.entries())
      if (seconds < (best[state] ?? 0)) this.#reach(state, seconds, ~index, -1);

    while (queue.length > 0) {
      const seconds = queue.peekValue() ?? 0;
      const state = queue.pop() ?? 0;
      if (seconds > (best[state] ?? 0)) continue;
      if (!visit(state, seconds)) return;
      for (let arc = firstArc[state] ?? 0, end = firstArc[state + 1] ?? 0; arc < end; arc++) {
        const head = heads[arc] ?? 0;
        const then = seconds + (costs[arc] ?? 0);
        if (then < (best[head] ?? 0)) this.#reach(head, then, arc, state);
      }
    }
  }

  /** The way to a state that was visited: the index of its start, and its links in order. */
  wayTo(state: number): { start: number; links: number[] } {
    const links: number[] = [];
    let arc = this.#arcs[state] ?? -1;
    for (let at = state; arc >= 0; arc = this.#arcs[at] ?? -1) {
      links.push(this.graph.links[arc] ?? 0);
      at = this.#previous[at] ?? 0;
    }
    return { start: ~arc, links: links.reverse() };
  }

  #reach(state: number, seconds: number, arc: number, previous: number): void {
    if (this.seconds[state] === Infinity) this.#touched.push(state);
    this.seconds[state] = seconds;
    this.#arcs[state] = arc;
    this.#previous[state] = previous;
    this.#queue.push(state, seconds);
  }
}
