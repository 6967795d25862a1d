import { Problem } from "../../../base/problem.ts";
import { boxesAround } from "../../../geometry/boxes.ts";
import type { LonLat } from "../../../geometry/ellipsoid.ts";
import { indexPolygons } from "../../../geometry/polygon-index.ts";
import { type KnownPlace, labelOf } from "../../../sources/gazetteer/known-places.ts";
import { isOutOfReach } from "../../../sources/overture/releases.ts";
import type { Bbox } from "../../../wire/values.ts";
import type { Found, SearchContext } from "./found.ts";
import { findLandmark, type Landmark } from "./landmarks.ts";
import { findDivision } from "./settlements.ts";

/** Somewhere to look for a name. With neither a centre nor boxes, it is all of an extract. */
export interface Surroundings {
  /** Completes "Nothing was found …". */
  label: string;
  centre?: LonLat;
  boxes?: Bbox[];
  /** Too wide to fetch its places: only divisions are looked for, unless places are local. */
  isRegion?: boolean;
}

const RINGS_METERS = [5000, 15_000, 40_000];
export const DIVISION_METERS = 30_000;
/** A place this sure, of exactly the name, ends the search in the first ring. */
const FIRM_CONFIDENCE = 0.9;

const VENUE =
  /\b(museum|gallery|building|bridge|tower|hotel|cafe|coffee|restaurant|airport|stadium|hospital|library|theatre|theater|cathedral|zoo|aquarium)\b/;

/** Whether a folded name is plainly not that of a town or a neighbourhood. */
export function isVenue(key: string): boolean {
  return key.includes(" ") && VENUE.test(key);
}

export function surroundingsOf(place: KnownPlace): Surroundings {
  if (place.kind === "town") return { label: `near ${labelOf(place)}`, centre: place.centre };
  const boxes = place.outline ? indexPolygons([place.outline]).boxes : place.box && [place.box];
  return { label: `in ${labelOf(place)}`, boxes, isRegion: place.kind !== "county" };
}

export function skipsPlaces(
  { overture }: SearchContext,
  { isRegion = false }: Surroundings,
): boolean {
  return isRegion && !overture.isLocal;
}

/** With no network, a name may still be found in the part that was downloaded. */
export async function searchIn(
  finder: SearchContext,
  key: string,
  where: Surroundings,
): Promise<Landmark | undefined> {
  try {
    return await divisionOrLandmark(finder, key, where);
  } catch (error) {
    if (!isOutOfReach(error)) throw error;
    const cached = await divisionOrLandmark({ ...finder, cachedOnly: true }, key, where);
    if (!cached) throw error;
    return cached;
  }
}

/** A division of exactly that name, or else the best place, in widening boxes. */
async function divisionOrLandmark(
  finder: SearchContext,
  key: string,
  where: Surroundings,
): Promise<Landmark | undefined> {
  const [division, landmark] = await Promise.allSettled([
    isVenue(key) ? undefined : divisionIn(finder, key, where),
    skipsPlaces(finder, where) ? undefined : landmarkIn(finder, key, where),
  ]);
  if (division.status === "fulfilled" && division.value) return { ...division.value, likeness: 1 };
  if (landmark.status === "rejected") throw landmark.reason;
  // Places may be local while divisions are out of reach.
  const isExpected = (error: unknown) => error instanceof Problem && !skipsPlaces(finder, where);
  if (division.status === "rejected" && !isExpected(division.reason)) throw division.reason;
  return landmark.value;
}

async function divisionIn(
  finder: SearchContext,
  key: string,
  where: Surroundings,
): Promise<Found | undefined> {
  const boxes = where.boxes ?? (where.centre && boxesAround(where.centre, DIVISION_METERS));
  return boxes && findDivision(finder, key, boxes, where.centre);
}

async function landmarkIn(finder: SearchContext, key: string, { centre, boxes }: Surroundings) {
  if (boxes || !centre) return findLandmark(finder, key, boxes, centre);
  for (const [ring, meters] of RINGS_METERS.entries()) {
    const found = await findLandmark(finder, key, boxesAround(centre, meters), centre).catch(
      (error) => {
        const mayReachFurther = error instanceof Problem && error.kind === "not_covered";
        if (!mayReachFurther || ring === RINGS_METERS.length - 1) throw error;
      },
    );
    const isFirm = found?.likeness === 1 && (found.confidence ?? 1) >= FIRM_CONFIDENCE;
    if (found && (isFirm || ring > 0)) return found;
  }
  return undefined;
}
