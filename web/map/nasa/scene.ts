import { readFields } from "../../../src/geoui/extension.ts";
import { type LayerRef, unwrapBbox } from "../../../src/geoui/intent.ts";
import { type Compare, extensions, type RasterStyling } from "../../../src/geoui/standard.ts";
import { restyle } from "../../../src/map/gibs-colors.ts";
import { nearestTimes, resolveTime } from "../../../src/map/gibs-time.ts";
import { shownTimes } from "../../../src/map/intent.ts";
import { formatApart } from "../../../src/map/look.ts";
import { type Colormap, GIBS_CREDIT, type GibsLayer, tilesAt } from "../../../src/wire/gibs.ts";
import type { MapIntent } from "../../../src/wire/map.ts";
import type { Bbox } from "../../../src/wire/values.ts";
import { type Fragment, INK, PAPER } from "../render/layer.ts";
import { evenStops, type Legend } from "../render/legend.ts";
import { splitFragment } from "../render/split.ts";
import type { Entry } from "../scene.ts";
import { recolored } from "./recolor.ts";

export type SideName = Compare["active_side"];

export interface NasaEntry extends Entry {
  layer?: GibsLayer;
  styling: RasterStyling | null;
  fragment?: Fragment;
}

export interface Side {
  name: SideName;
  time: string;
  /** Lowest first. */
  entries: NasaEntry[];
}

export interface NasaScene {
  intent: MapIntent;
  /** A, and B if the map compares. */
  sides: Side[];
  compare: Compare | null;
  fragments: Fragment[];
  /** The sentence that NASA asks for, in full. */
  acknowledgement: string;
}

/** Each layer, or the sentence that says why there is none. */
type Described = Map<string, GibsLayer | string | undefined>;

export const NASA_SPLIT = "nasa-compare";

export function nasaScene(intent: MapIntent, described: Described): NasaScene {
  const compare = readFields(extensions.compare, intent);
  const times = shownTimes(intent);
  const side = (name: SideName, time: string, layers: LayerRef[]): Side => {
    const once = new Map(layers.map((layer) => [layer.id, layer]));
    const entries = [...once.values()].map((ref) =>
      entryOf(ref, described.get(ref.id), name, time),
    );
    return { name, time, entries };
  };
  const a = side("A", times.a, intent.layers);
  const b = compare && side("B", times.b, compare.layers);
  const drawn = ({ entries }: Side) => entries.flatMap(({ fragment }) => fragment ?? []);
  const area = intent.viewport.crs === "EPSG:4326" && readFields(extensions.chart, intent)?.area;
  return {
    intent,
    compare,
    acknowledgement: GIBS_CREDIT,
    sides: b ? [a, b] : [a],
    fragments: [
      ...(b ? [splitFragment(NASA_SPLIT, drawn(a), drawn(b))] : drawn(a)),
      ...(area ? [boxFragment(area)] : []),
    ],
  };
}

function entryOf(
  ref: LayerRef,
  layer: GibsLayer | string | undefined,
  side: SideName,
  wanted: string,
): NasaEntry {
  const { id, visible } = ref;
  const styling = readFields(extensions.rasterStyling, ref);
  const opacity = ref.opacity ?? 1;
  const bare = { id, visible, opacity, styling, title: id, detail: "", legends: [], credits: [] };
  if (typeof layer !== "object") return { ...bare, warning: layer };

  const known = { ...bare, layer, title: layer.title };
  const shown = resolveTime(layer, wanted);
  if (!shown.available) {
    return { ...known, warning: `No image for ${wanted}. Nearest: ${nearestTimes(shown)}.` };
  }
  const template = tilesAt(layer, shown.time);
  if (!template) return { ...known, warning: layer.unavailable };

  const { colormaps, swaps } = restyle(layer.colormaps, styling);
  const tiles = swaps.size ? recolored(template, JSON.stringify([id, styling]), swaps) : template;
  const sourceId = `gibs:${side}:${id}`;
  const fragment: Fragment = {
    sources: {
      [sourceId]: { type: "raster", tiles: [tiles], tileSize: 256, maxzoom: layer.maxZoom },
    },
    layers: [
      {
        id: sourceId,
        type: "raster",
        source: sourceId,
        paint: {
          "raster-opacity": opacity,
          "raster-fade-duration": 0,
          // A blend of two bins' colours may be a third bin's, or none's.
          "raster-resampling": colormaps.length > 0 ? "nearest" : "linear",
        },
      },
    ],
  };
  return {
    ...known,
    detail: shown.time?.replace("T", " ").replace(/:\d\dZ$/, " UTC") ?? "",
    legends: colormaps.filter(({ bins }) => bins.length > 0).map(legendOf),
    credits: [layer.attribution],
    inTiles: true,
    ...(visible && { sourceId, fragment }),
  };
}

function legendOf({ title, units, kind, bins, minLabel, maxLabel }: Colormap): Legend {
  if (kind === "classification") {
    const swatch = { shape: "polygon", fillOpacity: 1 } as const;
    const items = bins.map(({ color, label }) => ({ ...swatch, color, label }));
    return { type: "classes", title, items };
  }
  // Bins are uneven, so the middle of the ramp is seldom the middle of the range.
  const middle = bins.length > 8 ? bins[Math.floor(bins.length / 2)]?.low : null;
  return {
    type: "ramp",
    title: units ? `${title} (${units})` : title,
    stops: evenStops(bins.map(({ color }) => color)),
    labels: [
      minLabel ?? bins[0]?.label ?? "",
      ...(middle == null ? [] : formatApart([middle])),
      maxLabel ?? bins.at(-1)?.label ?? "",
    ],
  };
}

/** The area that is charted. */
function boxFragment(area: Bbox): Fragment {
  const [west, south, east, north] = unwrapBbox(area);
  const xs = [west, east, east, west, west];
  const coordinates = xs.map((x, corner) => [x, corner === 2 || corner === 3 ? north : south]);
  const line = { type: "line", source: "chart-area" } as const;
  return {
    sources: { "chart-area": { type: "geojson", data: { type: "LineString", coordinates } } },
    layers: [
      { ...line, id: "chart-area-casing", paint: { "line-color": PAPER.light, "line-width": 3.5 } },
      {
        ...line,
        id: "chart-area",
        paint: { "line-color": INK.light, "line-width": 1.5, "line-dasharray": [3, 2] },
      },
    ],
  };
}
