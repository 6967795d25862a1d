import FlatQueue from "flatqueue";
import type { Graph } from "./graph.ts";
import { arrivals, departures, type Leg, secondsAlong } from "./legs.ts";
import type { Route, Stretch } from "./route.ts";
import { Search } from "./search.ts";
import type { Stop } from "./snap.ts";
import type { Streets } from "./streets.ts";

/** A place that is on the streets, and its row. */
export type Placed = Stop & { row: number };

export interface Found {
  source: Placed;
  target: Placed;
  seconds: number;
  route: Route;
}

/** A way to a target that may be the quickest: by a leg, or along the edge that a source is on too. */
type Offer = { target: Placed } & ({ leg: Leg } | { source: Placed });

/** Gives a search for the first `wanted` targets to be reached, each from its nearest source. */
export function targetFinder(streets: Streets, graph: Graph, targets: Placed[]) {
  const search = new Search(graph);
  const offersAt: (Extract<Offer, { leg: Leg }>[] | undefined)[] = new Array(graph.nodes.length);
  const targetsOn = new Map<number, Placed[]>();
  for (const target of targets) {
    for (const leg of arrivals(streets, graph, target))
      offersAt[leg.state] = appended(offersAt[leg.state], { target, leg });
    targetsOn.set(target.edge, appended(targetsOn.get(target.edge), target));
  }

  return (sources: Placed[], wanted = targets.length): Found[] => {
    const starts = sources.flatMap((source) =>
      departures(streets, graph, source).map((leg) => ({ ...leg, source })),
    );
    const offers = new FlatQueue<Offer>();
    for (const source of sources) {
      for (const target of targetsOn.get(source.edge) ?? []) {
        const seconds = secondsAlong(streets, graph, source.edge, source.along, target.along);
        if (seconds < Infinity) offers.push({ target, source }, seconds);
      }
    }

    function trace(offer: Offer): Pick<Found, "source" | "route"> {
      const { edge, along } = offer.target;
      if ("source" in offer) {
        const first: Stretch = [edge, offer.source.along, along];
        return { source: offer.source, route: { first, links: [], last: [edge, along, along] } };
      }
      const { start, links } = search.wayTo(offer.leg.state);
      const { source, along: end } = starts[start] as (typeof starts)[number];
      const first: Stretch = [source.edge, source.along, end];
      return { source, route: { first, links, last: [edge, offer.leg.along, along] } };
    }

    const found = new Map<Placed, Found>();
    /** No later offer can better those that are due by now. Gives whether more are wanted. */
    function accept(now: number): boolean {
      while (offers.length > 0 && found.size < wanted && (offers.peekValue() ?? 0) <= now) {
        const seconds = offers.peekValue() ?? 0;
        const offer = offers.pop() as Offer;
        const { target } = offer;
        if (!found.has(target)) found.set(target, { target, seconds, ...trace(offer) });
      }
      return found.size < wanted;
    }

    search.run(starts, (state, seconds) => {
      const here = offersAt[state];
      if (here) for (const offer of here) offers.push(offer, seconds + offer.leg.seconds);
      return accept(seconds);
    });
    accept(Infinity);
    return [...found.values()];
  };
}

function appended<Item>(list: Item[] = [], item: Item): Item[] {
  list.push(item);
  return list;
}
