import type { Geometry } from "geojson";
import { Problem } from "../../../base/problem.ts";
import { literal } from "../../../duckdb/sql.ts";
import { boxOf } from "../../../geometry/boxes.ts";
import { centreOf, interiorPointOf } from "../../../geometry/shapes.ts";
import { distanceMeters, type LonLat } from "../../../geometry/sphere.ts";
import { BUILT_IN } from "../../../sources/gazetteer/catalog.ts";
import { countryName } from "../../../sources/gazetteer/countries.ts";
import { type KnownPlace, labelOf, townRadiusKm } from "../../../sources/gazetteer/known-places.ts";
import { LEVELS, type Level } from "../../../sources/overture/tables.ts";
import type { Bbox } from "../../../wire/values.ts";
import { coordinatesOf, type Found, type SearchContext } from "./found.ts";

/** Overture's levels for each of our kinds, the best fit first. */
const LEVELS_OF: Record<KnownPlace["kind"], Level[]> = {
  town: ["locality", "localadmin", "borough", "county", "macrohood", "neighborhood"],
  county: ["county"],
  region: ["region", "macroregion", "macrocounty", "county"],
  country: ["country", "dependency"],
};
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
  const { kind, name, centre, outline, keys, countryCode } = place;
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
  const levels = LEVELS_OF[kind];
  const which = kind === "country" ? `country = ${literal(countryCode)}` : isNamed(keys);
  const where = `level IN (${levels.map(literal).join(", ")}) AND ${which}`;
  try {
    const { rows, source: overture } = await divisions(
      finder,
      "divisions",
      [boxOf([centre])],
      where,
    );
    const [best] = rows.sort((a, b) => levels.indexOf(a.level) - levels.indexOf(b.level));
    if (best) {
      const sources = kind === "town" ? [source, overture] : [overture];
      const notes =
        best.level === levels[0] ? [] : [`The boundary is that of the ${best.level} ${best.name}.`];
      return { ...found, overtureId: best.id, boundary: best.geometry, sources, notes };
    }
  } catch (error) {
    if (!(error instanceof Problem)) throw error;
    if (error.kind !== "unavailable")
      found.notes.push(`Overture's boundaries could not be read: ${error.message}`);
  }
  if (outline) return { ...found, boundary: outline, notes: [...found.notes, source.note ?? ""] };
  if (kind === "town") return { ...found, radiusKm: townRadiusKm(place) };
  return {
    ...found,
    notes: [...found.notes, "No boundary is known: this point is its largest town."],
  };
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
  const elsewhere = rivals
    .slice(0, 3)
    .map((rival) => `${describe(rival)} at ${coordinatesOf(rival.centre)}`);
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
    notes: elsewhere.length > 0 ? [`Also of that name: ${elsewhere.join("; ")}.`] : [],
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
