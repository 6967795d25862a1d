import type {
  ExpressionSpecification as Expression,
  LayerSpecification,
  StyleSpecification,
} from "maplibre-gl";
import type { Theme } from "../../../src/map/look.ts";
import { LOCAL_FONT } from "../render/compose.ts";
import type { Fragment } from "../render/layer.ts";

type Data = GeoJSON.FeatureCollection | string;

export interface Outlines {
  countries: Data;
  states: Data;
  towns: Data;
  /** From `countryNames`. */
  names: Data;
}

export const GROUND = {
  light: {
    water: "#d8e4e8",
    land: "#f6f4ee",
    coast: "#b9cbd1",
    border: "#c4beb0",
    text: "#4f5958",
  },
  dark: { water: "#0f171c", land: "#1e272b", coast: "#2f3e45", border: "#46545a", text: "#c3cccd" },
};

/** By this zoom the coast is wrong by many blocks, so it has faded out and left plain ground. */
export const COAST_GONE_ZOOM = 10.5;
const COAST_FADES_ZOOM = 9;

/** A grey that shows on snow and on night. */
const OVER_PICTURES = "#70767a";

const OUTLINES_CREDIT = "Natural Earth, US Census Bureau";

const byZoom = (...stops: (number | string)[]): Expression => [
  "interpolate",
  ["linear"],
  ["zoom"],
  ...stops,
];

/** One colour and nothing else. */
export function plainStyle(color: string): StyleSpecification {
  const paint = { "background-color": color };
  return { version: 8, sources: {}, layers: [{ id: "ground", type: "background", paint }] };
}

/** The basemap that needs no network. */
export function outlinesStyle(outlines: Outlines, theme: Theme): StyleSpecification {
  const { water, land, coast, border } = GROUND[theme];
  const fading = byZoom(COAST_FADES_ZOOM, 1, COAST_GONE_ZOOM, 0);
  const maxzoom = COAST_GONE_ZOOM;
  const sources = Object.entries(outlines).map(([id, data]) => [
    id,
    { type: "geojson", data, maxzoom: 8, tolerance: 0.7, buffer: 16, attribution: OUTLINES_CREDIT },
  ]);
  return {
    version: 8,
    sources: Object.fromEntries(sources),
    layers: [
      {
        id: "ground",
        type: "background",
        paint: { "background-color": byZoom(COAST_FADES_ZOOM, water, COAST_GONE_ZOOM, land) },
      },
      {
        id: "coast",
        type: "line",
        source: "countries",
        minzoom: 4,
        maxzoom,
        layout: { "line-join": "round" },
        paint: {
          "line-color": coast,
          "line-width": byZoom(4, 0, 9, 14),
          "line-blur": byZoom(4, 0, 9, 12),
          "line-opacity": fading,
        },
      },
      {
        id: "land",
        type: "fill",
        source: "countries",
        maxzoom,
        paint: { "fill-color": land, "fill-antialias": false },
      },
      {
        id: "states",
        type: "line",
        source: "states",
        minzoom: 1.75,
        maxzoom: 8,
        paint: { "line-color": border, "line-width": 0.6, "line-opacity": byZoom(6, 0.6, 8, 0) },
      },
      {
        id: "borders",
        type: "line",
        source: "countries",
        maxzoom,
        layout: { "line-join": "bevel" },
        paint: { "line-color": border, "line-width": byZoom(1, 0.6, 7, 1), "line-opacity": fading },
      },
      ...nameLayers(theme),
    ],
  };
}

/** The built-in map's coasts and borders once more, to go over a picture that would hide them. */
export function bordersOver({ layers }: StyleSpecification): Fragment {
  const lines = layers
    .filter((layer) => layer.type === "line")
    .filter(({ id, source }) => ["states states", "borders countries"].includes(`${id} ${source}`))
    .map((layer) => ({
      ...layer,
      id: `${layer.id}-over`,
      paint: { ...layer.paint, "line-color": OVER_PICTURES },
    }));
  return { sources: {}, layers: lines };
}

function nameLayers(theme: Theme): LayerSpecification[] {
  const { land, text } = GROUND[theme];
  const paint = { "text-color": text, "text-halo-color": land, "text-halo-width": 1.4 };
  const smallestTown: Expression = ["/", 1.5e8, ["^", 4, ["zoom"]]];
  const towns = {
    source: "towns",
    minzoom: 3,
    maxzoom: 13,
    filter: [">=", ["get", "population"], smallestTown] satisfies Expression,
  };
  return [
    {
      ...towns,
      id: "town-dots",
      type: "circle",
      paint: { "circle-color": text, "circle-radius": 1.7, "circle-opacity": 0.7 },
    },
    {
      ...towns,
      id: "town-names",
      type: "symbol",
      layout: {
        "text-field": ["get", "name"],
        "text-font": LOCAL_FONT,
        "text-size": ["step", ["get", "population"], 11, 1e6, 12.5],
        "text-variable-anchor": ["left", "right", "bottom", "top"],
        "text-radial-offset": 0.45,
        "text-padding": 6,
        "symbol-sort-key": ["-", ["get", "population"]],
      },
      paint,
    },
    {
      id: "country-names",
      type: "symbol",
      source: "names",
      maxzoom: 7,
      filter: [">=", ["get", "size"], ["/", 260, ["^", 4, ["zoom"]]]],
      layout: {
        "text-field": ["get", "name"],
        "text-font": LOCAL_FONT,
        "text-size": byZoom(1, 9, 6, 13),
        "text-transform": "uppercase",
        "text-letter-spacing": 0.1,
        "text-max-width": 7,
        "text-padding": 6,
        "symbol-sort-key": ["-", ["get", "size"]],
      },
      paint,
    },
  ];
}

/** One point for each country, amid its largest part: named by polygon, every island would be. */
export function countryNames({ features }: GeoJSON.FeatureCollection): GeoJSON.FeatureCollection {
  const points = features.flatMap(({ geometry, properties }): GeoJSON.Feature[] => {
    if (geometry.type !== "Polygon" && geometry.type !== "MultiPolygon") return [];
    const parts = geometry.type === "Polygon" ? [geometry.coordinates] : geometry.coordinates;
    const [largest] = parts.map(([ring = []]) => measure(ring)).sort((a, b) => b.size - a.size);
    if (!largest?.size) return [];
    const point = { type: "Point" as const, coordinates: largest.centre };
    return [
      { type: "Feature", geometry: point, properties: { ...properties, size: largest.size } },
    ];
  });
  return { type: "FeatureCollection", features: points };
}

/** A ring's area in square degrees, and its centroid. */
function measure(ring: GeoJSON.Position[]): { size: number; centre: GeoJSON.Position } {
  let [twice, x, y] = [0, 0, 0];
  for (const [index, [x0 = 0, y0 = 0]] of ring.entries()) {
    const [x1 = x0, y1 = y0] = ring[index + 1] ?? [];
    const cross = x0 * y1 - x1 * y0;
    twice += cross;
    x += (x0 + x1) * cross;
    y += (y0 + y1) * cross;
  }
  return { size: Math.abs(twice / 2), centre: [x / (3 * twice), y / (3 * twice)] };
}
