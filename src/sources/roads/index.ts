import { Problem } from "../../base/problem.ts";
import { count } from "../../base/text.ts";
import { formatDistance } from "../../geometry/ellipsoid.ts";
import type { Unsure } from "../../routing/frontier.ts";
import {
  farthestMeters,
  MODES,
  type Mode,
  type Traveller,
  usualMeters,
} from "../../routing/modes.ts";
import { boxesOf } from "../../routing/region.ts";
import type { Bbox } from "../../wire/values.ts";
import type { Overture } from "../overture/index.ts";
import { createNetworks, type Loaded, pastOurLimit } from "./networks.ts";
import { routingWorkers, withTally } from "./pool.ts";
import type { Router, RouterCall } from "./router.ts";
import type { Task } from "./worker.ts";

/** As the crow flies, between the ends of a trip. */
const MAX_TRIP_METERS = 100_000;
const MIN_MARGIN_METERS = 1500;
/** A detour is sought this far out, however near its ends are to each other. */
const MIN_WIDEST_METERS = 20_000;

interface Plan {
  boxes: Bbox[];
  /** Metres round the boxes: of the first fetch, and of the widest. */
  margin: number;
  widest: number;
  traveller: Traveller;
}

/** Routes over Overture's roads, in workers. */
export function createOwnRouter(overture: Overture): Router {
  const load = createNetworks(overture);

  /** Fetches more widely, until no road beyond could change the answer or a limit is met. */
  async function widening<Result extends { unsure: Unsure }>(
    { boxes, margin, widest, traveller }: Plan,
    call: RouterCall,
    work: (task: Omit<Task<never>, "job">) => Promise<Result>,
  ) {
    const loadWithin = async (meters: number) =>
      load(
        await routingWorkers.run("region", { boxes, meters }, { signal: call.signal }),
        traveller,
        call,
      );
    const attempt = async ({ network, coverage, source }: Loaded) => {
      const file = await call.scratch("parquet");
      const result = await withTally(call, (tally) => work({ network, coverage, file, tally }));
      return { ...result, file, source, method: methodOf(traveller) };
    };
    let answer = await attempt(await loadWithin(margin));
    for (let meters = margin; answer.unsure.fetched > 0 && meters < widest; ) {
      meters = Math.min(2 * meters, widest);
      const wider = await loadWithin(meters).catch((error) => {
        if (!(error instanceof Problem) || error.kind !== "too_large") throw error;
      });
      if (!wider) break;
      answer = await attempt(wider);
    }
    return answer;
  }

  return {
    checkMinutes,

    async areas(job, traveller, call) {
      const { mode } = traveller;
      const { maxGapMeters, offStreetMeters } = MODES[mode];
      const minutes = Math.max(...job.minutes);
      checkMinutes(minutes, mode);
      const plan = {
        boxes: job.within ?? boxesOf(job.places),
        margin: usualMeters(traveller, minutes) + maxGapMeters,
        widest: farthestMeters(traveller, minutes) + maxGapMeters,
        traveller,
      };
      const { unsure, ...answer } = await widening(plan, call, (task) =>
        routingWorkers.run("areas", { ...task, job }, { signal: call.signal }),
      );
      if (unsure.fetched > 0)
        throw pastOurLimit("That reaches more roads than are routed at once.");
      const doubts = [
        `A travel area is an outline, drawn up to ${formatDistance(offStreetMeters)} off the mapped streets in reach, so a count inside it is approximate.`,
        unsure.extract > 0 &&
          "The area comes to the edge of this server's roads (OVERTURE_ROADS), so it may be too small.",
        optimism(traveller),
      ];
      return { ...answer, doubts: doubts.filter((doubt) => doubt !== false) };
    },

    async trips(job, traveller, call) {
      const { signal } = call;
      const { boxes, meters } = await routingWorkers.run("spanOfTrips", job, { signal });
      if (meters > MAX_TRIP_METERS)
        throw pastOurLimit(
          `Some of those places are ${formatDistance(Math.round(meters / 1000) * 1000)} apart, and the limit is ${formatDistance(MAX_TRIP_METERS)}.`,
        );
      const margin = Math.max(MIN_MARGIN_METERS, meters / (job.nearest ? 1 : 4));
      const plan = { boxes, margin, widest: Math.max(MIN_WIDEST_METERS, 4 * margin), traveller };
      const { unsure, ...answer } = await widening(plan, call, (task) =>
        routingWorkers.run("trips", { ...task, job }, { signal }),
      );
      const beyond = (origins: number, edge: string) =>
        origins > 0 &&
        `From ${count(origins, "origin")}, there may be a quicker way, or a way at all, beyond the edge of ${edge}.`;
      const doubts = [
        beyond(unsure.fetched, "the roads that could be fetched (ROUTER_URL has no such edge)"),
        beyond(unsure.extract, "this server's roads (OVERTURE_ROADS)"),
        optimism(traveller),
      ];
      return { ...answer, doubts: doubts.filter((doubt) => doubt !== false) };
    },
  };
}

function checkMinutes(minutes: number, mode: Mode): void {
  const { maxMinutes } = MODES[mode];
  if (minutes > maxMinutes)
    throw pastOurLimit(`An area may be of ${maxMinutes} minutes at most for mode ${mode}.`);
}

function methodOf({ mode, kmh }: Traveller): string {
  const speed = `${kmh ?? MODES[mode].kmh} km/h`;
  return {
    walk: `Walking at ${speed} on public streets and paths. Not modelled: hills, waits at crossings, gates, timed rules, ferries, wheelchair access.`,
    bike: `Cycling at ${speed}, never pushing, by one-ways and turn bans. Not modelled: hills, signals, surfaces, gates, timed rules, ferries.`,
    drive: `Driving at ${kmh ? speed : "posted limits (else 10 to 90 km/h by class of road)"}, by one-ways and turn bans. Not modelled: traffic, signals, parking, gates, timed rules, size limits, ferries.`,
  }[mode];
}

function optimism({ mode, kmh }: Traveller): string | false {
  return (
    mode === "drive" &&
    !kmh &&
    "Drives are at the speed limit, with no traffic and no waiting, so real ones take longer."
  );
}
