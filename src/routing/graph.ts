import { shared } from "./shared.ts";
import { hasFlag, PRIVATE, type Streets } from "./streets.ts";

/**
 * What a search runs over. Its first states are the nodes. A node has a further state for each way
 * of coming to it that limits the way on: part way through a banned turn, or by a private way, from
 * which no public one is taken. So the search itself knows nothing of rules.
 */
export interface Graph {
  /** 1 if time runs backwards in it: its link is then travelled as `link ^ 1`. */
  flip: 0 | 1;
  /** By state, and one more: where its arcs start. */
  firstArc: Int32Array;
  nodes: Int32Array;
  /** By state: the next public state of the same node, or -1. */
  twins: Int32Array;
  /** By arc. */
  heads: Int32Array;
  links: Int32Array;
  seconds: Float64Array;
}

/** The links that would complete each of the bans that are under way. */
type Pending = number[][];

export function buildGraph(streets: Streets, bans: number[][], flip: 0 | 1): Graph {
  const nodeCount = streets.nodes.length / 2;
  const leaving = linksByNode(streets, flip);
  const bansFrom = new Map<number, Pending>();
  for (const ban of bans) {
    const [first = 0, ...rest] = flip ? ban.map((link) => link ^ 1).reverse() : ban;
    bansFrom.set(first, [...(bansFrom.get(first) ?? []), rest]);
  }

  const nodes = Array.from({ length: nodeCount }, (_, node) => node);
  const twins = nodes.map(() => -1);
  const limits: (Pending | "private")[] = [];
  const known = new Map<string, number>();
  function stateAt(node: number, limit: Pending | "private"): number {
    if (limit.length === 0) return node;
    const key = `${node} ${limit === "private" ? limit : limit.join(" ")}`;
    const state = known.get(key) ?? nodes.length;
    if (state < nodes.length) return state;
    known.set(key, state);
    nodes.push(node);
    limits.push(limit);
    twins.push(limit === "private" ? -1 : (twins[node] ?? -1));
    if (limit !== "private") twins[node] = state;
    return state;
  }

  const [firstArc, heads, links]: [number[], number[], number[]] = [[0], [], []];
  // States are added as they are met, and get their arcs in turn.
  for (let state = 0; state < nodes.length; state++) {
    const limit = state < nodeCount ? NONE : (limits[state - nodeCount] ?? NONE);
    let link = leaving.first[nodes[state] ?? 0] ?? -1;
    for (; link >= 0; link = leaving.next[link] ?? -1) {
      const next = hasFlag(streets, link >> 1, PRIVATE)
        ? "private"
        : limit !== "private" && advance(limit, link, bansFrom.get(link));
      if (!next) continue;
      heads.push(stateAt(streets.tails[link ^ 1] ?? 0, next));
      links.push(link);
    }
    firstArc.push(heads.length);
  }
  const seconds = links.map((link) => streets.seconds[link ^ flip] ?? Infinity);
  return {
    flip,
    firstArc: shared(Int32Array, firstArc),
    nodes: shared(Int32Array, nodes),
    twins: shared(Int32Array, twins),
    heads: shared(Int32Array, heads),
    links: shared(Int32Array, links),
    seconds: shared(Float64Array, seconds),
  };
}

const NONE: Pending = [];

/** What is pending once a link is taken. Undefined if taking it completes a ban. */
function advance(pending: Pending, link: number, begun = NONE): Pending | undefined {
  if (pending.length === 0) return begun;
  const continued = pending.filter(([next]) => next === link).map((rest) => rest.slice(1));
  return continued.some((rest) => rest.length === 0) ? undefined : [...continued, ...begun];
}

/** The open links that leave each node, as linked lists. */
function linksByNode({ nodes, tails, seconds }: Streets, flip: number) {
  const first = new Int32Array(nodes.length / 2).fill(-1);
  const next = new Int32Array(tails.length);
  tails.forEach((node, link) => {
    if (seconds[link ^ flip] === Infinity) return;
    next[link] = first[node] ?? -1;
    first[node] = link;
  });
  return { first, next };
}
