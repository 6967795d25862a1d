import {
  GeoJSONSource,
  type LayerSpecification,
  type MapLibreMap,
  type StyleSpecification,
} from "maplibre-gl";
import { layerIdOf } from "../map/render/features.ts";
import { SKETCH_PREFIX } from "../map/render/map-view.tsx";
import { type Box, newCanvas, PRINT_LOOK } from "./sheet.ts";

/** Under this prefix it outlasts changes of style, and lies on top, where labels are placed first. */
const CLEARING = `${SKETCH_PREFIX}-clearing`;
const SQUARE_PIXELS = 64;
const DOT = "town-dot";

/** On paper a town's dot goes with its name: over areas, and never by itself. Names are in full ink. */
export function forPaper(style: StyleSpecification, withPlaceNames: boolean): StyleSpecification {
  const layers = style.layers.flatMap((layer): LayerSpecification | [] => {
    if (layer.id === "town-dots") return [];
    if (layer.type !== "symbol" || layerIdOf(layer.source) !== undefined) return layer;
    if (!withPlaceNames) return [];
    if (layer.id !== "town-names") return layer;
    const dotted = { "icon-image": DOT, "icon-padding": 0, "text-radial-offset": 0.2 };
    const inked = { "text-color": PRINT_LOOK.ink, "text-halo-color": "#ffffff" };
    return {
      ...layer,
      layout: { ...layer.layout, ...dotted },
      paint: { ...layer.paint, ...inked },
    };
  });
  return { ...style, layers };
}

export function addSymbols(map: MapLibreMap): void {
  if (map.hasImage(DOT)) return;
  const dot = newCanvas(24, 24);
  dot.arc(12, 12, 9, 0, 2 * Math.PI);
  [dot.fillStyle, dot.strokeStyle, dot.lineWidth] = [PRINT_LOOK.ink, "#ffffff", 3];
  dot.fill();
  dot.stroke();
  map.addImage(DOT, dot.getImageData(0, 0, 24, 24), { pixelRatio: 4 });
  map.addImage(CLEARING, new ImageData(SQUARE_PIXELS, SQUARE_PIXELS));
}

/**
 * Keeps labels from being cut by the map's edges, or covered by what lies over it. Labels avoid
 * only symbols, so unseen square ones are put there.
 */
export function clearLabelsFrom(map: MapLibreMap, covered: Box[]): void {
  const { clientWidth: width, clientHeight: height } = map.getContainer();
  const square = (x: number, y: number, side: number, anchor = "center"): GeoJSON.Feature => ({
    type: "Feature",
    geometry: { type: "Point", coordinates: map.unproject([x, y]).toArray() },
    properties: { anchor, size: side / SQUARE_PIXELS },
  });
  const features = [
    square(1, height / 2, height, "right"),
    square(width - 1, height / 2, height, "left"),
    square(width / 2, 1, width, "bottom"),
    square(width / 2, height - 1, width, "top"),
    ...covered.flatMap(({ x, y, width, height: side }) =>
      Array.from({ length: Math.ceil(width / side) }, (_, at) =>
        square(x + Math.min(at * side, width - side) + side / 2, y + side / 2, side),
      ),
    ),
  ];
  const data = { type: "FeatureCollection", features } as const;
  const source = map.getSource(CLEARING);
  if (source instanceof GeoJSONSource) return void source.setData(data);
  map.addSource(CLEARING, { type: "geojson", data, maxzoom: 22 });
  map.addLayer({
    id: CLEARING,
    type: "symbol",
    source: CLEARING,
    layout: {
      "icon-image": CLEARING,
      "icon-size": ["get", "size"],
      "icon-anchor": ["get", "anchor"],
      "icon-padding": 0,
      "icon-allow-overlap": true,
    },
  });
}
