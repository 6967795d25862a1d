import { boxesAround, boxOf, indexBoxes } from "../../geometry/boxes.ts";
import { countryName } from "./countries.ts";
import { fold } from "./fold.ts";
import {
  type GeoNamesTown,
  geoNamesTowns,
  type NaturalEarthTown,
  naturalEarthTowns,
  usOutlines,
} from "./packages.ts";
import { postalCodeOf } from "./us-states.ts";

const NATIONS = { ENG: "England", SCT: "Scotland", WLS: "Wales", NIR: "Northern Ireland" };
const KINDS: Record<string, string> = { PPLC: "capital", PPLX: "district" };
const NAMESAKE_METERS = 30_000;
const RENAMED_METERS = 6000;
/** How many of a region's towns must agree on its name. Regions have been merged since. */
const MIN_AGREEMENT = 0.75;

interface Keyed {
  town: GeoNamesTown;
  keys: Set<string>;
}

/** GeoNames' towns, with the regions' names and further spellings that Natural Earth can add. */
export function townRows(): object[] {
  const towns = geoNamesTowns().map((town) => ({ town, keys: keysOf(town) }));
  const votes = new Map<string, string[]>();
  for (const [{ town, keys }, twin] of pairUp(towns)) {
    for (const key of spellingsOf(twin)) keys.add(key);
    votes.set(regionOf(town), [...(votes.get(regionOf(town)) ?? []), twin.province]);
  }

  const regions = new Map([
    ...[...votes].map(([region, names]) => [region, agreedName(names)] as const),
    ...usOutlines("states").map(({ id, name }) => [`US.${postalCodeOf(id)}`, name] as const),
    ...Object.entries(NATIONS).map(([code, name]) => [`GB.${code}`, name] as const),
  ]);
  return towns.map(({ town, keys }) => ({
    id: String(town.cityId),
    name: town.name,
    name_keys: [...keys],
    kind: KINDS[town.featureCode] ?? "town",
    region: regions.get(regionOf(town)),
    region_code: town.adminCode,
    country: countryName(town.country),
    iso_a2: town.country,
    population: town.population || undefined,
    longitude: town.loc.coordinates[0],
    latitude: town.loc.coordinates[1],
  }));
}

/** Finds the same town in both lists: by name, and then by place and size, as Cologne is Köln. */
function pairUp(towns: Keyed[]): Map<Keyed, NaturalEarthTown> {
  const townsIn = indexBoxes(towns, ({ town }) => boxOf([town.loc.coordinates]));
  const largestNear = (twin: NaturalEarthTown, meters: number) =>
    boxesAround([twin.lng, twin.lat], meters)
      .flatMap(townsIn)
      .filter(({ town }) => town.country === twin.iso2)
      .sort((a, b) => b.town.population - a.town.population);

  const pairs = new Map<Keyed, NaturalEarthTown>();
  const unpaired: NaturalEarthTown[] = [];
  for (const twin of naturalEarthTowns()) {
    const spellings = spellingsOf(twin);
    const namesake = largestNear(twin, NAMESAKE_METERS).find(({ keys }) =>
      spellings.some((key) => keys.has(key)),
    );
    if (namesake) pairs.set(namesake, twin);
    else unpaired.push(twin);
  }
  for (const twin of unpaired) {
    const [largest] = largestNear(twin, RENAMED_METERS);
    if (largest && !pairs.has(largest) && areOfASize(largest.town, twin)) pairs.set(largest, twin);
  }
  return pairs;
}

/** "Washington, D.C." is also Washington. */
function keysOf({ name }: GeoNamesTown): Set<string> {
  return new Set([name, name.split(",")[0] ?? name].map(fold));
}

function spellingsOf({ city, city_ascii }: NaturalEarthTown): string[] {
  return [city, city_ascii].map(fold);
}

function regionOf({ country, adminCode }: GeoNamesTown): string {
  return `${country}.${adminCode}`;
}

function areOfASize({ population }: GeoNamesTown, { pop }: NaturalEarthTown): boolean {
  return pop > 50_000 && population > pop / 3 && population < pop * 3;
}

function agreedName(names: string[]): string | undefined {
  const share = (name: string) => names.filter((other) => other === name).length / names.length;
  return [...new Set(names)].find((name) => name && share(name) >= MIN_AGREEMENT);
}
