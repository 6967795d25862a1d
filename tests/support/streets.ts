import { duck, travel } from "./overture-files.ts";

const range = (from, to, step) =>
  Array.from({ length: Math.floor((to - from) / step) + 1 }, (_, at) => from + at * step);

/**
 * Invented streets, laid out in metres east and north of `origin`: `{at, metresOf, road, grid}`.
 * Roads are in Overture's schema, and join wherever they have a corner in common.
 */
export function streetPlan(origin) {
  const east = (travel(origin, 100, 90)[0] - origin[0]) / 100;
  const north = (travel(origin, 100, 0)[1] - origin[1]) / 100;
  const at = ([x, y]) => [origin[0] + x * east, origin[1] + y * north];

  function road(corners, more = {}) {
    let metres = 0;
    const along = corners.map(([x, y], index) => {
      const [fromX, fromY] = corners[index - 1] ?? [x, y];
      metres += Math.hypot(x - fromX, y - fromY);
      return metres;
    });
    return {
      id: `${origin} ${corners[0]} ${corners.at(-1)}`,
      subtype: "road",
      class: "residential",
      geometry: `LINESTRING (${corners.map((corner) => at(corner).join(" ")).join(", ")})`,
      connectors: corners.map((corner, index) => ({
        connector_id: junction(corner),
        at: along[index] / metres,
      })),
      ...more,
    };
  }
  const junction = (corner) => `${origin} ${corner}`;

  /** Blocks of 100 m. Each road is up to five blocks long, so most junctions are in mid-line. */
  function grid([west, south, eastmost, northmost]) {
    const pieces = (from, to) =>
      range(from, to - 100, 500).map((start) => range(start, Math.min(to, start + 500), 100));
    return [
      ...range(south, northmost, 100).flatMap((y) =>
        pieces(west, eastmost).map((xs) => road(xs.map((x) => [x, y]))),
      ),
      ...range(west, eastmost, 100).flatMap((x) =>
        pieces(south, northmost).map((ys) => road(ys.map((y) => [x, y]))),
      ),
    ];
  }

  const metresOf = ([longitude, latitude]) => [
    (longitude - origin[0]) / east,
    (latitude - origin[1]) / north,
  ];
  return { at, metresOf, junction, road, grid };
}

export const ONE_WAY = { access_type: "denied", when: { heading: "backward" } };

/** The roads of one of Overture's files, as the network is built from them. */
export async function segmentsOf(file) {
  const rows = await duck(
    `SELECT to_json({id: id, class: class, connectors: connectors, access_restrictions: access_restrictions,
       speed_limits: speed_limits, prohibited_transitions: prohibited_transitions, road_flags: road_flags,
       geometry: ST_AsText(geometry)}) AS road FROM '${file}' WHERE subtype = 'road' ORDER BY id`,
  );
  return rows.map(({ road }) => asSegment(JSON.parse(road)));
}

export function asSegment({ geometry, ...road }) {
  const corners = geometry.slice(geometry.indexOf("(") + 1, -1).split(", ");
  return { ...road, path: corners.map((corner) => corner.split(" ").map(Number)) };
}
