import type {
  ExpressionSpecification as Expression,
  LayerSpecification,
  SourceSpecification,
} from "maplibre-gl";
import {
  fillOpacityOf,
  type Look,
  NO_DATA_COLOR,
  pointOpacityOf,
  type Shape,
  type Theme,
} from "../../../src/map/look.ts";
import { TILE_LAYER, TILE_MAX_ZOOM } from "../../../src/map/tiles.ts";
import { heatLook } from "./heat.ts";
import { type Fragment, INK, PAPER, SELECTED_COLOR } from "./layer.ts";
import { colorOf, radiusOf, STANDS_OUT, unlessUnsized } from "./paint.ts";

/** Rows with geometry, ready to draw. A feature's id is its row number. */
export interface FeatureLayer {
  id: string;
  look: Look;
  /** GeoJSON, its address, or the address template of vector tiles. */
  data: { geojson: GeoJSON.GeoJSON | string } | { tiles: string };
  opacity?: number;
  selected?: readonly number[];
}

const TEXT_SIZE = 11.5;
const SOURCE_PREFIX = "rows:";

const GEOMETRY_TYPES: Record<Shape, string[]> = {
  point: ["Point", "MultiPoint"],
  line: ["LineString", "MultiLineString"],
  polygon: ["Polygon", "MultiPolygon"],
};

export const sourceIdOf = (layerId: string) => SOURCE_PREFIX + layerId;

export const isClickable = (mapLayerId: string) =>
  mapLayerId.startsWith(SOURCE_PREFIX) && /:(point|line|fill|edge)$/.test(mapLayerId);

/** The id of the feature layer that a MapLibre source belongs to, if it does to one. */
export function layerIdOf(sourceId: string): string | undefined {
  return sourceId.startsWith(SOURCE_PREFIX) ? sourceId.slice(SOURCE_PREFIX.length) : undefined;
}

export function featureFragment(layer: FeatureLayer, theme: Theme, font: string[]): Fragment {
  const { id, look, data, opacity = 1, selected = [] } = layer;
  const source = sourceIdOf(id);
  const part = (name: string, shapes: Shape[], also: Expression | true = true) => {
    const types = shapes.flatMap((shape) => GEOMETRY_TYPES[shape]);
    const filter: Expression = ["all", ["in", ["geometry-type"], ["literal", types]], also];
    const inTiles = "tiles" in data && { "source-layer": TILE_LAYER };
    return { id: `${source}:${name}`, source, filter, ...inTiles };
  };
  const drawing = { look, opacity, theme, part };
  const layers = [
    ...look.shapes.flatMap((shape) => SHAPE_LAYERS[shape](drawing)),
    ...selectionLayers(drawing, selected),
    ...labelLayers(drawing, font),
    ...clearanceLayers(drawing, font),
  ];
  return { sources: { [source]: sourceOf(data) }, layers };
}

function sourceOf(data: FeatureLayer["data"]): SourceSpecification {
  return "tiles" in data
    ? { type: "vector", tiles: [data.tiles], maxzoom: TILE_MAX_ZOOM }
    : { type: "geojson", data: data.geojson };
}

interface Drawing {
  look: Look;
  opacity: number;
  theme: Theme;
  part: (
    name: string,
    shapes: Shape[],
    also?: Expression,
  ) => { id: string; source: string; filter: Expression };
}

const SHAPE_LAYERS = { polygon: polygonLayers, line: lineLayers, point: pointLayers };

function polygonLayers({ look, opacity, theme, part }: Drawing): LayerSpecification[] {
  // An area is clicked by its edge, so that a click inside it can mean "nothing".
  const isArea = look.role === "area";
  const classed = look.style.color && "field" in look.style.color;
  const isParted = classed && look.rows <= 20_000 && !look.style.isGrid;
  const [far, near] =
    look.rows > 500 ? [0.2, 0.9] : classed || look.isBeneath ? [0.6, 1.2] : [1.2, 1.6];
  return [
    {
      ...part(isArea ? "tint" : "fill", ["polygon"]),
      type: "fill",
      paint: {
        "fill-color": colorOf(look),
        "fill-opacity": fillOpacityOf(look) * opacity,
        "fill-antialias": false,
      },
    },
    {
      ...part(isArea ? "edge" : "outline", ["polygon"]),
      type: "line",
      layout: { "line-join": "round" },
      paint: {
        "line-color": isParted ? PAPER[theme] : colorOf(look),
        "line-opacity": 0.8 * opacity,
        "line-width": ["interpolate", ["linear"], ["zoom"], 3, far, 14, near],
        ...(isArea && { "line-dasharray": [3, 2.5] }),
      },
    },
  ];
}

function lineLayers({ look, opacity, part }: Drawing): LayerSpecification[] {
  const [far, near] = look.rows > 500 ? [0.7, 2.2] : [2, 3];
  return [
    {
      ...part("line", ["line"]),
      type: "line",
      layout: { "line-join": "round", "line-cap": "round" },
      paint: {
        "line-color": colorOf(look),
        "line-opacity": opacity,
        "line-width": ["interpolate", ["linear"], ["zoom"], 6, far, 16, near],
      },
    },
  ];
}

function pointLayers({ look, opacity, theme, part }: Drawing): LayerSpecification[] {
  const { color, size } = look.style;
  if (color?.type === "heat") {
    const heat = part("heat", ["point"]);
    return [{ ...heat, type: "heatmap", ...heatLook(heat.id, color.weight, opacity) }];
  }
  const rim = look.role === "pin" ? 2.5 : size ? 0.75 : look.rows > 500 ? 0 : 1.25;
  // The darkest class would be lost on a dark ground.
  const rimColor = color?.type === "graduated" ? PAPER.light : PAPER[theme];
  return [
    {
      ...part("point", ["point"]),
      type: "circle",
      // Small points stay above large ones.
      layout: size
        ? { "circle-sort-key": ["-", ["abs", ["to-number", ["get", size.field], 0]]] }
        : {},
      paint: {
        "circle-color": colorOf(look),
        "circle-radius": radiusOf(look),
        "circle-opacity": unlessUnsized(look, pointOpacityOf(look) * opacity, 0),
        "circle-stroke-color": unlessUnsized<string>(look, rimColor, NO_DATA_COLOR),
        "circle-stroke-width": [
          "interpolate",
          ["linear"],
          ["zoom"],
          12,
          ["case", STANDS_OUT, 1.25, rim],
          16,
          rim || 1,
        ],
        "circle-stroke-opacity": opacity,
      },
    },
  ];
}

/** A bright line on a dark one shows against any colour and either theme. */
function selectionLayers({ look, part }: Drawing, rows: readonly number[]): LayerSpecification[] {
  if (rows.length === 0) return [];
  const chosen: Expression = ["match", ["id"], [...new Set(rows)], true, false];
  const strokes = [
    { name: "casing", color: INK.light, width: 5 },
    { name: "selected", color: SELECTED_COLOR, width: 2.5 },
  ];
  return strokes.flatMap(({ name, color, width }): LayerSpecification[] => [
    {
      ...part(`${name}-line`, ["polygon", "line"], chosen),
      type: "line",
      layout: { "line-join": "round", "line-cap": "round" },
      paint: { "line-color": color, "line-width": width },
    },
    {
      ...part(`${name}-point`, ["point"], chosen),
      type: "circle",
      paint: {
        "circle-opacity": 0,
        "circle-radius": radiusOf(look, 2.5 - width / 2),
        "circle-stroke-color": color,
        "circle-stroke-width": width,
      },
    },
  ]);
}

function labelLayers(drawing: Drawing, font: string[]): LayerSpecification[] {
  const { look, opacity, theme, part } = drawing;
  const { label } = look.style;
  if (!label) return [];
  const isPin = look.role === "pin";
  return look.shapes.map((shape) => ({
    ...part(`${shape}-label`, [shape]),
    type: "symbol",
    layout: {
      "text-field": ["to-string", ["get", label.field]],
      "text-font": font,
      "text-size": isPin ? 13.5 : TEXT_SIZE,
      "text-max-width": isPin ? 12 : 9,
      "text-padding": 1,
      "text-allow-overlap": isPin,
      ...(shape === "line" && { "symbol-placement": "line" }),
      ...(shape === "point" && {
        "text-variable-anchor": ["top", "bottom", "left", "right", "top-left", "bottom-right"],
        "text-radial-offset": look.style.size
          ? ["/", radiusOf(look, 4), TEXT_SIZE]
          : isPin
            ? 1
            : 0.85,
        "text-justify": "auto",
      }),
    },
    paint: {
      "text-color": INK[theme],
      "text-opacity": opacity,
      "text-halo-color": PAPER[theme],
      "text-halo-width": 1.4,
    },
    metadata: { precedence: isPin ? 2 : 1 },
  }));
}

/** Labels avoid only other text, so an unseen letter on each point keeps them from hiding it. */
function clearanceLayers({ look, part }: Drawing, font: string[]): LayerSpecification[] {
  if (!look.shapes.includes("point") || look.rows > 500) return [];
  return [
    {
      ...part("clearance", ["point"]),
      type: "symbol",
      layout: {
        "text-field": "O",
        "text-font": font,
        "text-size": 9,
        "text-padding": 0,
        "text-allow-overlap": true,
      },
      paint: { "text-color": "transparent" },
      metadata: { precedence: 3 },
    },
  ];
}
