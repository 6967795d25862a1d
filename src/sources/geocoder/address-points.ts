import { setImmediate } from "node:timers/promises";
import { Problem } from "../../base/problem.ts";
import type { Engine } from "../../duckdb/engine.ts";
import type { Bbox, Source } from "../../wire/values.ts";
import { groupBy } from "../group-by.ts";
import type { Overture } from "../overture/index.ts";
import { isOutOfReach } from "../overture/releases.ts";
import type { AddressPoint } from "./grade.ts";
import { areAlike, streetKey } from "./street-address.ts";

interface Services {
  engine: Engine;
  overture: Overture;
}

/** Overture's address points in the boxes, on those streets or on streets written like them. */
export async function addressPoints(
  services: Services,
  boxes: Bbox[] | undefined,
  streets: string[],
  signal?: AbortSignal,
): Promise<{ pointsOn(street: string): AddressPoint[]; source: Source }> {
  const { engine } = services;
  const { sql, source } = await addressTable(services, boxes, signal);
  const known = await engine.rows<{ street: string }>(
    `SELECT DISTINCT street FROM ${sql} WHERE street <> ''`,
    { signal },
  );
  const spellings = groupBy(
    known.map(({ street }) => street),
    streetKey,
  );
  const spellingsOf = (key: string) =>
    spellings.get(key) ??
    [...spellings].flatMap(([other, names]) => (areAlike(key, other) ? names : []));
  const wanted = new Map<string, string[]>();
  for (const key of new Set(streets.map(streetKey))) {
    wanted.set(key, spellingsOf(key));
    // Comparing a misspelt street with every street of a city takes a while.
    await setImmediate(undefined, { signal });
  }

  const names = [...wanted.values()].flat();
  const points = await engine.rows<AddressPoint>(
    `SELECT number, street, postcode, locality, [median(longitude), median(latitude)] AS centre
     FROM ${sql} WHERE street IN (SELECT unnest($names)) AND longitude IS NOT NULL
     GROUP BY number, street, postcode, locality, round(longitude, 2), round(latitude, 2)
     ORDER BY count(*) DESC, 1, 2, 3, 4, 5`,
    { parameters: { names: ["", ...names] }, signal },
  );
  const byStreet = groupBy(points, ({ street }) => street);
  return {
    source,
    pointsOn: (street) =>
      (wanted.get(streetKey(street)) ?? []).flatMap((name) => byStreet.get(name) ?? []),
  };
}

/** Where Overture's addresses cannot be had, those of the local places are the next best. */
async function addressTable(
  { overture }: Services,
  boxes: Bbox[] | undefined,
  signal?: AbortSignal,
) {
  try {
    return await overture.select("addresses", boxes, { signal });
  } catch (error) {
    const needsArea = error instanceof Problem && error.kind === "area_required";
    if (!overture.isLocal || !(needsArea || isOutOfReach(error))) throw error;
  }
  const { sql, source } = await overture.select("places", boxes, { signal });
  const part = (group: number) =>
    String.raw`regexp_extract(address, '(?i)^(\d+[a-z]?) ([^,#]+?)( (ste|suite|unit|apt|fl|floor)\b.*| ?[,#].*)?$', ${group})`;
  return {
    sql: `(SELECT ${part(1)} AS number, ${part(2)} AS street, postcode, locality, longitude, latitude FROM ${sql})`,
    source,
  };
}
