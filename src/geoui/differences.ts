import { dequal } from "dequal/lite";
import { type Extension, readFields, withFields } from "./extension.ts";
import { type Bbox, GEOGRAPHIC, type GeoIntent, type LayerRef, unwrapBbox } from "./intent.ts";
import { extensions, mapLayers } from "./standard.ts";
import { parseTime, type TimeWindow } from "./time.ts";

const { compare, chart, rasterStyling } = extensions;

/**
 * Where two intents differ in meaning, a line for each place. Spelling does not count: nulls,
 * defaults left out, the list of URIs, time zones, or how a box crosses the dateline.
 */
export function differences(expected: GeoIntent, actual: GeoIntent): string[] {
  return walk(meaningOf(expected), meaningOf(actual), []);
}

function meaningOf(intent: GeoIntent): unknown {
  const { bbox, crs } = intent.viewport;
  const box = (given?: Bbox | null) => (given && crs === GEOGRAPHIC ? unwrapBbox(given) : given);
  const plain = mapLayers(intent, plainLayer);
  const [sideB, charted] = [readFields(compare, plain), readFields(chart, plain)];
  const time = plainTime(intent.time);
  return {
    ...withDefaults(chart, withDefaults(compare, plain)),
    geoui_extensions: undefined,
    viewport: { bbox: box(bbox), crs },
    time,
    ...(sideB && { "compare:time": plainTime(sideB.time) ?? time }),
    ...(charted && { "chart:time": plainTime(charted.time), "chart:area": box(charted.area) }),
  };
}

function withDefaults(extension: Extension, intent: GeoIntent): GeoIntent {
  const fields = readFields(extension, intent);
  return fields ? withFields(extension, intent, fields) : intent;
}

function plainLayer(layer: LayerRef): LayerRef {
  const styling = readFields(rasterStyling, layer);
  return {
    ...layer,
    opacity: layer.opacity ?? 1,
    "raster-styling:squash": styling?.squash ?? false,
    "raster-styling:palettes": styling?.palettes?.some(Boolean) ? styling.palettes : undefined,
  };
}

function plainTime(window: TimeWindow | null | undefined): TimeWindow | undefined {
  const ends = Object.entries(window ?? {}).flatMap(([end, text]) =>
    text ? [[end, new Date(parseTime(text) ?? 0).toISOString()]] : [],
  );
  return ends.length > 0 ? Object.fromEntries(ends) : undefined;
}

function walk(expected: unknown, actual: unknown, path: string[]): string[] {
  if (dequal(expected ?? null, actual ?? null)) return [];
  if (expected && actual && typeof expected === "object" && typeof actual === "object") {
    const keys = new Set([...Object.keys(expected), ...Object.keys(actual)]);
    return [...keys].flatMap((key) =>
      walk(Reflect.get(expected, key), Reflect.get(actual, key), [...path, key]),
    );
  }
  const show = (value: unknown) => JSON.stringify(value ?? null);
  return [`${path.join(".")} is ${show(actual)}, not ${show(expected)}`];
}
