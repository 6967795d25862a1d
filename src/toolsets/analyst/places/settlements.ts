import type { Geometry } from "geojson";
import { Problem } from "../../../base/problem.ts";
import { literal } from "../../../duckdb/sql.ts";
import { areaSquareMeters } from "../../../geometry/area.ts";
import { boxOf } from "../../../geometry/boxes.ts";
import { distanceMeters, type LonLat } from "../../../geometry/ellipsoid.ts";
import { centreOf, interiorPointOf } from "../../../geometry/shapes.ts";
import { BUILT_IN } from "../../../sources/gazetteer/catalog.ts";
import { countryName } from "../../../sources/gazetteer/countries.ts";
import { type KnownPlace, labelOf, townRadiusKm } from "../../../sources/gazetteer/known-places.ts";
import { LEVELS, type Level } from "../../../sources/overture/tables.ts";
import type { Bbox } from "../../../wire/values.ts";
import type { Found, SearchContext } from "./found.ts";
import { doubtOf, isPossible, suits } from "./town-boundary.ts";

/** Overture's levels for each of our kinds, the best fit first. */
const LEVELS_OF: Record<KnownPlace["kind"], Level[]> = {
  town: ["locality", "localadmin", "borough", "county", "macrohood", "neighborhood"],
  county: ["county"],
  region: ["region", "macroregion", "macrocounty", "county"],
  country: ["country", "dependency"],
};
/** Where a city is a region of its own, as Berlin is, or its name is only that of its centre. */
const WIDER_LEVELS: Level[] = ["locality", "localadmin", "county", "macrocounty", "region"];
const widerNames = (key: string) => [
  key,
  `greater ${key}`,
  `${key} city`,
  `${key} metropolis`,
  `${key} municipality`,
  `${key} capital`,
];
/** Two divisions of one name that are nearer than this are taken for the same place. */
const SAME_PLACE_METERS = 10_000;

interface Division {
  id: string;
  name: string;
  level: Level;
  country: string | null;
  region: string | null;
  geometry: Geometry;
}

/** A town, county, region or country of the built-in data, with the best boundary to be had. */
export async function fromKnown(finder: SearchContext, place: KnownPlace): Promise<Found> {
  const { kind, name, centre, outline } = place;
  const { source } = BUILT_IN[place.table];
  const found: Found = {
    name,
    label: kind === "country" ? name : labelOf(place),
    category: kind,
    centre,
    population: kind === "town" ? place.population : null,
    sources: [source],
    notes: [],
  };
  try {
    const best = await boundaryOf(finder, place);
    if (best) {
      const doubt = kind === "town" ? doubtOf(best, name, place.population ?? 0) : undefined;
      const isUsual = doubt || best.level === LEVELS_OF[kind][0];
      return {
        ...found,
        overtureId: best.id,
        boundary: best.geometry,
        sources: kind === "town" ? [source, best.source] : [best.source],
        notes: isUsual ? [] : [`The boundary is that of the ${best.level} ${best.name}.`],
        doubts: doubt ? [doubt] : [],
      };
    }
  } catch (error) {
    if (!(error instanceof Problem)) throw error;
    if (error.kind !== "unavailable")
      found.notes.push(`Overture's boundaries could not be read: ${error.message}`);
  }
  if (outline) return { ...found, boundary: outline, doubts: [`${source.name}: ${source.note}`] };
  if (kind === "town") return { ...found, radiusKm: townRadiusKm(place) };
  return {
    ...found,
    doubts: [`No boundary is known for ${name}: this point is its largest town.`],
  };
}

/** By name and level. A town's must also be of a size that suits its population, if any is. */
async function boundaryOf(finder: SearchContext, place: KnownPlace) {
  const { kind, centre, keys, countryCode } = place;
  const ofLevels = async (levels: Level[], which: string) => {
    const where = `level IN (${levels.map(literal).join(", ")}) AND ${which}`;
    const { rows, source } = await divisions(finder, "divisions", [boxOf([centre])], where);
    return rows
      .map((row) => ({ ...row, source, areaKm2: areaSquareMeters(row.geometry) / 1e6 }))
      .sort((a, b) => levels.indexOf(a.level) - levels.indexOf(b.level));
  };
  const usual = await ofLevels(
    LEVELS_OF[kind],
    kind === "country" ? `country = ${literal(countryCode)}` : isNamed(keys),
  );
  const { population } = place;
  if (kind !== "town" || !population) return usual[0];
  const suited = usual.find((division) => suits(division, population));
  if (suited) return suited;
  const [unsuited] = usual.filter((division) => isPossible(division, population));
  const wider = await ofLevels(WIDER_LEVELS, isNamed(keys.flatMap(widerNames))).catch((error) => {
    if (unsuited && error instanceof Problem) return [];
    throw error;
  });
  return wider.find((division) => suits(division, population)) ?? unsuited;
}

/** A neighbourhood or other division that the built-in data lacks, by its exact name in any language. */
export async function findDivision(
  finder: SearchContext,
  key: string,
  boxes: Bbox[],
  near?: LonLat,
): Promise<Found | undefined> {
  const where = isNamed([key]);
  const [areas, points] = await Promise.all([
    divisions(finder, "divisions", boxes, where),
    divisions(finder, "division_points", boxes, where),
  ]);
  const all = [...areas.rows, ...points.rows].flatMap((row) => {
    const centre =
      row.geometry.type === "Point" ? centreOf(row.geometry) : interiorPointOf(row.geometry);
    return centre ? [{ ...row, centre }] : [];
  });
  const rank = ({ level }: Division) =>
    Math.abs(LEVELS.indexOf(level) - LEVELS.indexOf("locality"));
  const remoteness = ({ centre }: { centre: LonLat }) =>
    near ? Math.floor(distanceMeters(centre, near) / SAME_PLACE_METERS) : 0;
  const isPoint = ({ geometry }: Division) => Number(geometry.type === "Point");
  const [best, ...others] = all.sort(
    (a, b) => remoteness(a) - remoteness(b) || isPoint(a) - isPoint(b) || rank(a) - rank(b),
  );
  if (!best) return undefined;

  const rivals = others.filter(
    ({ centre }) => distanceMeters(centre, best.centre) > SAME_PLACE_METERS,
  );
  return {
    name: best.name,
    label: describe(best),
    category: best.level,
    centre: best.centre,
    overtureId: best.id,
    ...(isPoint(best)
      ? { radiusKm: best.level.endsWith("hood") ? 1 : 3 }
      : { boundary: best.geometry }),
    sources: [areas.source],
    notes: [],
    others: rivals.map((rival) => ({ label: describe(rival), centre: rival.centre })),
  };
}

async function divisions(
  { overture, engine, signal, progress, cachedOnly }: SearchContext,
  table: "divisions" | "division_points",
  boxes: Bbox[],
  where: string,
) {
  const { sql, source } = await overture.select(table, boxes, {
    where,
    signal,
    progress,
    cachedOnly,
  });
  const rows = await engine.rows<Division>(
    `SELECT id, name, level, country, region, geometry FROM ${sql} ORDER BY id LIMIT 20`,
    { signal },
  );
  return { rows, source };
}

function isNamed(keys: string[]): string {
  const forms = keys.flatMap((key) => [
    key,
    `the ${key}`,
    `city of ${key}`,
    `town of ${key}`,
    key.replace(/^the /, ""),
  ]);
  const list = `[${[...new Set(forms)].map(literal).join(", ")}]`;
  return `(list_contains(${list}, name_key) OR list_has_any(${list}, other_keys))`;
}

function describe({ name, region, country }: Division): string {
  return [name, region, country && countryName(country)].filter(Boolean).join(", ");
}
