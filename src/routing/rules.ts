import { kmhOn, MODES, type Mode, type Traveller } from "./modes.ts";
import type { AccessRule, Heading, Rule, Segment } from "./segment.ts";

/** What a stretch of road is to one traveller. */
export interface Passage {
  /** Forward, then backward. It is 0 against a one-way street. */
  kmh: [number, number];
  /** Open only to its residents, customers and the like. */
  isPrivate: boolean;
  /** A motorway, a bridge or a tunnel, which cannot be left part of the way along. */
  isEnclosed: boolean;
}

const KMH_PER_MPH = 1.609344;

/** Reads the rules at one fraction of a segment's length. Undefined where the road is closed. */
export function passageAt(segment: Segment, at: number, traveller: Traveller): Passage | undefined {
  const { mode } = traveller;
  const here = <Kind extends Rule>(rules: Kind[] | null | undefined) =>
    (rules ?? []).filter((rule) => covers(rule, at) && binds(rule, mode));
  const flags = here(segment.road_flags).flatMap(({ values }) => values ?? []);
  if (flags.includes("is_under_construction") || flags.includes("is_abandoned")) return undefined;

  const roadClass = segment.class ?? "unknown";
  const rules = here(segment.access_restrictions);
  const access = accessUnder(rules, !MODES[mode].closed.includes(roadClass));
  if (access === "closed") return undefined;

  const limits = here(segment.speed_limits);
  const kmhFor = (heading: Heading) => {
    // Only rules with a heading decide it: a later "bicycles allowed" opens no one-way street.
    const rule = rules.findLast(({ when }) => when?.heading === heading);
    if (rule && (rule.access_type === "denied" || isForSome(rule))) return 0;
    const limit = limits.findLast(
      ({ when, max_speed }) => max_speed && (when?.heading ?? heading) === heading,
    )?.max_speed;
    const posted = limit ? limit.value * (limit.unit === "mph" ? KMH_PER_MPH : 1) : undefined;
    return kmhOn(traveller, roadClass, posted);
  };
  return {
    kmh: [kmhFor("forward"), kmhFor("backward")],
    isPrivate: access === "private",
    isEnclosed:
      roadClass === "motorway" || flags.includes("is_bridge") || flags.includes("is_tunnel"),
  };
}

/** The last rule wins. A private way is mostly a lone allowance for some, with no denial beside it. */
function accessUnder(rules: AccessRule[], isOpenClass: boolean): "open" | "private" | "closed" {
  const rule = rules.findLast(({ when }) => !when?.heading);
  if (!rule) return isOpenClass ? "open" : "closed";
  if (rule.access_type === "denied" || !(isOpenClass || rule.when?.mode?.length)) return "closed";
  return isForSome(rule) ? "private" : "open";
}

/** Whether a rule is for this traveller, at every hour and in any vehicle. */
export function binds({ when }: Rule, mode: Mode): boolean {
  if (when?.during || when?.vehicle?.length) return false;
  if (when?.mode?.length) return when.mode.some((name) => MODES[mode].names.includes(name));
  // A one-way street names no mode, and is not meant for walkers.
  return mode !== "walk" || !when?.heading;
}

function covers({ between }: Rule, at: number): boolean {
  return !between || (between[0] <= at && at <= between[1]);
}

function isForSome({ when }: Rule): boolean {
  return Boolean(when?.using?.length || when?.recognized?.length);
}

/** The fractions of its length at which a segment's rules change. */
export function changesAlong(segment: Segment): number[] {
  const { access_restrictions, speed_limits, road_flags } = segment;
  return [access_restrictions, speed_limits, road_flags].flatMap(
    (rules) => rules?.flatMap(({ between }) => between ?? []) ?? [],
  );
}
