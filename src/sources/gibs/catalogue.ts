import MiniSearch, { type SearchResult } from "minisearch";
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
  /** Layers for plain words, best first. */
  search(words: string, limit: number): Entry[];
  /** Ids to offer for one that does not exist. */
  suggest(id: string): string[];
}

const FILLER = new Set(
  "a an and at by data for from in layer map me of on over show the".split(" "),
);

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

  function search(words: string, limit: number): Entry[] {
    index ??= indexOf(entries);
    const hits = index.search(words, {
      prefix: (term) => term.length > 3,
      fuzzy: (term) => (term.length > 5 ? 0.2 : false),
    });
    const rankOf = (id: string) => KNOWN.get(id)?.rank ?? KNOWN.size;
    // A layer that answers more of the words wins; then one that GIBS lists; then a common one.
    const standing = ({ id, queryTerms }: SearchResult) =>
      queryTerms.length * 2 + (byId.get(id)?.listed ? 1 : 0);
    const exact = byId.get(words.trim());
    const ranked = hits
      .sort((a, b) => standing(b) - standing(a) || rankOf(a.id) - rankOf(b.id))
      .flatMap(({ id }) => byId.get(id) ?? []);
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
