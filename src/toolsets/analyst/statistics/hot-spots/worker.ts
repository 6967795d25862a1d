import { asyncBufferFromFile, parquetReadObjects } from "hyparquet";
import { type ColumnSource, parquetWriteFile } from "hyparquet-writer";
import { distanceMeters, type LonLat } from "../../../../geometry/ellipsoid.ts";
import { indexNearest } from "../../../../geometry/nearest.ts";
import type { Neighbours, Weighting } from "../../../../statistics/autocorrelation.ts";
import {
  type AreaResult,
  FALSE_DISCOVERY_RATE,
  findHotSpots,
  type Overall,
} from "../../../../statistics/hot-spots.ts";
import { smoothedRates } from "../../../../statistics/rates.ts";

interface Task {
  /** Parquet, a row for each area, in the order of their ids. */
  areasFile: string;
  /** Parquet of `one` and `other`, each pair once; or how many of the nearest to take. */
  links: string | number;
  weighting: Weighting;
  output: string;
}

interface Area {
  amount: number;
  base: number | null;
  x: number;
  y: number;
}

export interface Findings extends Overall {
  hot: number;
  cold: number;
  /** Spots before the correction for false discoveries. */
  uncorrected: number;
  isolated: number;
  pairs: number;
}

/** Writes a row of results for each area. */
export async function testAreas({ areasFile, links, weighting, output }: Task): Promise<Findings> {
  const given = await readRows<Area>(areasFile);
  const neighbours =
    typeof links === "number" ? nearestOf(given, links) : await linkedIn(links, given.length);
  const values = given.map(({ amount, base }) => amount / (base ?? 1));
  const { areas, overall } = findHotSpots(values, neighbours, weighting);

  const column = (name: string, type: ColumnSource["type"], key: keyof AreaResult) => ({
    name,
    type,
    data: areas.map((area) => (Number.isNaN(area[key]) ? null : area[key])),
  });
  const columnData: ColumnSource[] = [
    { name: "id", type: "INT32", data: areas.map((_, id) => id) },
    column("gi_z", "DOUBLE", "z"),
    column("p", "DOUBLE", "p"),
    column("q", "DOUBLE", "q"),
    column("spot", "STRING", "spot"),
    column("neighbours", "INT32", "neighbours"),
    column("local_i", "DOUBLE", "localI"),
    column("quadrant", "STRING", "quadrant"),
  ];
  const bases = given.flatMap(({ base }) => base ?? []);
  if (bases.length > 0) {
    const counts = given.map(({ amount }) => amount);
    columnData.push(
      { name: "rate", type: "DOUBLE", data: values },
      { name: "smoothed_rate", type: "DOUBLE", data: smoothedRates(counts, bases) },
    );
  }
  parquetWriteFile({ filename: output, columnData });

  const tally = (test: (area: AreaResult) => boolean) => areas.filter(test).length;
  return {
    ...overall,
    hot: tally(({ spot }) => spot === "hot"),
    cold: tally(({ spot }) => spot === "cold"),
    uncorrected: tally((area) => area.neighbours > 0 && area.p <= FALSE_DISCOVERY_RATE),
    isolated: tally((area) => area.neighbours === 0),
    pairs: neighbours.reduce((pairs, others, id) => {
      const unseen = others.filter((other) => other > id || !neighbours[other]?.includes(id));
      return pairs + unseen.length;
    }, 0),
  };
}

async function readRows<Shape>(file: string): Promise<Shape[]> {
  return (await parquetReadObjects({ file: await asyncBufferFromFile(file) })) as Shape[];
}

async function linkedIn(file: string, areas: number): Promise<Neighbours> {
  const neighbours: Neighbours = Array.from({ length: areas }, () => []);
  for (const { one, other } of await readRows<{ one: number; other: number }>(file)) {
    neighbours[one]?.push(other);
    neighbours[other]?.push(one);
  }
  // A join gives its pairs in any order, and sums must come out the same each time.
  return neighbours.map((others) => others.sort((a, b) => a - b));
}

/** Of those equally far away, the earlier comes first. */
function nearestOf(areas: Area[], k: number): Neighbours {
  const points = areas.map(({ x, y }): LonLat => [x, y]);
  const spots = points.map((point, id) => ({ id, point, radius: 0 }));
  const candidatesFor = indexNearest(spots, k + 1);
  return spots.map((spot) => {
    const others = candidatesFor(spot).filter((id) => id !== spot.id);
    if (others.length === k) return others;
    return others
      .map((id) => ({ id, metres: distanceMeters(spot.point, points[id] as LonLat) }))
      .sort((a, b) => a.metres - b.metres || a.id - b.id)
      .slice(0, k)
      .map(({ id }) => id);
  });
}
