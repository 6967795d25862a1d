import type { Geometry } from "geojson";
import type { LonLat } from "../../geometry/ellipsoid.ts";
import { distanceToLines } from "../../geometry/line-distance.ts";
import { indexPolygons } from "../../geometry/polygon-index.ts";
import { centreOf, fromPolygons, polygonsOf, type Rings } from "../../geometry/shapes.ts";
import type { Lookup } from "../gazetteer/lookup.ts";

/** Built-in outlines are coarse, and a flood may be centred across a border. */
const NEAR_COUNTRY_METERS = 150_000;
const TITLE = / in (.+?)[\s\d]*$/;

export interface Settled {
  shape: Geometry;
  /** The other order, if nothing told the two apart and the usual one was taken. */
  other?: Geometry;
}

/**
 * The outlines that EONET relays from GDACS are mostly latitude first, but not all. A number past ±90
 * settles it, and failing that the country in the title, which is all that the event says of its place.
 */
export function createAxisSettler(gazetteer: Lookup) {
  const nearness = new Map<string, Promise<(point: LonLat) => boolean>>();

  async function nearnessTo(names: string): Promise<(point: LonLat) => boolean> {
    // "Korea, Republic of" is one country, and "Guinea, Mali" two.
    const found = await Promise.all(
      [...new Set([names, ...names.split(",")])].map((name) => gazetteer.lookUp([name.trim()])),
    );
    const outlines = found
      .flatMap(({ places }) => places)
      .flatMap(({ kind, outline }) => (kind === "country" && outline) || []);
    const land = indexPolygons(outlines);
    const coordinates = outlines
      .flatMap(polygonsOf)
      .flatMap((rings) => rings.map((ring) => ring.map((corner) => [...corner])));
    const toBorder = distanceToLines({ type: "MultiLineString", coordinates });
    return (point) =>
      land.containing(...point).length > 0 || (toBorder?.(point) ?? Infinity) < NEAR_COUNTRY_METERS;
  }

  return async function settle(given: Geometry, title: string): Promise<Settled> {
    const polygons = polygonsOf(given);
    const swapped = fromPolygons(
      polygons.map((rings): Rings => rings.map((ring) => ring.map(([y, x]) => [x, y]))),
    );
    const corners = polygons.flat(2);
    if (corners.some(([first]) => Math.abs(first) > 90)) return { shape: given };
    if (corners.some(([, second]) => Math.abs(second) > 90)) return { shape: swapped };

    const names = TITLE.exec(title)?.[1] ?? "";
    if (names && !nearness.has(names)) nearness.set(names, nearnessTo(names));
    const isNear = await nearness.get(names);
    const [fitsAsGiven, fitsSwapped] = [given, swapped].map((shape) => {
      const centre = centreOf(shape);
      return Boolean(centre && isNear?.(centre));
    });
    if (fitsAsGiven === fitsSwapped) return { shape: swapped, other: given };
    return { shape: fitsAsGiven ? given : swapped };
  };
}

export type SettleAxes = ReturnType<typeof createAxisSettler>;
