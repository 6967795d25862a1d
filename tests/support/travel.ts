import geographiclib from "geographiclib-geodesic";
import { expect } from "vitest";

/** Stores points as a layer whose column `n` counts from 0, and gives its handle. */
export async function pointsLayer(thread, points) {
  const rows = points.map((point, n) => {
    const shape = point ? `'POINT (${point.join(" ")})'` : "NULL";
    return `(${n}, ${shape}::GEOMETRY)`;
  });
  const sql = `FROM (VALUES ${rows.join(", ")}) AS points(n, geometry)`;
  return `@state:${(await thread.call("query", { sql })).stored.rows}`;
}

/** `{rows, routes, text}` of one call of travel_times. */
export async function tripsBetween(thread, origins, ends, parameters = {}) {
  const [from, to] = [await pointsLayer(thread, origins), await pointsLayer(thread, ends)];
  const { stored, text } = await thread.call("travel_times", { from, to, ...parameters });
  const { features } = await thread.value(stored.trips);
  return {
    rows: features.map(({ properties }) => properties),
    routes: features.map(({ geometry }) => geometry?.coordinates),
    text,
  };
}

/** `{rows, shapes, km2, text}` of one call of get_travel_area. */
export async function areasRound(thread, points, parameters) {
  const place = await pointsLayer(thread, points);
  const { stored, text } = await thread.call("get_travel_area", { place, ...parameters });
  const { features } = await thread.value(stored.travel_area);
  const shapes = features.map(({ geometry }) => geometry);
  const km2 = shapes.map((shape) => shape && areaKm2(shape));
  return { rows: features.map(({ properties }) => properties), shapes, km2, text };
}

export function expectWithin(found, wanted, fraction, label = "") {
  const told = `${label}: ${found} for ${wanted}`;
  expect(found, told).toBeTypeOf("number");
  expect(Math.abs(found / wanted - 1), told).toBeLessThanOrEqual(fraction);
}

/** Of a GeoJSON polygon or several, on WGS 84. */
export function areaKm2({ type, coordinates }) {
  const ringKm2 = (ring) => {
    const polygon = geographiclib.Geodesic.WGS84.Polygon(false);
    for (const [longitude, latitude] of ring) polygon.AddPoint(latitude, longitude);
    return Math.abs(polygon.Compute(false, true).area) / 1e6;
  };
  return (type === "Polygon" ? [coordinates] : coordinates)
    .flatMap((rings) => rings.map((ring, at) => (at === 0 ? 1 : -1) * ringKm2(ring)))
    .reduce((sum, km2) => sum + km2, 0);
}
