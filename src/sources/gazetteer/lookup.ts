import { LRUCache } from "lru-cache";
import { distanceMeters } from "../../geometry/ellipsoid.ts";
import { countryCode } from "./countries.ts";
import { fold } from "./fold.ts";
import { choiceOf, type KnownPlace, type KnownPlaces, labelOf } from "./known-places.ts";
import { codeOf, hasCode } from "./region-codes.ts";

export interface Matches {
  /** The likeliest first. */
  places: KnownPlace[];
  /** Qualifiers that name nothing known, and so ruled nothing out. */
  ignored: string[];
  /** Some qualifier was known, and the places fit it. */
  isQualified?: boolean;
}

export interface Lookup {
  /** Takes a name and then its qualifiers: `["Córdoba", "Spain"]`. Never matches a similar name. */
  lookUp(parts: string[]): Promise<Matches>;
  /** Like `lookUp`, but drops leading parts until one is known: "SoMa, San Francisco". */
  lookUpEnclosing(parts: string[]): Promise<Matches>;
  /** Like `lookUp`, for towns alone, and for thousands of names at once. */
  lookUpTowns(names: string[][], signal?: AbortSignal): Promise<Matches[]>;
  /** The labels of towns that may have been meant. */
  suggestTowns(name: string): Promise<string[]>;
}

/** A town this large is what its bare name means, whatever else is being talked of. */
export const WELL_KNOWN = 100_000;
/** A namesake with at least this share of the first's weight could as well be meant. */
const CLOSE_SHARE = 0.2;
/** In the first's own country, so could a city this large with this share: Portland, Maine. */
const CITY = { weight: 50_000, share: 0.05 };
const CAPITAL_WEIGHT = 3;
/** Lincoln, Nebraska, was once Lancaster. "Roma" is Rome all the same, and not the town in Texas. */
const ALIAS_WEIGHT = 0.05;
const TOWNS_AT_ONCE = 200;
/** How near a town must be to another that is given as its qualifier: "Belém, Lisbon". */
const QUALIFIER_METERS = 50_000;
const MAX_TRAILING_WORDS = 3;

export function splitName(text: string): string[] {
  return text
    .split(/[,，、;\n]/)
    .map((part) => part.trim())
    .filter(Boolean);
}

/** The first and its close rivals. With more than one, the name is ambiguous. */
export function contenders(places: KnownPlace[]): KnownPlace[] {
  const [first] = places;
  if (!first) return [];
  return places.filter(
    (place) =>
      place.mayBeMeant ||
      weightOf(place) >= weightOf(first) * CLOSE_SHARE ||
      (weightOf(place) >= CITY.weight && isRival(place, first)) ||
      // A region outweighs any one city, as Victoria in Australia does the one in Canada.
      (first.kind === "region" && place.kind === "town" && weightOf(place) >= CITY.weight * 2) ||
      // A lesser name of a great city does not silently beat a town's own.
      (first.isAlias && !place.isAlias && isRival(place, first, true)),
  );
}

/** Whether someone in that country could well have meant the smaller one. */
export function isRival(place: KnownPlace, first: KnownPlace, abroad = false): boolean {
  const isNear = abroad || place.countryCode === first.countryCode;
  return isNear && weightOf(place) >= weightOf(first) * CITY.share;
}

export function weightOf({ kind, population, isCapital, isAlias }: KnownPlace): number {
  if (kind === "county") return 1e6;
  // "Luxembourg" and "Mexico" mean the country, though "Georgia" may mean the state.
  if (kind === "country") return Math.max(population ?? 0, 3e6 * (isAlias ? ALIAS_WEIGHT : 1));
  return (population ?? 0) * (isCapital ? CAPITAL_WEIGHT : 1) * (isAlias ? ALIAS_WEIGHT : 1);
}

export function createLookup(known: KnownPlaces): Lookup {
  const remembered = new LRUCache<string, Matches>({ max: 200 });

  async function named(key: string): Promise<KnownPlace[]> {
    const [towns, regions, counties, countries] = await Promise.all([
      known.towns(key),
      known.regionsNamed(key),
      known.counties(key),
      known.countries(key),
    ]);
    // A region that is named after its town, as Madrid's is, is not what the bare name means.
    const isNamedAfter = (region: KnownPlace, town: KnownPlace) =>
      liesIn(town, region) &&
      (!town.isAlias ||
        (region.countryCode !== "US" && String(town.centre) === String(region.centre)));
    const seats = towns.filter((town) => regions.some((region) => isNamedAfter(region, town)));
    const distinct = regions.filter(
      (region) => !seats.some((seat) => seat.countryCode === region.countryCode),
    );
    const own = towns.filter((town) => !distinct.some((region) => liesIn(town, region)));
    const foreign = ({ countryCode }: KnownPlace) => countryCode !== countries[0]?.countryCode;
    const all = [...countries, ...[...distinct, ...counties, ...own].filter(foreign)];
    return all.sort((a, b) => weightOf(b) - weightOf(a));
  }

  /** Undefined when the qualifier names nothing known. */
  async function narrow(
    places: KnownPlace[],
    qualifier: string,
  ): Promise<KnownPlace[] | undefined> {
    const key = fold(qualifier);
    const code = codeOf(qualifier);
    const regions = (await known.regions()).filter(
      (region) => region.keys.includes(key) || hasCode(region, code),
    );
    const country = countryCode(key.replace(/ country$/, ""));
    const inside = places.filter(
      (place) =>
        [country, code].includes(place.countryCode) ||
        regions.some(
          (region) =>
            liesIn(place, region) ||
            (!place.region && place.countryCode === region.countryCode && place.kind === "town"),
        ),
    );
    // "IN" is Indiana and India, and each has a Salem.
    const leadsCountry = (place: KnownPlace) =>
      inside.find(({ countryCode }) => countryCode === place.countryCode) === place;
    if (inside.length > 0 || country) return leftOpen(inside, leadsCountry);
    const around =
      code.length > 2
        ? [...(await known.counties(key)), ...contenders(await known.towns(key))]
        : [];
    if (regions.length + around.length === 0) return undefined;
    return places.filter(({ centre }) =>
      around.some((other) => distanceMeters(centre, other.centre) < QUALIFIER_METERS),
    );
  }

  async function qualified([name = "", ...qualifiers]: string[]): Promise<Matches> {
    let places = await named(fold(name));
    const text = [name, ...qualifiers].join();
    const chosen = places.find((place) => splitName(choiceOf(place)).join() === text);
    if (chosen) return { places: [chosen], ignored: [], isQualified: true };
    const ignored: string[] = [];
    let isQualified = false;
    for (const qualifier of qualifiers) {
      // What has digits is a postcode.
      const words = qualifier.replace(/\S*\d\S*/g, "").trim();
      if (places.length === 0 || !words) continue;
      const narrowed = await narrow(places, words);
      if (narrowed) places = narrowed;
      else ignored.push(words);
      isQualified ||= narrowed !== undefined;
    }
    // Words that are not known may be there to say that the largest is not the one.
    const isTelling = (words: string) => !fold(words).includes(fold(name));
    if (ignored.some(isTelling)) places = leftOpen(places, () => true);
    // Namesakes in one region cannot be told apart in words, so the largest stands for them.
    const labels = places.map(labelOf);
    const distinct = places.filter((_, at) => labels.indexOf(labels[at] ?? "") === at);
    return { places: distinct, ignored, isQualified };
  }

  /** Also reads a qualifier that has no comma before it: "Springfield IL". */
  async function withAnySplit([name = "", ...qualifiers]: string[]): Promise<Matches> {
    const whole = await qualified([name, ...qualifiers]);
    const words = name.split(/\s+/);
    const most = Math.min(MAX_TRAILING_WORDS, words.length - 1);
    for (let trailing = 1; whole.places.length === 0 && trailing <= most; trailing++) {
      const [head, tail] = [words.slice(0, -trailing).join(" "), words.slice(-trailing).join(" ")];
      if (/\d/.test(tail)) break;
      const split = await qualified([head.replace(/ in$/i, ""), tail, ...qualifiers]);
      if (split.places.length > 0 && !split.ignored.includes(tail)) return split;
    }
    return whole;
  }

  async function lookUp(parts: string[]): Promise<Matches> {
    const key = parts.join(",");
    const matches = remembered.get(key) ?? (await withAnySplit(parts));
    if (matches.places.every(({ outline }) => !outline)) remembered.set(key, matches);
    return matches;
  }

  return {
    lookUp,
    async lookUpEnclosing(parts) {
      for (let from = 0; from < parts.length; from++) {
        const matches = await lookUp(parts.slice(from));
        if (matches.places.length > 0) return matches;
      }
      return { places: [], ignored: parts };
    },
    async lookUpTowns(names, signal) {
      const matches: Matches[] = [];
      for (let from = 0; from < names.length; from += TOWNS_AT_ONCE) {
        signal?.throwIfAborted();
        const some = names.slice(from, from + TOWNS_AT_ONCE);
        const towns = await known.townsByKey(some.flatMap((parts) => parts.flatMap(keysIn)));
        const none = async () => [];
        const lookup = createLookup({
          ...known,
          towns: async (key) => towns.get(key) ?? [],
          regionsNamed: none,
          countries: none,
        });
        for (const parts of some) {
          const { places, ...about } = await lookup.lookUp(parts);
          matches.push({ places: places.filter(({ kind }) => kind === "town"), ...about });
        }
      }
      return matches;
    },
    suggestTowns: async (name) => (await known.townsSpeltLike(fold(name))).map(labelOf),
  };
}

/** Keeps some places in contention whatever their size, if the name is their own. */
function leftOpen(places: KnownPlace[], test: (place: KnownPlace) => boolean): KnownPlace[] {
  return places.map((place) =>
    !place.isAlias && test(place) ? { ...place, mayBeMeant: true } : place,
  );
}

/** Every key that looking up this part of a name may ask for. */
function keysIn(part: string): string[] {
  const words = part.split(/\s+/);
  const cuts = words.flatMap((_, at) => [words.slice(0, at + 1), words.slice(at)]);
  return [...cuts.map((cut) => cut.join(" ")), part.replace(/\S*\d\S*/g, "")].map(fold);
}

function liesIn(place: KnownPlace, region: KnownPlace): boolean {
  return place.countryCode === region.countryCode && place.regionCode === region.regionCode;
}
