import { BUILT_IN } from "../gazetteer/catalog.ts";
import { countryName } from "../gazetteer/countries.ts";
import type { Gazetteer } from "../gazetteer/index.ts";
import { type KnownPlace, labelOf } from "../gazetteer/known-places.ts";
import {
  contenders,
  isRival,
  type Matches,
  splitName,
  WELL_KNOWN,
  weightOf,
} from "../gazetteer/lookup.ts";
import type { Located } from "./index.ts";

/** It takes this many towns to show where a table is. */
const MIN_WITNESSES = 3;

/** Each text's town, by its centre. Texts that name none are left out. `near` is a condition. */
export async function locateTowns(
  gazetteer: Gazetteer,
  texts: string[],
  { near = [], signal }: { near?: string[]; signal?: AbortSignal },
): Promise<Map<string, Located>> {
  // What has digits is a postcode.
  const partsOf = (text: string) => splitName(text.replace(/\S*\d\S*/g, ""));
  const all = await gazetteer.lookUpTowns(
    texts.map((text) => [...partsOf(text), ...near]),
    signal,
  );
  const named = all.filter(({ places }) => places.length > 0);
  const home = {
    region: homeOf(named, ({ countryCode, regionCode }) => `${countryCode}.${regionCode}`),
    country: homeOf(named, ({ countryCode }) => countryCode),
  };
  return new Map(
    texts.flatMap((text, at) => {
      const matches = all[at];
      return matches?.places.length && partsOf(text).length > 0
        ? [[text, choose(matches, home)] as const]
        : [];
    }),
  );
}

type Test = (place: KnownPlace) => boolean;

/** A test for the region or country of most of a table's towns, if there is one. */
function homeOf(named: Matches[], areaOf: (place: KnownPlace) => string): Test | undefined {
  const votes = new Map<string, number>();
  for (const { places } of named) {
    for (const area of new Set(contenders(places).map(areaOf)))
      votes.set(area, (votes.get(area) ?? 0) + 1);
  }
  const [[area, most] = ["", 0], [, next] = ["", 0]] = [...votes].sort((a, b) => b[1] - a[1]);
  const isClear = most >= MIN_WITNESSES && most > named.length / 2 && most > next;
  return isClear ? (place) => areaOf(place) === area : undefined;
}

/** Nobody checks each row of a table, so a namesake counts here that would only be mentioned for one place. */
function choose(
  { places, ignored, isQualified }: Matches,
  home: { region?: Test; country?: Test },
): Located {
  const likely = contenders(places);
  // Among towns of Texas, Paris may be the one there.
  const rivals = places.filter(
    (place) =>
      likely.includes(place) || (places[0] && isRival(place, places[0])) || home.region?.(place),
  );
  const local = [home.region, home.country]
    .map((test) => (test ? rivals.filter(test) : []))
    .find((some) => some.length > 0);
  const isSettled =
    local?.length === 1 &&
    local[0] &&
    (likely.includes(local[0]) || isRival(local[0], places[0] ?? local[0]));
  const [town] = rivals.length === 1 ? rivals : isSettled ? local : [];
  if (!town) {
    const labels = [...new Set([...(local ?? []), ...rivals])].slice(0, 4).map(labelOf);
    return { quality: "ambiguous", note: `Could be ${labels.join(" or ")}` };
  }
  // A village too small to be listed, or a word such as "None", often has a namesake far away.
  const strays = (test?: Test) =>
    test && !test(town) && !isQualified && weightOf(town) < WELL_KNOWN;
  if (strays(home.country)) {
    const note = `Could be ${labelOf(town)}, but most of the table is in another country`;
    return { quality: "ambiguous", note };
  }
  const notes = [
    strays(home.region) && "Most of the table is in another region",
    rivals.length > 1 &&
      `Of its namesakes, it is the one in ${(home.region?.(town) && town.region) || countryName(town.countryCode)}, like most of the table`,
    ...ignored.map((words) => `"${words}" is not a name that is known here, and was not checked`),
  ].filter(Boolean);
  return {
    quality: "town",
    point: {
      number: null,
      street: "",
      postcode: null,
      locality: labelOf(town),
      centre: town.centre,
    },
    note: notes.join(". ") || undefined,
    source: BUILT_IN.towns.source,
  };
}
