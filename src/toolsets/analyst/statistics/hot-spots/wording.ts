import { count } from "../../../../base/text.ts";
import { FALSE_DISCOVERY_RATE } from "../../../../statistics/hot-spots.ts";
import { counted, digits } from "../layers.ts";
import { type Areas, nameOf, type Tested } from "./areas.ts";
import type { Findings } from "./worker.ts";

/** Below this, z-scores are not close to normal. */
const ENOUGH_AREAS = 30;
const VERY_SKEWED = 3;
const FEW_EVENTS = 10;

export interface Outcome {
  tested: Tested;
  /** "areas that share a point". */
  rule: string;
  rows: number;
  areas: Areas;
  findings: Findings;
  /** The column is known to be a rate or a median. */
  isLevel: boolean;
}

export function verdictOf({ p, i, expected }: Findings): string {
  if (!(p <= 0.05)) return "no clear pattern";
  return i > expected ? "clustered" : "dispersed";
}

export function describeOutcome({ tested, rule, areas, findings }: Outcome): string {
  const { hot, cold, uncorrected, i, p } = findings;
  const chance = p < 0.000_001 ? "p < 0.000001" : `p = ${digits(p, 2)}`;
  return [
    `Getis-Ord Gi* of ${nameOf(tested)} in ${count(areas.total, "area")}, with ${rule} as neighbours:`,
    `${count(hot, "hot spot")} and ${count(cold, "cold spot")} at a false-discovery rate of ${FALSE_DISCOVERY_RATE * 100}% (${uncorrected.toLocaleString("en-US")} in all before that correction).`,
    "A spot is an area that is high or low taken together with its neighbours.",
    `Overall, ${verdictOf(findings)}: Moran's I is ${digits(i)} (two-sided ${chance}).`,
  ].join(" ");
}

export function doubtsOf({ tested, rows, areas, findings, isLevel }: Outcome): string[] {
  const { column, per } = tested;
  const untested = rows - areas.total;
  return [
    untested > 0 &&
      `${counted(untested, "row", "has", "have")} no shape or no value of ${nameOf(tested)}, and took no part in the test.`,
    areas.repeated > 0 &&
      `${count(areas.repeated, "row")} are at the same point as another. If they tell of the same thing, they make false clusters.`,
    findings.isolated > 0 &&
      `${counted(findings.isolated, "area", "has", "have")} no neighbour, and so cannot be a hot or cold spot.`,
    areas.total < ENOUGH_AREAS &&
      `With fewer than ${ENOUGH_AREAS} areas, the test's p-values are rough.`,
    Math.abs(findings.skewness) > VERY_SKEWED &&
      `${nameOf(tested)} is very skewed, so one extreme area can make spots of all its neighbours, and the p-values are too small.`,
    per &&
      areas.medianAmount < FEW_EVENTS &&
      `Most areas have fewer than ${FEW_EVENTS} of ${column}, so their rates swing widely by chance, which the test does not allow for.`,
    !per &&
      !isLevel &&
      areas.looksLikeCounts &&
      `${column} was tested as it is, in areas of unlike sizes. If it is a count, its spots mostly show where there is more land or more people.`,
  ].filter((doubt) => typeof doubt === "string");
}
