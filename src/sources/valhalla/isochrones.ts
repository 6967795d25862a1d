import { z } from "zod";
import { distanceMeters, type LonLat } from "../../geometry/ellipsoid.ts";
import type { Rings } from "../../geometry/shapes.ts";
import type { AreaJob } from "../../routing/jobs.ts";
import type { Client } from "./client.ts";

/** A server's default limit. */
const CONTOURS_AT_ONCE = 4;

const position = z.tuple([z.number(), z.number()]);
const rings = z.array(z.array(position));
const replySchema = z.object({
  features: z.array(
    z.object({
      properties: z.object({ contour: z.number().optional(), type: z.string().optional() }),
      geometry: z.discriminatedUnion("type", [
        z.object({ type: z.literal("Polygon"), coordinates: rings }),
        z.object({ type: z.literal("MultiPolygon"), coordinates: z.array(rings) }),
        z.object({ type: z.literal("Point"), coordinates: position }),
        z.object({ type: z.literal("MultiPoint"), coordinates: z.array(position) }),
      ]),
    }),
  ),
});

export interface Isochrones {
  /** For each of the job's times. */
  bands: Rings[][];
  gap: number;
}

/** Undefined for a point that is on no street. */
export async function isochronesOf(
  client: Client,
  point: LonLat,
  { minutes, direction }: AreaJob,
): Promise<Isochrones | undefined> {
  const found: Isochrones = { bands: [], gap: 0 };
  for (let at = 0; at < minutes.length; at += CONTOURS_AT_ONCE) {
    const times = minutes.slice(at, at + CONTOURS_AT_ONCE);
    const asked = {
      locations: [client.location(point)],
      contours: times.map((time) => ({ time })),
      polygons: true,
      reverse: direction === "to",
      show_locations: true,
    };
    const features = (await client.ask("isochrone", asked, replySchema))?.features;
    const marked = (type: string) => features?.find(({ properties }) => properties.type === type);
    const snapped = marked("snapped")?.geometry;
    const street = snapped?.type === "MultiPoint" ? snapped.coordinates[0] : undefined;
    // Round a point with no street near, it draws a small diamond and reports no error.
    if (!features || (marked("input") && !street)) return undefined;
    found.gap = distanceMeters(point, street ?? point);
    for (const time of times) {
      // A contour comes back to two decimals.
      const band = features.filter(
        ({ properties }) => Math.abs((properties.contour ?? -1) - time) < 0.01,
      );
      found.bands.push(
        band.flatMap(({ geometry: { type, coordinates } }) =>
          type === "Polygon" ? [coordinates] : type === "MultiPolygon" ? coordinates : [],
        ),
      );
    }
  }
  return found;
}
