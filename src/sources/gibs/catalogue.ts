import MiniSearch from "minisearch";
import { nearest } from "../../base/text.ts";
import { KNOWN_LAYERS } from "../../geoui/worldview/layers.ts";
import { currentId } from "../../geoui/worldview/retired.ts";
import type { GibsLayerSummary } from "../../wire/gibs.ts";
import type { Listing } from "./documents.ts";

export interface Entry extends Listing {
  /** False for a built-in layer that GIBS did not list, or could not be asked about. */
  listed: boolean;
}

export interface Catalogue {
  /** Whether GIBS was read. If not, only the built-in layers are known, and not their dates. */
  complete: boolean;
  entries: Entry[];
  get(id: string): Entry | undefined;
  /** Layers for plain words, best first. Of equals, those without the date, or else ended, go last. */
  search(words: string, limit: number, date?: string): Entry[];
  /** Ids to offer for one that does not exist. */
  suggest(id: string): string[];
}

const FILLER = new Set(
  "a an and at by data for from in layer map me of on over show the".split(" "),
);

/** What is known of a satellite's years without GIBS. OMPS ids that name none are Suomi NPP's. */
const MISSIONS = [
  { ids: /NOAA21/, start: "2023-01-01" },
  { ids: /NOAA20/, start: "2018-01-01" },
  { ids: /SNPP|Suomi|^OMPS_/, start: "2012-01-01", end: "2026-11-02" },
];
/** How far behind the newest layer one may be, and only be late. */
const LATE_DAYS = { daily: 30, monthly: 180, yearly: 1100 };

const KNOWN = new Map(KNOWN_LAYERS.map((layer, rank) => [layer.id, { ...layer, rank }]));

/** The layers that GIBS lists, together with the built-in ones. */
export function createCatalogue(listings: Listing[]): Catalogue {
  const byId = new Map<string, Entry>();
  for (const { id, title, dated } of KNOWN_LAYERS) {
    byId.set(id, { id, title, periods: dated ? [] : undefined, listed: false });
  }
  for (const listing of listings) byId.set(listing.id, { ...listing, listed: true });
  const entries = [...byId.values()];
  const complete = listings.length > 0;
  let index: MiniSearch | undefined;

  const ends = entries.map((entry) => Date.parse(summaryOf(entry).time?.end ?? "") || 0);
  // Forecasts run past today.
  const today = Math.min(Math.max(...ends), Date.now());

  function lacks(entry: Entry, date?: string): boolean {
    const { time } = summaryOf(entry);
    const mission = MISSIONS.find(({ ids }) => ids.test(entry.id));
    if (date) {
      const [day, { start = "", end = "9999" } = {}] = [date.slice(0, 10), time ?? mission];
      return day < start.slice(0, 10) || day > end;
    }
    if (mission?.end) return true;
    if (!time) return false;
    const pace = /^P\d+Y/.test(time.period)
      ? "yearly"
      : /^P\d+M|^P\d\dD/.test(time.period)
        ? "monthly"
        : "daily";
    return today - Date.parse(time.end) > LATE_DAYS[pace] * 86_400_000;
  }

  function search(words: string, limit: number, date?: string): Entry[] {
    index ??= indexOf(entries);
    const hits = index.search(words, {
      prefix: (term) => term.length > 3,
      fuzzy: (term) => (term.length > 5 ? 0.2 : false),
    });
    // A layer that answers more of the words wins; then one with images; then one that GIBS lists.
    const ranked = hits
      .flatMap(({ id, queryTerms }) => {
        const entry = byId.get(id);
        if (!entry) return [];
        const standing =
          queryTerms.length * 4 + (lacks(entry, date) ? 0 : 2) + Number(entry.listed);
        return [{ entry, standing, rank: KNOWN.get(id)?.rank ?? KNOWN.size }];
      })
      .sort((a, b) => b.standing - a.standing || a.rank - b.rank)
      .map(({ entry }) => entry);
    const exact = byId.get(words.trim());
    return [...new Set(exact ? [exact, ...ranked] : ranked)].slice(0, limit);
  }

  return {
    complete,
    entries,
    get: (id) => byId.get(id),
    search,
    suggest(id) {
      const successor = byId.has(currentId(id)) ? [currentId(id)] : [];
      const text = id.slice(0, 200);
      const meant = search(text, 3).map((entry) => entry.id);
      return [...new Set([...successor, ...nearest(text, byId.keys(), 2), ...meant])].slice(0, 4);
    },
  };
}

function indexOf(entries: Entry[]): MiniSearch {
  const index = new MiniSearch({
    fields: ["name", "words"],
    processTerm(term) {
      const word = term.toLowerCase();
      return FILLER.has(word) ? null : word.replace(/(?<=\w{3})s$/, "");
    },
  });
  index.addAll(
    entries.map(({ id, title }) => {
      const known = KNOWN.get(id);
      return { id, name: `${id} ${title}`, words: known && `${known.title} ${known.words}` };
    }),
  );
  return index;
}

export function summaryOf({ id, title, periods = [] }: Listing): GibsLayerSummary {
  const parts = periods.map((period) => period.split("/"));
  const [start] = parts.map(([first]) => first).sort();
  const end = parts
    .map(([first, last = first]) => last)
    .sort()
    .at(-1);
  const period = parts.at(-1)?.[2] ?? "P1D";
  return { id, title, ...(start && end && { time: { start, end, period } }) };
}
