import type { Theme } from "../../../src/map/look.ts";
import type { Bbox } from "../../../src/wire/values.ts";
import { LOCAL_FONT } from "../render/compose.ts";
import type { Fragment } from "../render/layer.ts";
import { COAST_GONE_ZOOM, GROUND } from "./outlines.ts";

const LINES_ACROSS = 5;
const MINOR_LINES = 5;

/** Survey paper for street zooms, where the outlines have nothing to show. */
export function graticuleFragment(view: Bbox, theme: Theme): Fragment {
  const { border, text, land } = GROUND[theme];
  const shown = { source: "graticule", minzoom: COAST_GONE_ZOOM - 1 };
  return {
    sources: { graticule: { type: "geojson", data: graticule(view) } },
    layers: [
      {
        ...shown,
        id: "graticule",
        type: "line",
        paint: { "line-color": border, "line-opacity": ["case", ["has", "label"], 0.5, 0.16] },
      },
      {
        ...shown,
        id: "graticule-degrees",
        type: "symbol",
        filter: ["has", "label"],
        layout: {
          "symbol-placement": "line",
          "symbol-spacing": 700,
          "text-field": ["get", "label"],
          "text-font": LOCAL_FONT,
          "text-size": 9.5,
          "text-letter-spacing": 0.05,
        },
        paint: {
          "text-color": text,
          "text-opacity": 0.6,
          "text-halo-color": land,
          "text-halo-width": 2,
        },
      },
    ],
  };
}

/** Lines at round degrees, reaching a screen beyond the view so that a pan finds them there. */
function graticule([west, south, east, north]: Bbox): GeoJSON.FeatureCollection {
  const [width, height] = [east - west, north - south];
  const [left, right] = [west - width, east + width];
  const [bottom, top] = [Math.max(south - height, -85), Math.min(north + height, 85)];
  const step = roundStep(Math.max(width, height) / LINES_ACROSS);
  const digits = Math.max(0, -Math.floor(Math.log10(step)));
  const lines = (from: number, to: number, sides: string, path: (at: number) => number[][]) => {
    const minor = step / MINOR_LINES;
    const first = Math.ceil(from / minor);
    return Array.from({ length: (to - from) / minor }, (_, index): GeoJSON.Feature => {
      const at = (first + index) * minor;
      const degrees = at - 360 * Math.round(at / 360);
      const label = `${Math.abs(degrees).toFixed(digits)}° ${sides[Number(degrees < 0)]}`;
      return {
        type: "Feature",
        geometry: { type: "LineString", coordinates: path(at) },
        properties: (first + index) % MINOR_LINES === 0 ? { label } : {},
      };
    });
  };
  const meridians = lines(left, right, "EW", (x) => [bottom, top].map((y) => [x, y]));
  const parallels = lines(bottom, top, "NS", (y) => [left, right].map((x) => [x, y]));
  return { type: "FeatureCollection", features: [...meridians, ...parallels] };
}

function roundStep(rough: number): number {
  const power = 10 ** Math.floor(Math.log10(rough));
  return power * ([1, 2, 5].find((times) => times * power * 1.5 >= rough) ?? 10);
}
