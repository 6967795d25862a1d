import type { Heading, TurnBan } from "./segment.ts";

/** What Overture's ids have become. */
interface Names {
  tails: Int32Array;
  nodeOf: Map<string, number>;
  /** A segment's first edge, and the one after its last. */
  edgesOf: Map<string, [number, number]>;
}

/** The runs of links that a ban forbids: none, if it takes in a road that is closed or not loaded. */
export function linksBanned(segment: string, ban: TurnBan, names: Names): number[][] {
  const { tails, nodeOf } = names;
  const junctions = ban.sequence.map(({ connector_id }) => nodeOf.get(connector_id));
  let runs = directionsOf(segment, ban.when?.heading, names)
    .flat()
    .filter((link) => tails[link ^ 1] === junctions[0])
    .map((link) => [link]);

  for (const [step, { segment_id }] of ban.sequence.entries()) {
    const isLast = step === ban.sequence.length - 1;
    const ways = directionsOf(segment_id, isLast ? ban.final_heading : undefined, names).flatMap(
      (links) => {
        const first = links.findIndex((link) => tails[link] === junctions[step]);
        const last = isLast
          ? first
          : links.findIndex((link, at) => at >= first && tails[link ^ 1] === junctions[step + 1]);
        return first < 0 || last < 0 ? [] : [links.slice(first, last + 1)];
      },
    );
    runs = runs.flatMap((run) => ways.map((way) => [...run, ...way]));
  }
  return runs.filter((run) => run.length > 1);
}

/** A segment's links in the order of travel, for one heading or for both. */
function directionsOf(id: string, heading: Heading | null | undefined, names: Names): number[][] {
  const [first, end] = names.edgesOf.get(id) ?? [0, 0];
  const forward = Array.from({ length: end - first }, (_, at) => 2 * (first + at));
  const backward = forward.map((link) => link + 1).reverse();
  return heading ? [heading === "forward" ? forward : backward] : [forward, backward];
}
