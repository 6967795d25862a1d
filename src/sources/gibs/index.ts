import { join } from "node:path";
import { LRUCache } from "lru-cache";
import pTimeout from "p-timeout";
import type { Log } from "../../base/log.ts";
import { Problem } from "../../base/problem.ts";
import { cut } from "../../base/text.ts";
import { eitherSignal } from "../../base/waiting.ts";
import type { Config } from "../../config/index.ts";
import type { GibsLayer, GibsSeries, SeriesQuery } from "../../wire/gibs.ts";
import { type Catalogue, createCatalogue, type Entry } from "./catalogue.ts";
import { describeEntry, outline } from "./describe.ts";
import { LISTINGS_LIFE_MS, loadListings } from "./listings.ts";
import { readSeries } from "./series.ts";

/** NASA's Global Imagery Browse Services. */
export interface Gibs {
  /** Never fails: without GIBS it holds the built-in layers. */
  catalogue(signal?: AbortSignal): Promise<Catalogue>;
  /** Throws `unknown_layer`, with near matches. */
  describe(id: string, signal?: AbortSignal): Promise<GibsLayer>;
  series(query: SeriesQuery, signal?: AbortSignal): Promise<GibsSeries>;
  close(): Promise<void>;
}

/** How soon GIBS is asked again after it could not be reached. */
const RETRY_MS = 60_000;
const LAYER_LIFE_MS = 10 * 60_000;
/** Nobody waits for a reading that has taken longer than this. It goes on, for later callers. */
const PATIENCE_MS = 20_000;

export function createGibs({ config, log }: { config: Config; log: Log }): Gibs {
  const url = config.GIBS_URL;
  const closing = new AbortController();
  const builtIn = createCatalogue([]);
  let readingSince = 0;

  const catalogues = new LRUCache<string, Catalogue>({
    max: 1,
    ttl: RETRY_MS,
    // Once there is a catalogue, nobody waits for a newer one.
    allowStale: true,
    async fetchMethod(address, _stale, { options }) {
      readingSince = Date.now();
      try {
        const file = join(config.cacheDir, "gibs", "layers.json");
        const { listings, readAt } = await loadListings(address, file, closing.signal);
        options.ttl = Math.max(readAt + LISTINGS_LIFE_MS - Date.now(), RETRY_MS);
        return createCatalogue(listings);
      } catch (error) {
        if (!closing.signal.aborted) log.warn({ error }, "NASA GIBS's catalogue is out of reach");
        return builtIn;
      }
    },
  });

  async function catalogue(signal?: AbortSignal): Promise<Catalogue> {
    if (!url) return builtIn;
    const reading = catalogues.fetch(url);
    const milliseconds = Math.max(readingSince + PATIENCE_MS - Date.now(), 1);
    const found = await pTimeout(reading, { milliseconds, signal, fallback: () => undefined });
    return found ?? builtIn;
  }

  const layers = new LRUCache<string, GibsLayer, Entry>({
    max: 200,
    ttl: LAYER_LIFE_MS,
    fetchMethod: (_id, _stale, { context }) => describeEntry(context, url, closing.signal),
  });

  async function describe(id: string, signal?: AbortSignal): Promise<GibsLayer> {
    const known = await catalogue(signal);
    const entry = known.get(id);
    if (!entry) throw unknownLayer(id, known);
    if (!entry.listed) return outline(entry, url);
    // The signal ends this caller's wait, and not the reading that others may share.
    const reading = layers.forceFetch(id, { context: entry });
    return pTimeout(reading, { milliseconds: PATIENCE_MS, signal }).catch((error) => {
      signal?.throwIfAborted();
      log.warn({ error, layer: id }, "A NASA layer's colormap or dates could not be read");
      return { ...outline(entry, url), incomplete: "NASA GIBS did not send its legend or dates." };
    });
  }

  const readings = new LRUCache<string, GibsSeries>({ max: 200, ttl: LAYER_LIFE_MS });

  async function series(query: SeriesQuery, signal?: AbortSignal): Promise<GibsSeries> {
    const key = JSON.stringify([query.layer, query.area, query.start, query.end]);
    const stop = eitherSignal(closing.signal, signal);
    const kept = readings.get(key);
    if (kept) return kept;
    const read = await readSeries(await describe(query.layer, signal), query, stop);
    readings.set(key, read);
    return read;
  }

  return { catalogue, describe, series, close: async () => closing.abort() };
}

function unknownLayer(id: string, catalogue: Catalogue): Problem {
  const offers = catalogue.suggest(id);
  const advice = offers.length > 0 ? ` Try: ${offers.join(", ")}.` : "";
  return new Problem("unknown_layer", `NASA GIBS has no layer "${cut(id, 100)}".${advice}`, {
    status: 404,
  });
}
