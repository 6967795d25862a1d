import type { Graph } from "./graph.ts";
import { hasFlag, PRIVATE, STRANDED, type Streets } from "./streets.ts";

/** Less street than this is a gap in the map, such as a courtyard's paths. More may be a real island. */
const MIN_ISLAND_METERS = 2000;

/** Flags the edges that cannot be both reached from a large network and left for it. */
export function flagStranded(streets: Streets, withoutBans: Graph): void {
  const { tails, meters, flags } = streets;
  const components = strongComponents(withoutBans);
  const componentOf = (edge: number) => {
    const [from, to] = [components[tails[2 * edge] ?? 0], components[tails[2 * edge + 1] ?? 0]];
    return from === to && !hasFlag(streets, edge, PRIVATE) ? (from ?? -1) : -1;
  };
  const lengths = new Float64Array(components.length);
  meters.forEach((length, edge) => {
    const component = componentOf(edge);
    if (component >= 0) lengths[component] = (lengths[component] ?? 0) + length;
  });
  const longest = lengths.reduce((most, length) => Math.max(most, length), 0);
  flags.forEach((flag, edge) => {
    const length = lengths[componentOf(edge)] ?? -1;
    if (length < Math.min(MIN_ISLAND_METERS, longest)) flags[edge] = flag | STRANDED;
  });
}

/** Tarjan's algorithm, with a stack of its own. A component is named by one of its states. */
function strongComponents({ firstArc, heads, nodes }: Graph): Int32Array {
  const components = new Int32Array(nodes.length).fill(-1);
  const order = new Int32Array(nodes.length);
  const lowest = new Int32Array(nodes.length);
  const nextArc = Int32Array.from(firstArc);
  const [path, open]: [number[], number[]] = [[], []];
  let visited = 0;
  const enter = (state: number) => {
    order[state] = lowest[state] = ++visited;
    path.push(state);
    open.push(state);
  };
  const lower = (state: number, to = 0) => {
    lowest[state] = Math.min(lowest[state] ?? 0, to);
  };

  for (let root = 0; root < nodes.length; root++) {
    if (order[root] === 0) enter(root);
    for (let state = path.at(-1); state !== undefined; state = path.at(-1)) {
      const arc = nextArc[state] ?? 0;
      if (arc < (firstArc[state + 1] ?? 0)) {
        nextArc[state] = arc + 1;
        const head = heads[arc] ?? 0;
        if (order[head] === 0) enter(head);
        else if (components[head] === -1) lower(state, order[head]);
        continue;
      }
      path.pop();
      if (lowest[state] === order[state])
        for (const member of open.splice(open.lastIndexOf(state))) components[member] = state;
      else lower(path.at(-1) ?? root, lowest[state]);
    }
  }
  return components;
}
