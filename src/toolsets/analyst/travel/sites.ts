import type { Config } from "../../../config/index.ts";
import { selectToParquet } from "../../../duckdb/parquet.ts";
import { readParquet } from "../../../duckdb/sql.ts";
import { pointAt } from "../../../geometry/shapes.ts";
import { MODES } from "../../../routing/modes.ts";
import { peopleIn } from "../../../sources/raster/people.ts";
import type { Routed, Router } from "../../../sources/roads/router.ts";
import type { ToolContext } from "../../../tools/tool.ts";
import type { Candidate } from "./candidates.ts";
import { DRAWN, inside, unionOf } from "./overlay.ts";
import { jobFor, type Question } from "./served.ts";

const SITES_AT_ONCE = 150;
const MAX_SITES = 900;

/** A candidate that is on a street, with the people who can reach it. */
export interface Site extends Candidate {
  population: number;
  low: number;
  high: number;
  /** SELECTs the `geometry` of the ground that they live on. */
  ground: string;
}

export interface Ranking {
  /** The best first. */
  sites: Site[];
  /** No candidate that was left untried could be better. */
  isComplete: boolean;
  routed?: Routed;
}

/** Tries candidates, the most promising first, until none that is left could be the best. */
export async function rankSites(
  { router, config }: { router: Router; config: Config },
  question: Omit<Question, "to">,
  candidates: Candidate[],
  context: ToolContext,
): Promise<Ranking> {
  const { zone, traveller } = question;
  const quiet = { ...context, progress() {} };
  const total = Math.min(MAX_SITES, candidates.length);
  const sites: Site[] = [];
  const couldWin = ({ most }: Candidate) => most > (sites[0]?.population ?? 0);
  let routed: Routed | undefined;
  for (let tried = 0; ; tried += SITES_AT_ONCE) {
    const batch = candidates.slice(tried, tried + SITES_AT_ONCE).filter(couldWin);
    if (batch.length === 0 || tried >= total)
      return { sites, routed, isComplete: batch.length === 0 };
    context.progress(tried, total);
    const job = jobFor(
      question,
      batch.map(({ point }) => pointAt(point)),
      false,
    );
    const { gaps, ...answer } = await router.areas(job, traveller, quiet);
    const file = await selectToParquet(
      `SELECT place_row, ${inside(DRAWN, unionOf(zone.whole))} AS geometry
       FROM ${readParquet(answer.file)} AS areas ORDER BY place_row`,
      context,
    );
    const { population, low, high } = await peopleIn(file, config, quiet);
    for (const [row, candidate] of batch.entries()) {
      if ((gaps[row] ?? Infinity) > MODES[traveller.mode].offStreetMeters) continue;
      sites.push({
        ...candidate,
        population: population[row] || 0,
        low: low[row] || 0,
        high: high[row] || 0,
        ground: `SELECT geometry FROM ${readParquet(file)} WHERE place_row = ${row}`,
      });
    }
    sites.sort((a, b) => b.population - a.population);
    routed = answer;
  }
}
