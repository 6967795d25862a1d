import { z } from "zod";
import { defineExtension, readFields, withFields } from "../geoui/extension.ts";
import { type Bbox, GEOGRAPHIC, type GeoIntent, type LayerRef } from "../geoui/intent.ts";
import { extensions, STANDARD_EXTENSIONS } from "../geoui/standard.ts";
import { DAY_MS, firstMoment, formatDate, shownInstant, type TimeWindow } from "../geoui/time.ts";
import { PROJECTIONS } from "../geoui/worldview/link.ts";
import { type BinEdges, type WrittenLink, writeWorldviewLink } from "../geoui/worldview/write.ts";
import { type GibsLayer, type SeriesQuery, scalesOf } from "../wire/gibs.ts";
import { PLUMBLINE_EXTENSION_URI, plumblineFields } from "../wire/map.ts";
import { yesterday } from "./gibs-time.ts";

export const threadExtension = defineExtension({
  name: "plumbline",
  uri: PLUMBLINE_EXTENSION_URI,
  scope: "intent",
  summary: "The thread's own layers and images, with their styles, drawn above the NASA layers.",
  fields: z.object({
    layers: plumblineFields["plumbline:layers"],
    swipe: plumblineFields["plumbline:swipe"],
  }),
});

export const MAP_EXTENSIONS = [...STANDARD_EXTENSIONS, threadExtension];

/** A polar view is kept, though not drawn, so that its Worldview link is right. */
export const MAP_CRS = [...PROJECTIONS.keys()];

const DEFAULT_CHART_DAYS = 30;

/** The date or time that each side of the map shows. */
export function shownTimes(intent: GeoIntent): { a: string; b: string } {
  const a = shownInstant(intent.time) ?? yesterday();
  return { a, b: shownInstant(readFields(extensions.compare, intent)?.time) ?? a };
}

/**
 * What the map's chart asks for: by default the view, over the 30 days up to the map's date.
 * Null when there is no chart, or when its area is in polar metres.
 */
export function chartQuery(intent: GeoIntent): SeriesQuery | null {
  const chart = readFields(extensions.chart, intent);
  if (!chart || intent.viewport.crs !== GEOGRAPHIC) return null;
  const end = chart.time?.end ?? shownTimes(intent).a;
  const monthBefore = formatDate(firstMoment(end) - (DEFAULT_CHART_DAYS - 1) * DAY_MS);
  return {
    layer: chart.layer,
    area: chart.area ?? intent.viewport.bbox ?? [-180, -85, 180, 85],
    start: chart.time?.start ?? intent.time?.start ?? monthBefore,
    end,
  };
}

/** The map in NASA Worldview. With the `layers` it shows, limits are moved to their bins' edges. */
export function worldviewLink(
  intent: GeoIntent,
  layers: Iterable<GibsLayer>,
  embed = false,
): WrittenLink {
  const edges = new Map([...layers].map((layer) => [layer.id, binEdges(layer)]));
  const time = shownInstant(intent.time) ? intent.time : { instant: yesterday() };
  const portable = { ...withFields(threadExtension, intent, null), time };
  const { url, notes } = writeWorldviewLink(portable, { embed, binEdges: (id) => edges.get(id) });
  const hasOwn = readFields(threadExtension, intent)?.layers.some(({ visible }) => visible);
  return {
    url,
    notes: hasOwn ? [...notes, "The thread's own layers are not in the link."] : notes,
  };
}

/** The map in a few lines, for a model. The thread's own layers are described with its values. */
export function describeMap(intent: GeoIntent): string {
  const { bbox, crs } = intent.viewport;
  const compare = readFields(extensions.compare, intent);
  const chart = readFields(extensions.chart, intent);
  return [
    bbox && `View: ${describeBox(bbox)}${crs === GEOGRAPHIC ? "" : ` in ${crs}`}.`,
    intent.layers.length > 0 &&
      `Layers, lowest first: ${describeLayers(intent.layers)}. Date: ${describeTime(intent.time) ?? "not set"}.`,
    compare &&
      `Compared (${compare.mode}, ${compare.value}%) with side B: ${describeLayers(compare.layers)}. Date: ${describeTime(compare.time) ?? "the same"}.`,
    chart &&
      `Chart: ${chart.layer} over ${chart.area ? describeBox(chart.area) : "the view"}, ${describeTime(chart.time) ?? "recent dates"}.`,
  ]
    .filter(Boolean)
    .join("\n");
}

function describeBox(bbox: Bbox): string {
  return `[${bbox.map((edge) => Number(edge.toFixed(4))).join(", ")}]`;
}

function describeTime(time: TimeWindow | null | undefined): string | undefined {
  return time?.start ? `${time.start} to ${time.end}` : shownInstant(time);
}

function describeLayers(layers: LayerRef[]): string {
  const described = layers.map((layer) => {
    const styling = Object.entries(readFields(extensions.rasterStyling, layer) ?? {});
    const traits = [["hidden", !layer.visible], ["opacity", layer.opacity], ...styling]
      .filter(([, value]) => value != null && value !== false)
      .map(([name, value]) => (value === true ? name : `${name} ${value}`));
    return traits.length > 0 ? `${layer.id} (${traits.join(", ")})` : layer.id;
  });
  return described.join(", ");
}

function binEdges({ colormaps }: GibsLayer): BinEdges {
  const bins = scalesOf(colormaps)[0]?.bins ?? [];
  return { min: bins.flatMap(({ low }) => low ?? []), max: bins.flatMap(({ high }) => high ?? []) };
}
