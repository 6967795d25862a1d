import { Problem } from "../../../base/problem.ts";
import { boxesAround } from "../../../geometry/boxes.ts";
import type { LonLat } from "../../../geometry/ellipsoid.ts";
import { fold } from "../../../sources/gazetteer/fold.ts";
import { choiceOf } from "../../../sources/gazetteer/known-places.ts";
import { contenders, splitName, weightOf } from "../../../sources/gazetteer/lookup.ts";
import { askPhoton, type Hit, PHOTON_SOURCE } from "../../../sources/geocoder/photon.ts";
import { isOutOfReach } from "../../../sources/overture/releases.ts";
import type { Bbox } from "../../../wire/values.ts";
import { ambiguous, type SearchContext } from "./found.ts";
import { findLandmark, type Landmark } from "./landmarks.ts";
import { type Surroundings, searchIn, skipsPlaces, surroundingsOf } from "./surroundings.ts";

export interface PlaceQuery {
  /** The name, with any qualifiers after commas. */
  text: string;
  /** A hint: the name of a town or region, or a point. */
  near?: string | LonLat;
  /** Nothing outside these is considered. */
  boxes?: Bbox[];
  lastPlace?(): Promise<LonLat | undefined>;
}

export interface Outcome {
  best?: Landmark;
  /** Where it looked. */
  searched: string[];
  /** Why somewhere could not be looked in. Then "not found" would not be true. */
  failure?: Problem;
}

interface SearchAttempt {
  label: string;
  search(): Promise<Landmark | undefined>;
  /** The caller pointed here, so a near match is taken without looking further. */
  wasAskedFor?: boolean;
}

const TOWN_IN_NAME_WEIGHT = 100_000;
const GEOCODED_METERS = 500;
const MAX_BOX_DEGREES = 3;

/** Looks for a landmark or neighbourhood in one likely area after another, never the whole world. */
export async function searchWidely(finder: SearchContext, query: PlaceQuery): Promise<Outcome> {
  const outcome: Outcome = { searched: [] };
  for await (const { label, search, wasAskedFor } of steps(finder, query)) {
    try {
      const found = await search();
      if (found && found.likeness > (outcome.best?.likeness ?? 0)) {
        const missed = query.near && !wasAskedFor;
        const doubts = missed
          ? [`${found.name} was found ${label}, and may not be at the place given as near.`]
          : [];
        outcome.best = { ...found, doubts: [...doubts, ...(found.doubts ?? [])] };
      }
      outcome.searched.push(label);
      if (found && (found.likeness === 1 || wasAskedFor)) break;
    } catch (error) {
      if (!(error instanceof Problem)) throw error;
      if (error.kind !== "area_required" && (!outcome.failure || isOutOfReach(error)))
        outcome.failure = error;
    }
  }
  return outcome;
}

async function* steps(
  finder: SearchContext,
  { text, near, boxes, lastPlace }: PlaceQuery,
): AsyncGenerator<SearchAttempt> {
  const { gazetteer, config } = finder;
  const [name = "", ...qualifiers] = splitName(text);
  const attemptIn = (
    where: Surroundings,
    wasAskedFor = false,
    key = fold(name),
  ): SearchAttempt => ({
    label: skipsPlaces(finder, where)
      ? `${where.label} (among divisions: a landmark needs its town)`
      : where.label,
    search: () => searchIn(finder, key, where),
    wasAskedFor,
  });
  const geocoded = (words: string): SearchAttempt[] => {
    const url = config.GEOCODER_URL;
    return url
      ? [{ label: "by the geocoder", search: () => geocode(finder, url, fold(name), words) }]
      : [];
  };

  if (boxes) {
    if (!config.OVERTURE_PLACES && boxes.some(isVast))
      throw new Problem(
        "invalid_bbox",
        `search_bbox may be ${MAX_BOX_DEGREES} degrees a side at most. A town given as near needs no box.`,
      );
    return yield attemptIn({ label: "in search_bbox", boxes }, true);
  }

  const within = contenders((await gazetteer.lookUpEnclosing(qualifiers)).places);
  if (within.length > 1)
    throw ambiguous(
      text,
      within.map((place) => `${name}, ${choiceOf(place)}`),
    );
  if (within[0]) {
    const where = surroundingsOf(within[0]);
    yield attemptIn(where, true);
    if (where.isRegion) yield* geocoded(text);
    return;
  }

  if (typeof near === "object")
    yield attemptIn({ label: "near the given place", centre: near }, true);
  if (typeof near === "string") {
    const hinted = contenders((await gazetteer.lookUpEnclosing(splitName(near))).places);
    // Which namesake was meant hardly matters when the places are those of one extract.
    if (hinted.length > 1 && !config.OVERTURE_PLACES)
      throw ambiguous(near, hinted.map(choiceOf), "near");
    for (const place of hinted) yield attemptIn(surroundingsOf(place), true);
  }

  const last = near ? undefined : await lastPlace?.();
  if (last) yield attemptIn({ label: "near the last place", centre: last });
  if (config.OVERTURE_PLACES) yield attemptIn({ label: "in this server's places" });
  yield* geocoded(typeof near === "string" ? `${text}, ${near}` : text);

  for (const { town, rest } of townsInName(name)) {
    const [place, rival] = contenders((await gazetteer.lookUp([town])).places);
    if (place?.kind !== "town" || rival || weightOf(place) < TOWN_IN_NAME_WEIGHT) continue;
    yield attemptIn(surroundingsOf(place), true);
    if (rest) yield attemptIn(surroundingsOf(place), true, fold(rest));
    return;
  }
}

function isVast([west, south, east, north]: Bbox): boolean {
  return Math.max(east - west, north - south) > MAX_BOX_DEGREES;
}

/** "San Francisco Museum of Modern Art" and "Ferry Building in San Francisco" say where they are. */
function townsInName(name: string): { town: string; rest?: string }[] {
  const words = name.split(/\s+/);
  return [3, 2, 1]
    .filter((length) => length < words.length)
    .flatMap((length) => [
      {
        town: words.slice(-length).join(" "),
        rest: words
          .slice(0, -length)
          .join(" ")
          .replace(/ (in|of|near)$/i, ""),
      },
      { town: words.slice(0, length).join(" ") },
    ]);
}

/** Overture's record where it has one at the geocoder's point, and else the geocoder's own. */
async function geocode(
  finder: SearchContext,
  url: string,
  key: string,
  text: string,
): Promise<Landmark | undefined> {
  const bare = (words: string) => words.replace(/^the /, "");
  const isExact = ({ name = "" }: Hit) => bare(fold(name)) === bare(key);
  const holdsName = ({ name = "", osm_key }: Hit) =>
    osm_key !== "place" && ` ${fold(name)} `.includes(` ${bare(key)} `);
  const hits: Hit[] = [];
  for await (const offered of askPhoton(url, text, finder.signal)) {
    hits.push(...offered);
    if (hits.some(isExact)) break;
  }
  const hit = hits.find(isExact) ?? hits.find(holdsName);
  if (!hit?.name) return undefined;
  const { name, centre, city, state, country, osm_value = null } = hit;
  const recorded = await findLandmark(
    finder,
    key,
    boxesAround(centre, GEOCODED_METERS),
    centre,
  ).catch((error) => {
    if (!(error instanceof Problem)) throw error;
  });
  if (recorded?.likeness === 1) return recorded;
  return {
    name,
    label: [name, city, state, country].filter(Boolean).join(", "),
    category: osm_value,
    centre,
    likeness: isExact(hit) ? 1 : 0.85,
    sources: [PHOTON_SOURCE],
    notes: [],
  };
}
