import { setImmediate } from "node:timers/promises";
import pLimit from "p-limit";
import { Problem } from "../../base/problem.ts";
import type { Config } from "../../config/index.ts";
import type { Engine } from "../../duckdb/engine.ts";
import { boxesAround } from "../../geometry/boxes.ts";
import type { Bbox, Source } from "../../wire/values.ts";
import { fold } from "../gazetteer/fold.ts";
import type { Gazetteer } from "../gazetteer/index.ts";
import { labelOf, townRadiusKm } from "../gazetteer/known-places.ts";
import { contenders } from "../gazetteer/lookup.ts";
import { groupBy } from "../group-by.ts";
import type { Overture } from "../overture/index.ts";
import { isOutOfReach } from "../overture/releases.ts";
import { addressPoints } from "./address-points.ts";
import { type AddressPoint, grade, type Match, QUALITIES } from "./grade.ts";
import { askPhoton, type Hit, PHOTON_SOURCE } from "./photon.ts";
import { parseAddress, type StreetAddress } from "./street-address.ts";

export interface GeocoderServices {
  config: Config;
  engine: Engine;
  overture: Overture;
  gazetteer: Gazetteer;
}

export interface LocateOptions {
  /** The town of addresses that name none, and the qualifiers of those that do. */
  near?: string[];
  /** Where to look for addresses that have no town at all. */
  around?: Bbox[];
  signal?: AbortSignal;
  progress?(done: number, total: number): void;
}

export type Located = Match & { source?: Source };

interface Entry {
  address: StreetAddress;
  townKeys: string[];
  result: Located;
}

const GEOCODER_REQUESTS_AT_ONCE = 2;

/** One result for each text: from Overture's addresses, or from the geocoder where that does better. */
export async function locateAddresses(
  services: GeocoderServices,
  texts: (string | null)[],
  options: LocateOptions = {},
): Promise<Located[]> {
  const byText = new Map<string | null, Entry>();
  for (const text of new Set(texts)) {
    const address = text ? parseAddress(text) : undefined;
    if (!address) continue;
    if (address.town.length === 0) address.town = options.near ?? [];
    byText.set(text, {
      address,
      townKeys: address.town.slice(0, 1).map(fold),
      result: { quality: "none" },
    });
  }
  const entries = [...byText.values()];

  const { GEOCODER_URL } = services.config;
  let done = 0;
  for (const inTown of groupBy(entries, ({ address }) => fold(address.town.join())).values()) {
    await fromOverture(services, inTown, options).catch((error) => {
      const isUncovered = error instanceof Problem && error.kind === "not_covered";
      if (!isUncovered && !(GEOCODER_URL && isOutOfReach(error))) throw error;
      for (const { result } of inTown) result.note = "Outside the data on this server";
    });
    const doubtful = inTown.filter(({ result }) => result.quality !== "exact");
    if (GEOCODER_URL) {
      await pLimit(GEOCODER_REQUESTS_AT_ONCE).map(doubtful, (entry) =>
        fromGeocoder(GEOCODER_URL, entry, options.signal),
      );
    }
    done += inTown.length;
    options.progress?.(done, entries.length);
  }

  return texts.map(
    (text) =>
      byText.get(text)?.result ?? {
        quality: "none",
        note: text?.trim()
          ? "It is neither a known town, nor a house number and street"
          : "No address is given",
      },
  );
}

/** The entries all name the same town. */
async function fromOverture(services: GeocoderServices, entries: Entry[], options: LocateOptions) {
  const fail = (result: Located) => {
    for (const entry of entries) entry.result = { ...result };
  };
  const named = entries[0]?.address.town ?? [];
  const towns = await townsNamed(services.gazetteer, named, options.near);
  const [town] = towns;
  if (towns.length > 1)
    return fail({
      quality: "ambiguous",
      note: `The town could be ${towns.slice(0, 3).map(labelOf).join(" or ")}`,
    });
  const boxes = town
    ? boxesAround(town.centre, (townRadiusKm(town) * 2 + 5) * 1000)
    : options.around;
  if (!boxes && !services.overture.isLocal)
    return fail({
      quality: "none",
      note: named.length > 0 ? "The town is not known" : "No town is given",
    });

  const streets = entries.map(({ address }) => address.street);
  const { pointsOn, source } = await addressPoints(services, boxes, streets, options.signal);
  for (const entry of entries) {
    await setImmediate(undefined, { signal: options.signal });
    entry.townKeys.push(...(town?.keys ?? []));
    entry.result = {
      ...grade(entry.address, entry.townKeys, pointsOn(entry.address.street)),
      source,
    };
  }
}

async function townsNamed(gazetteer: Gazetteer, named: string[], near: string[] = []) {
  if (named.length === 0) return [];
  const towns = async (parts: string[]) =>
    contenders(
      (await gazetteer.lookUpEnclosing(parts)).places.filter(({ kind }) => kind === "town"),
    );
  const qualified = near.length > 0 ? (await gazetteer.lookUp([...named, ...near])).places : [];
  return qualified.length > 0 ? towns([...named, ...near]) : towns(named);
}

async function fromGeocoder(url: string, entry: Entry, signal?: AbortSignal): Promise<void> {
  const { number, street, town, postcode } = entry.address;
  const text = [`${number} ${street}`, ...town, postcode].filter(Boolean).join(", ");
  // The geocoder offers the same street in any town of the world.
  const isThere = (hit: Hit) =>
    town.length === 0 ||
    entry.townKeys.includes(fold(hit.city ?? "")) ||
    (postcode && hit.postcode === postcode);
  for await (const hits of askPhoton(url, text, signal)) {
    const match = grade(entry.address, entry.townKeys, hits.filter(isThere).flatMap(pointOf));
    const gain = QUALITIES.indexOf(entry.result.quality) - QUALITIES.indexOf(match.quality);
    const wasSearched = entry.result.source !== undefined;
    if (gain > 0 || (gain === 0 && !wasSearched))
      entry.result = { ...match, source: PHOTON_SOURCE };
    if (match.quality === "exact") return;
  }
}

function pointOf(hit: Hit): AddressPoint[] {
  const street = hit.osm_key === "highway" ? hit.name : hit.street;
  if (!street) return [];
  const { housenumber = null, postcode = null, city = null, centre } = hit;
  return [{ number: housenumber, street, postcode, locality: city, centre }];
}
