import { geoArea, geoContains, geoOrthographic, geoPath } from "d3-geo";
import type { MapLibreMap } from "maplibre-gl";
import type { Bbox } from "../../src/wire/values.ts";
import { api } from "../client/api.ts";
import { GROUND } from "../map/basemap/outlines.ts";
import { layerIdOf } from "../map/render/features.ts";
import { type Box, type Context, PRINT_LOOK, widthOf, writeOver } from "./sheet.ts";

export const CORNERS = ["top right", "top left", "bottom right"] as const;
export type Corner = (typeof CORNERS)[number];

const MARK_COLOR = "#c8321e";
/** Past this many degrees across, a map's box would not fit on a globe. */
export const MAX_LOCATED_DEGREES = 110;
/** A map as wide as this shows by itself where it is. */
export const CONTINENT_DEGREES = 50;

export type Lands = Record<"countries" | "states", GeoJSON.Feature[]>;

interface Located {
  lands: Lands;
  name: string;
}

export async function readLands(): Promise<Lands> {
  const read = async (name: keyof Lands) =>
    (await api("GET /outlines/:name", { name })).features.map(clockwise);
  const [countries, states] = await Promise.all([read("countries"), read("states")]);
  return { countries, states };
}

/** On a sphere, a ring that runs the other way encloses the rest of the world. */
function clockwise(feature: GeoJSON.Feature): GeoJSON.Feature {
  const { geometry } = feature;
  if (geometry.type !== "Polygon" && geometry.type !== "MultiPolygon") return feature;
  const parts = geometry.type === "Polygon" ? [geometry.coordinates] : geometry.coordinates;
  const coordinates = parts.map((rings) =>
    rings.map((ring, hole) => {
      const isInverted = geoArea({ type: "Polygon", coordinates: [ring] }) > 2 * Math.PI;
      return isInverted === (hole === 0) ? ring.toReversed() : ring;
    }),
  );
  return { ...feature, geometry: { type: "MultiPolygon", coordinates } };
}

/** The square that the inset takes, from the map's own top left. */
export function insetBox(corner: Corner, { width, height }: Pick<Box, "width" | "height">): Box {
  const side = Math.min(Math.min(width, height) * 0.27, 140);
  const gap = side / 14;
  return {
    x: corner.endsWith("left") ? gap : width - side - gap,
    y: corner.startsWith("top") ? gap : height - side - gap,
    width: side,
    height: side,
  };
}

/** The corner in which the inset hides the fewest of the user's own features. */
export function emptiestCorner(map: MapLibreMap): Corner {
  const { clientWidth: width, clientHeight: height } = map.getContainer();
  const layers = map.getLayersOrder().filter((id) => layerIdOf(id) !== undefined);
  const hidden = CORNERS.map((corner) => {
    const { x, y, width: side } = insetBox(corner, { width, height });
    const box: [[number, number], [number, number]] = [
      [x, y],
      [x + side, y + side],
    ];
    return map.queryRenderedFeatures(box, { layers }).length;
  });
  return CORNERS[hidden.indexOf(Math.min(...hidden))] ?? "top right";
}

/** The Earth seen from above the map: near for a street, whole for a country. */
export function drawLocator(
  context: Context,
  { lands, name }: Located,
  view: Bbox,
  box: Box,
  size: number,
) {
  const [west, south, east, north] = view;
  const centre: [number, number] = [(west + east) / 2, (south + north) / 2];
  const across = Math.max((east - west) * Math.cos((centre[1] * Math.PI) / 180), north - south);
  const reach = Math.min(Math.max(across * 2.5, 7), 90);
  const radius = box.width / 2;
  const [x, y] = [box.x + radius, box.y + radius];
  const projection = geoOrthographic()
    .rotate([-centre[0], -centre[1]])
    .clipAngle(Math.min(reach + 1, 90))
    .scale(radius / Math.sin((reach * Math.PI) / 180))
    .translate([x, y]);
  const path = geoPath(projection, context);
  function paint(shape: () => void, fill?: string, stroke?: string, thickness = 0.4): void {
    context.beginPath();
    shape();
    [context.fillStyle, context.strokeStyle] = [fill ?? "transparent", stroke ?? "transparent"];
    context.lineWidth = thickness;
    context.fill();
    context.stroke();
  }
  const disc = (size: number) => () => context.arc(x, y, size, 0, 2 * Math.PI);
  const all = (features: GeoJSON.Feature[]) => () => path({ type: "FeatureCollection", features });

  context.save();
  context.lineJoin = "round";
  paint(disc(radius), GROUND.light.water, "#ffffff", 3);
  context.save();
  context.clip();
  paint(disc(radius), GROUND.light.water);
  paint(all(lands.countries), "#ffffff");
  if (reach < 45) paint(all(lands.states), undefined, GROUND.light.border, 0.35);
  paint(all(lands.countries), undefined, "#8f8b80", reach < 45 ? 0.45 : 0.25);
  if ((across / reach) * radius < 5) paint(disc(2.6), MARK_COLOR, "#ffffff", 0.8);
  else paint(() => path(outlineOf(view)), undefined, MARK_COLOR, 1.1);
  context.restore();
  paint(disc(radius), undefined, PRINT_LOOK.soft, 0.6);

  const fitted = Math.min(size * 0.85, (1.5 * radius) / widthOf(name, { size: 1, weight: 600 }));
  const type = { size: fitted, weight: 600, color: PRINT_LOOK.soft };
  const label = { ...type, text: name, x: x - widthOf(name, type) / 2, y: y + radius * 0.58 };
  writeOver(context, label);
  context.restore();
}

/** The view's edge. Its top and bottom follow parallels, which are not great circles. */
function outlineOf([west, south, east, north]: Bbox): GeoJSON.LineString {
  const steps = (from: number, to: number) =>
    Array.from({ length: 17 }, (_, at) => from + ((to - from) * at) / 16);
  const coordinates = [
    ...steps(west, east).map((x) => [x, north]),
    ...steps(north, south).map((y) => [east, y]),
    ...steps(east, west).map((x) => [x, south]),
    ...steps(south, north).map((y) => [west, y]),
  ];
  return { type: "LineString", coordinates };
}

/**
 * The state or country that the view lies in. The outlines are coarse, so near a border, as across
 * one, none is named.
 */
export function landOf({ states, countries }: Lands, [west, south, east, north]: Bbox) {
  const margin = 0.05;
  const probes = [west - margin, (west + east) / 2, east + margin].flatMap((x) =>
    [south - margin, (south + north) / 2, north + margin].map((y): [number, number] => [x, y]),
  );
  const under = (lands: GeoJSON.Feature[]) =>
    lands.filter((land) => probes.some((probe) => geoContains(land, probe)));
  const [country, ...others] = under(countries);
  if (others.length > 0) return "";
  const within = under(states);
  return String((within.length === 1 ? within[0] : country)?.properties?.name ?? "");
}
