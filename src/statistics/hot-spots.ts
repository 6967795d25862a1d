import { sampleSkewness } from "simple-statistics";
import {
  giStar,
  localMoran,
  type Moran,
  moran,
  type Neighbours,
  patternOf,
  permutationP,
  type Weighting,
} from "./autocorrelation.ts";
import { normalP } from "./distributions.ts";
import { falseDiscoveryQ } from "./rates.ts";

/** The share of hot and cold spots that may be due to chance. */
export const FALSE_DISCOVERY_RATE = 0.05;
/** Above this many areas, Moran's I is shuffled 999 times and not 9,999. */
const FEW_AREAS = 2000;

export type Spot = "hot" | "cold" | "none";

export interface AreaResult {
  z: number;
  p: number;
  q: number;
  spot: Spot;
  neighbours: number;
  localI: number;
  quadrant: string | null;
}

export interface Overall extends Moran {
  pPermutation: number;
  shuffles: number;
  skewness: number;
}

/** Gi* for each area, and Moran's I for all. The values must differ, and some areas have neighbours. */
export function findHotSpots(
  values: number[],
  neighbours: Neighbours,
  weighting: Weighting,
): { areas: AreaResult[]; overall: Overall } {
  const pattern = patternOf(values, neighbours, weighting);
  const zs = giStar(pattern);
  const ps = zs.map((z) => (Number.isNaN(z) ? 1 : normalP(z)));
  const qs = falseDiscoveryQ(ps);
  const areas = localMoran(pattern).map(({ i, quadrant }, at): AreaResult => {
    const [z, p, q] = [zs[at], ps[at], qs[at]] as [number, number, number];
    const { length } = neighbours[at] as number[];
    // One area alone is no cluster, however far out its value.
    const isSpot = length > 0 && q <= FALSE_DISCOVERY_RATE;
    const spot = isSpot ? (z > 0 ? "hot" : "cold") : "none";
    return { z, p, q, spot, neighbours: length, localI: i, quadrant };
  });
  const shuffles = values.length > FEW_AREAS ? 999 : 9999;
  const pPermutation = permutationP(pattern, shuffles);
  const skewness = sampleSkewness(values);
  return { areas, overall: { ...moran(pattern), pPermutation, shuffles, skewness } };
}
