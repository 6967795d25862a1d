import { type LonLat, metersPerDegree } from "../geometry/ellipsoid.ts";
import type { Edge, Path } from "../geometry/shapes.ts";
import { linksBanned } from "./bans.ts";
import type { Traveller } from "./modes.ts";
import { binds, changesAlong, passageAt } from "./rules.ts";
import type { Segment, TurnBan } from "./segment.ts";
import { shared } from "./shared.ts";
import { ENCLOSED, PRIVATE, type Streets } from "./streets.ts";

/** A rule that ends this near a junction ends at it, and closes nothing on its other side. */
const SAME_PLACE_METERS = 0.5;
/** A junction is on a corner, but for the rounding of its fraction. */
const SAME_CORNER_METERS = 0.01;

interface Cut {
  along: number;
  connector?: string;
}

/** Cuts segments, given one at a time, at every junction and wherever their rules change. */
export class StreetCutter {
  readonly #traveller: Traveller;
  readonly #nodeOf = new Map<string, number>();
  /** By segment: its first edge, and the one after its last. */
  readonly #edgesOf = new Map<string, [number, number]>();
  readonly #bans: [segment: string, ban: TurnBan][] = [];
  readonly #nodes: number[] = [];
  readonly #tails: number[] = [];
  readonly #seconds: number[] = [];
  readonly #meters: number[] = [];
  readonly #flags: number[] = [];
  readonly #firstCorner = [0];
  readonly #corners: number[] = [];

  constructor(traveller: Traveller) {
    this.#traveller = traveller;
  }

  add(segment: Segment): void {
    const line = new MeasuredLine(segment.path);
    if (!(line.meters > 0)) return;
    const cuts = cutsOf(segment, line.meters);
    const firstEdge = this.#meters.length;
    let previous: number | undefined;
    for (const [index, to] of cuts.slice(1).entries()) {
      const from = cuts[index] ?? to;
      const middle = (from.along + to.along) / 2 / line.meters;
      const passage = passageAt(segment, middle, this.#traveller);
      if (!passage?.kmh.some(Boolean)) {
        previous = undefined;
        continue;
      }
      const [start, end] = [line.pointAt(from.along), line.pointAt(to.along)];
      const meters = to.along - from.along;
      this.#tails.push(previous ?? this.#nodeAt(from, start));
      previous = this.#nodeAt(to, end);
      this.#tails.push(previous);
      this.#seconds.push(...passage.kmh.map((kmh) => (kmh ? (meters * 3.6) / kmh : Infinity)));
      this.#meters.push(meters);
      this.#flags.push((passage.isPrivate ? PRIVATE : 0) | (passage.isEnclosed ? ENCLOSED : 0));
      this.#corners.push(start[0], start[1], 0);
      line.copyCorners(from.along, to.along, this.#corners);
      this.#firstCorner.push(this.#corners.push(end[0], end[1], meters));
    }

    const { mode } = this.#traveller;
    if (mode === "walk") return;
    this.#edgesOf.set(segment.id, [firstEdge, this.#meters.length]);
    for (const ban of segment.prohibited_transitions ?? [])
      if (binds(ban, mode)) this.#bans.push([segment.id, ban]);
  }

  /** Each ban is a run of links that may not be taken one after the other. */
  finish(): { streets: Streets; bans: number[][] } {
    const streets = {
      nodes: shared(Float64Array, this.#nodes),
      tails: shared(Int32Array, this.#tails),
      seconds: shared(Float64Array, this.#seconds),
      meters: shared(Float64Array, this.#meters),
      flags: shared(Uint8Array, this.#flags),
      firstCorner: shared(Int32Array, this.#firstCorner),
      corners: shared(Float64Array, this.#corners),
    };
    const names = { tails: streets.tails, nodeOf: this.#nodeOf, edgesOf: this.#edgesOf };
    return { streets, bans: this.#bans.flatMap(([id, ban]) => linksBanned(id, ban, names)) };
  }

  #nodeAt({ connector }: Cut, [longitude, latitude]: LonLat): number {
    const known = connector === undefined ? undefined : this.#nodeOf.get(connector);
    if (known !== undefined) return known;
    const node = this.#nodes.push(longitude, latitude) / 2 - 1;
    if (connector !== undefined) this.#nodeOf.set(connector, node);
    return node;
  }
}

function cutsOf(segment: Segment, meters: number): Cut[] {
  const cuts: Cut[] = (segment.connectors ?? []).map(({ connector_id, at }) => ({
    along: at * meters,
    connector: connector_id,
  }));
  for (const at of [0, 1, ...changesAlong(segment)]) {
    const along = at * meters;
    if (cuts.every((cut) => Math.abs(cut.along - along) > SAME_PLACE_METERS)) cuts.push({ along });
  }
  return cuts.sort((a, b) => a.along - b.along);
}

/** A line on the ellipsoid. Its steps are short, so each is measured on a plane. */
class MeasuredLine {
  readonly meters: number;
  readonly #path: Path;
  /** By corner. */
  readonly #along: number[];

  constructor(path: Path) {
    let meters = 0;
    this.#path = path;
    this.#along = path.map((to, index) => {
      const from = path[index - 1] ?? to;
      const [east, north] = metersPerDegree((from[1] + to[1]) / 2);
      meters += Math.sqrt(((to[0] - from[0]) * east) ** 2 + ((to[1] - from[1]) * north) ** 2);
      return meters;
    });
    this.meters = meters;
  }

  pointAt(along: number): LonLat {
    const next = this.#along.findIndex((meters) => meters > along);
    const [from, to] = [this.#path.at(next < 0 ? -1 : next - 1), this.#path.at(next)] as Edge;
    if (next <= 0) return to;
    const [start = 0, end = 0] = [this.#along[next - 1], this.#along[next]];
    const share = (along - start) / (end - start);
    return [from[0] + share * (to[0] - from[0]), from[1] + share * (to[1] - from[1])];
  }

  /** Those that lie between two cuts, in the layout of `Streets.corners`. */
  copyCorners(from: number, to: number, corners: number[]): void {
    this.#path.forEach((corner, index) => {
      const along = this.#along[index] ?? 0;
      if (along > from + SAME_CORNER_METERS && along < to - SAME_CORNER_METERS)
        corners.push(corner[0], corner[1], along - from);
    });
  }
}
