import { boxOf, indexBoxes } from "../geometry/boxes.ts";
import {
  fromPolygons,
  partsOf,
  pathsOf,
  type Rings,
  type SimpleShape,
} from "../geometry/shapes.ts";
import { wkb } from "../geometry/wkb.ts";
import type { Bbox } from "../wire/values.ts";
import { entrancesOf } from "./entrances.ts";
import { type Coverage, Frontier, insideOf, type Unsure } from "./frontier.ts";
import type { Graph } from "./graph.ts";
import type { AreaJob, Gaps, TravelArea } from "./jobs.ts";
import { departures } from "./legs.ts";
import type { Network } from "./network.ts";
import { Outline } from "./outline.ts";
import { cellMetersOf, paint, type Reach } from "./paint.ts";
import { Search } from "./search.ts";
import { type Stop, snapperOf } from "./snap.ts";
import { nodePosition, pointAlong } from "./streets.ts";

export interface Areas {
  areas: TravelArea[];
  gaps: Gaps;
  unsure: Unsure;
}

/** One point, line or polygon of a place. */
interface Part {
  shape: SimpleShape;
  /** The fetched box that it is in. Those in different boxes are too far apart for their areas to meet. */
  box: Bbox;
  stops: Stop[];
}

export function findAreas(
  network: Network,
  job: AreaJob,
  coverage: Coverage,
  progress: (done: number, total: number) => void = () => {},
): Areas {
  const { streets } = network;
  const graph = job.direction === "from" ? network.forward : network.backward;
  const limit = 60 * Math.max(...job.minutes);
  const search = new Search(graph);
  const isCutShort = edgeCheck(network, graph, coverage.fetched, job);
  const leavesExtract = coverage.extract && edgeCheck(network, graph, coverage.extract, job);
  const unsure = { fetched: 0, extract: 0 };

  /** One search from all of the parts. Gives the polygons for each of the times. */
  function spread(parts: Part[]): Rings[][] {
    const stops = parts.flatMap((part) => part.stops);
    if (!stops[0]) return [];
    const reach: Reach = { graph, stops, states: [], seconds: search.seconds };
    const starts = stops.flatMap((stop) => departures(streets, graph, stop));
    search.run(starts, (state, seconds) => seconds <= limit && reach.states.push(state) > 0);
    if (isCutShort(reach)) unsure.fetched++;
    if (leavesExtract?.(reach)) unsure.extract++;
    const centre = pointAlong(streets, stops[0].edge, stops[0].along);
    return job.minutes.map((minutes) => {
      const outline = new Outline(centre);
      paint(network, reach, 60 * minutes, outline);
      for (const { shape } of parts)
        if (shape.type === "Polygon") outline.addPolygon(pathsOf(shape));
      return outline.trace(cellMetersOf(network));
    });
  }

  const places = locate(network, job, coverage.fetched);
  const groups = job.merge ? [places.flat()] : places;
  const areas = groups.flatMap((parts, row) => {
    progress(row, groups.length);
    const boxes = [...new Set(parts.map(({ box }) => box))];
    const pieces = boxes.map((box) => spread(parts.filter((part) => part.box === box)));
    return job.minutes.map((minutes, band): TravelArea => {
      const polygons = pieces.flatMap((bands) => bands[band] ?? []);
      const shape = polygons.length > 0 ? wkb(fromPolygons(polygons)) : null;
      return { row: job.merge ? null : row, minutes, shape };
    });
  });
  const gaps = places.map((parts, row) => {
    const least = parts
      .flatMap(({ stops }) => stops)
      .reduce((a, b) => Math.min(a, b.gap), Infinity);
    if (least < Infinity) return least;
    return parts.length === 0 && job.places[row] ? undefined : null;
  });
  return { areas, gaps, unsure };
}

/** By row, the parts that lie where roads were fetched. */
function locate(network: Network, { places }: AreaJob, fetched: Bbox[]): Part[][] {
  const snap = snapperOf(network);
  const boxesIn = indexBoxes(fetched, (box) => box);
  return places.map((place) =>
    partsOf(place).flatMap((shape) => {
      const [west, south, east, north] = boxOf(pathsOf(shape)[0] ?? []);
      const [box] = [0, 360, -360].flatMap((turn) =>
        boxesIn([west + turn, south, east + turn, north]),
      );
      return box ? [{ shape, box, stops: entrancesOf(shape, snap) }] : [];
    }),
  );
}

/** Gives a test of whether roads beyond the boxes could add to what a search reached. */
function edgeCheck(network: Network, graph: Graph, boxes: Bbox[], { minutes, within }: AreaJob) {
  const frontier = new Frontier(network, boxes);
  if (!within) return ({ states }: Reach) => states.some((s) => frontier.isBeyond(graph, s));
  // They can only matter if there is time to come in from them to the part that is wanted.
  const limit = 60 * Math.max(...minutes);
  const isWanted = insideOf(within);
  const comesIn = frontier
    .secondsFrom(graph, limit)
    .some(
      (seconds, state) =>
        seconds <= limit && isWanted(nodePosition(network.streets, graph.nodes[state] ?? 0)),
    );
  return () => comesIn;
}
