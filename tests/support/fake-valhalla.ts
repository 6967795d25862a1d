import { createRequire } from "node:module";
import { gridvilleMetres, inGridville } from "./gridville.ts";
import { startLoopback } from "./loopback.ts";

const polyline = createRequire(import.meta.url)("@googlemaps/polyline-codec");
const KMH = { pedestrian: 5.1, bicycle: 18, auto: 30 };
const refusal = (error_code, error) =>
  Response.json({ error_code, error, status_code: 400, status: "Bad Request" }, { status: 400 });

/**
 * Valhalla over 6 by 6 km of Gridville's blocks, with the shapes, limits and quirks of version 3.9.1's
 * replies. Give `env` to the app. `asked` lists `{path, body}`; `intercept(path)` may answer instead.
 */
export async function startFakeValhalla() {
  const fake = { asked: [], intercept: undefined };

  /** As it does, this takes a street from far away unless told not to. */
  function streetOf({ lon, lat, search_cutoff = 35_000 }) {
    const given = gridvilleMetres([lon, lat]);
    const street = given.map((metres) => Math.min(6000, Math.max(0, metres)));
    return Math.hypot(given[0] - street[0], given[1] - street[1]) <= search_cutoff && street;
  }
  const lonLat = (street) => ({ lon: inGridville(street)[0], lat: inGridville(street)[1] });

  function answer(path, { costing, costing_options, locations, sources, targets, ...body }) {
    if (!KMH[costing]) return refusal(125, `No costing method found: '${costing}'`);
    const kmh = Object.values(costing_options?.[costing] ?? {})[0] ?? KMH[costing];
    const trip = (from, to) => {
      const km = (Math.abs(from[0] - to[0]) + Math.abs(from[1] - to[1])) / 1000;
      return { km, time: (km / kmh) * 3600 };
    };
    if (path === "/sources_to_targets") {
      if (sources.length * targets.length > 2500)
        return refusal(150, "Exceeded max locations: 2500.000000");
      const [from, to] = [sources.map(streetOf), targets.map(streetOf)];
      if (![...from, ...to].every(Boolean))
        return refusal(
          170,
          "Locations are in unconnected regions. Go check/edit the map at osm.org",
        );
      const cell = ({ km, time }) => ({ time: Math.round(time), distance: km });
      const sources_to_targets = from.map((origin) => to.map((end) => cell(trip(origin, end))));
      return Response.json({
        sources_to_targets,
        sources: from.map(lonLat),
        targets: to.map(lonLat),
      });
    }
    const [from, to] = locations.map(streetOf);
    if (path === "/route") {
      if (!from || !to) return refusal(171, "No suitable edges near location");
      const corners = [from, [to[0], from[1]], to].map((corner) => inGridville(corner).reverse());
      const { km, time } = trip(from, to);
      const legs = [{ shape: polyline.encode(corners, 6) }];
      return Response.json({ trip: { summary: { time, length: km }, legs } });
    }
    if (body.contours.length > 4) return refusal(152, "Exceeded max contours: 4");
    if (body.contours.some(({ time }) => time > 120)) return refusal(151, "Exceeded max time: 120");
    const given = [locations[0].lon, locations[0].lat];
    const [x, y] = from || gridvilleMetres(given);
    const feature = (type, coordinates, properties) => ({
      geometry: { type, coordinates },
      properties,
    });
    const diamonds = body.contours.toReversed().map(({ time }) => {
      // With no street near, it draws a small one all the same.
      const r = from ? (time * kmh * 1000) / 60 : 50;
      const ring = [
        [x + r, y],
        [x, y + r],
        [x - r, y],
        [x, y - r],
        [x + r, y],
      ];
      return feature("Polygon", [ring.map(inGridville)], { contour: time });
    });
    const marks = [
      feature("MultiPoint", from ? [inGridville(from)] : [], { type: "snapped" }),
      feature("Point", given, { type: "input" }),
    ];
    return Response.json({ features: [...diamonds, ...(body.show_locations ? marks : [])] });
  }

  const server = await startLoopback(async (request) => {
    const [path, body] = [new URL(request.url).pathname, await request.json()];
    fake.asked.push({ path, body });
    return fake.intercept?.(path) ?? answer(path, body);
  });
  return Object.assign(fake, server, { env: { ROUTER_URL: server.url } });
}
