import { Problem } from "../../../base/problem.ts";
import { boxesAround, inBoxes } from "../../../geometry/boxes.ts";
import { distanceMeters, type LonLat } from "../../../geometry/ellipsoid.ts";
import { countryName } from "../../../sources/gazetteer/countries.ts";
import { fold } from "../../../sources/gazetteer/fold.ts";
import { choiceOf, type KnownPlace, labelOf } from "../../../sources/gazetteer/known-places.ts";
import {
  contenders,
  isRival,
  splitName,
  WELL_KNOWN,
  weightOf,
} from "../../../sources/gazetteer/lookup.ts";
import { findAddress } from "./find-address.ts";
import {
  ambiguous,
  coordinatesOf,
  type Found,
  parseCoordinates,
  type SearchContext,
} from "./found.ts";
import { type PlaceQuery, searchWidely } from "./search-order.ts";
import { findDivision, fromKnown } from "./settlements.ts";
import { DIVISION_METERS, isVenue } from "./surroundings.ts";

/** Of several namesakes, one this near to the last place is the one in question. */
const SAME_TOPIC_METERS = 50_000;

/** Resolves a name, an address or a pair of coordinates to one place, or says why it cannot. */
export async function findPlace(finder: SearchContext, query: PlaceQuery): Promise<Found> {
  const centre = parseCoordinates(query.text);
  if (centre) {
    const name = coordinatesOf(centre);
    return { name, label: name, category: "point", centre, sources: [], notes: [] };
  }
  const [name = "", ...qualifiers] = splitName(query.text);
  if (!fold(name)) throw new Problem("invalid_place", "place_name has no letters or digits in it.");

  const namesakes = isVenue(fold(name)) ? NO_NAMESAKES : await namesakesOf(finder, query);
  const [likeliest] = namesakes.here;
  if (likeliest) {
    const isSettled =
      qualifiers.length > 0 || query.near || query.boxes || weightOf(likeliest) >= WELL_KNOWN;
    const nearby = isSettled ? undefined : await divisionNearLast(finder, query, name);
    return nearby ?? choose(finder, query, namesakes.here, namesakes.ignored);
  }

  // "Pier 39" could be an address too, but a city's addresses are slow to fetch just to see.
  const numberFirst = /^\s*\d/.test(query.text) && !isVenue(fold(name));
  const early = numberFirst ? await findAddress(finder, query) : undefined;
  if (early?.exact) return early.exact;
  const { best, failure, searched } = await searchWidely(finder, query);
  if (best?.likeness === 1) return best;

  const address = early ?? (await findAddress(finder, query));
  const located = address.exact ?? address.rough;
  if (located) return located;
  const cities = namesakes.elsewhere.filter((place) => weightOf(place) >= WELL_KNOWN);
  if (cities.length > 0 && !query.boxes) {
    const found = await choose(finder, query, cities, []);
    const doubt = `${found.name} is not in the place given as near.`;
    return { ...found, doubts: [doubt, ...(found.doubts ?? [])] };
  }
  if (best) return best;
  throw await notFound(finder, query, searched, address.failure ?? failure);
}

interface Namesakes {
  /** Those that fit the qualifiers, `near` and the box. */
  here: KnownPlace[];
  elsewhere: KnownPlace[];
  ignored: string[];
}

const NO_NAMESAKES: Namesakes = { here: [], elsewhere: [], ignored: [] };

async function namesakesOf(
  { gazetteer }: SearchContext,
  { text, near, boxes }: PlaceQuery,
): Promise<Namesakes> {
  const parts = splitName(text);
  const { places, ignored } = await gazetteer.lookUp(parts);
  let here = places;
  if (boxes) here = places.filter(({ centre }) => inBoxes(centre, boxes));
  else if (near && places.length > 0) {
    const close =
      typeof near === "string"
        ? (await gazetteer.lookUp([...parts, ...splitName(near)])).places
        : closeTo(places, near);
    // The name's own qualifier outranks a hint.
    if (close.length > 0 || parts.length === 1) here = close;
  }
  return { here, elsewhere: here.length > 0 ? [] : places, ignored };
}

async function choose(
  finder: SearchContext,
  query: PlaceQuery,
  places: KnownPlace[],
  ignored: string[],
) {
  let chosen = contenders(places);
  const last = chosen.length > 1 && (await query.lastPlace?.());
  if (last && closeTo(chosen, last).length === 1) chosen = closeTo(chosen, last);
  const [place] = chosen;
  if (!place || chosen.length > 1) throw ambiguous(query.text, chosen.map(choiceOf));

  const found = await fromKnown(finder, place);
  const others = places.filter((other) => other !== place);
  const [rival] = others.filter((other) => isRival(other, place));
  const doubts = [
    ...ignored.map((words) => `"${words}" is not a name that is known here, and was not checked.`),
    ...(rival
      ? [`${JSON.stringify(query.text)} was taken as ${labelOf(place)}, and not ${labelOf(rival)}.`]
      : []),
  ];
  return {
    ...found,
    title: await titleOf(finder, place),
    doubts: [...(found.doubts ?? []), ...doubts],
    others: others.map((other) => ({ label: labelOf(other), centre: other.centre })),
  };
}

/** Says where a town or county is, unless its bare name would have found it. */
async function titleOf({ gazetteer }: SearchContext, place: KnownPlace): Promise<string> {
  const { kind, name, region, countryCode } = place;
  if (kind !== "town" && kind !== "county") return name;
  const meant = contenders((await gazetteer.lookUp(splitName(name))).places);
  if (meant.every((other) => labelOf(other) === labelOf(place))) return name;
  const isOneAtHome = meant.every(
    (other) => other.countryCode !== countryCode || labelOf(other) === labelOf(place),
  );
  const isByRegion = region && (countryCode === "US" || !isOneAtHome);
  return `${name}, ${isByRegion ? region : countryName(countryCode)}`;
}

/** In a talk about San Francisco, "Mission" is the neighbourhood, not the town in Texas. */
async function divisionNearLast(
  finder: SearchContext,
  query: PlaceQuery,
  name: string,
): Promise<Found | undefined> {
  const last = await query.lastPlace?.();
  if (!last) return undefined;
  return findDivision(finder, fold(name), boxesAround(last, DIVISION_METERS), last).catch(
    (error) => {
      if (error instanceof Problem) return undefined;
      throw error;
    },
  );
}

function closeTo(places: KnownPlace[], point: LonLat): KnownPlace[] {
  return places.filter(({ centre }) => distanceMeters(centre, point) < SAME_TOPIC_METERS);
}

async function notFound(
  { gazetteer }: SearchContext,
  { text }: PlaceQuery,
  searched: string[],
  failure?: Problem,
): Promise<Problem> {
  const [name = ""] = splitName(text);
  const towns = isVenue(fold(name)) ? [] : await gazetteer.suggestTowns(name);
  const similar = towns.length > 0 ? ` Towns with a name like it: ${towns.join("; ")}.` : "";
  if (failure && failure.kind !== "not_covered")
    return new Problem(failure.kind, failure.message + similar, failure);
  const detail =
    searched.length > 0
      ? `Nothing called ${JSON.stringify(name)} was found ${searched.join(" or ")}.`
      : `No town called ${JSON.stringify(text)} was found, and there is nowhere to look for another kind of place.`;
  return new Problem("not_found", `${detail}${similar}${failure ? ` ${failure.message}` : ""}`, {
    fixHint: "The town that it is in (`near`), or its official name, may find it.",
  });
}
