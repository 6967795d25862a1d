import { z } from "zod";
import { isRecord } from "../../base/json.ts";
import { Problem } from "../../base/problem.ts";
import { differences } from "../../geoui/differences.ts";
import { type Extension, prefixOf, readFields } from "../../geoui/extension.ts";
import {
  type GeoIntent,
  geoIntentSchema,
  type LayerRef,
  layerRefSchema,
} from "../../geoui/intent.ts";
import { extensions, layerIds, mapLayers } from "../../geoui/standard.ts";
import {
  DAY_MS,
  firstMoment,
  formatDate,
  formatDateTime,
  isDate,
  type TimeWindow,
} from "../../geoui/time.ts";
import { isBaseLayer } from "../../geoui/worldview/layers.ts";
import { shownTimes } from "../../map/intent.ts";
import { readLeniently } from "../../tools/lenient.ts";

/** An intent, or part of one, that has yet to be checked. */
export type Unchecked = Record<string, unknown>;

function prefixed({ name, fields }: Extension): z.ZodRawShape {
  const entries = Object.entries(fields.shape);
  return Object.fromEntries(entries.map(([field, schema]) => [`${name}:${field}`, schema]));
}

const layersSchema = z.array(layerRefSchema.extend(prefixed(extensions.rasterStyling))).nullable();

/** Too long to show to a model on every call, but it tells how to mend what a model sends. */
const FULL_SCHEMA = z.toJSONSchema(
  geoIntentSchema.extend({
    ...prefixed(extensions.compare),
    ...prefixed(extensions.chart),
    layers: layersSchema,
    "compare:layers": layersSchema,
  }),
  { io: "input" },
);

/** Takes the shorthands that models use: a bare id for a layer, a bare date for a time. */
export function mend(given: Unchecked): Unchecked {
  const read = readLeniently(given, FULL_SCHEMA);
  const entries = Object.entries(isRecord(read) ? read : given).map(([key, value]) => {
    if (/^(compare:)?time$/.test(key) && typeof value === "string")
      return [key, { instant: value }];
    if (!/^(compare:)?layers$/.test(key) || !Array.isArray(value)) return [key, value];
    return [key, value.map((layer) => (typeof layer === "string" ? { id: layer } : layer))];
  });
  return Object.fromEntries(entries);
}

/** Takes out layers by id, extensions by name, and single keys. */
export function remove(intent: GeoIntent, names: string[]): GeoIntent {
  const keys = [intent, ...intent.layers, ...sideB(intent)].flatMap(Object.keys).filter(prefixOf);
  const removable = [...new Set([...layerIds(intent), ...keys.map(prefixOf), ...keys])];
  const absent = names.find((name) => !removable.includes(name));
  if (absent !== undefined) {
    const present = removable.filter((name) => !name?.includes(":")).join(", ") || "nothing";
    throw new Problem("not_found", `The map has no "${absent}" to remove. It has: ${present}.`);
  }
  const isKept = ({ id }: LayerRef) => !names.includes(id);
  const keptOnB = sideB(intent).filter(isKept);
  const orphaned = [
    ...(keptOnB.length === 0 ? ["compare"] : []),
    ...(names.includes(`${intent["chart:layer"]}`) ? ["chart"] : []),
  ];
  const strip = <Holder extends Unchecked>(holder: Holder): Holder => {
    const kept = { ...holder };
    for (const key of Object.keys(kept).filter(prefixOf)) {
      if ([...names, ...orphaned].some((name) => name === key || name === prefixOf(key)))
        delete kept[key];
    }
    return kept;
  };
  const thinned = { ...intent, layers: intent.layers.filter(isKept), "compare:layers": keptOnB };
  return mapLayers(strip(thinned), strip);
}

/** Moves both sides of the map by whole days. */
export function shift(intent: GeoIntent, days: number): GeoIntent {
  const moved = (window: TimeWindow): TimeWindow => {
    const ends = Object.entries(window).map(([end, text]) => [
      end,
      text && (isDate(text) ? formatDate : formatDateTime)(firstMoment(text) + days * DAY_MS),
    ]);
    return Object.fromEntries(ends);
  };
  const timeB = readFields(extensions.compare, intent)?.time;
  return {
    ...intent,
    time: moved(intent.time?.start ? intent.time : { instant: shownTimes(intent).a }),
    ...(timeB && { "compare:time": moved(timeB) }),
  };
}

/** Lays `changes` over an intent: key by key, and layer by layer on their ids. */
export function merge(intent: GeoIntent, changes: Unchecked): Unchecked {
  const merged: Unchecked = { ...intent, ...changes };
  if ("layers" in changes) merged.layers = mergeLayers(intent.layers, changes.layers);

  const uses = (name: string) =>
    Object.entries(changes).some(([key, value]) => prefixOf(key) === name && value != null);
  const layersB = sideB(intent);
  if (changes["compare:layers"] != null) {
    merged["compare:layers"] = mergeLayers(layersB, changes["compare:layers"]);
  } else if (layersB.length > 0 ? showsOneStack(intent) : uses("compare")) {
    // Two dates of the same layers are comparable only while both sides are drawn alike.
    merged["compare:layers"] = merged.layers;
  }
  if (uses("chart") && !readFields(extensions.chart, intent)) merged["chart:autoload"] ??= true;

  // Null for an extension's required key ends its use.
  const ended = ["compare:layers", "chart:layer"]
    .filter((key) => changes[key] === null)
    .map(prefixOf);
  return Object.fromEntries(
    Object.entries(merged).filter(([key]) => !ended.includes(prefixOf(key) ?? "")),
  );
}

function sideB(intent: GeoIntent): LayerRef[] {
  return readFields(extensions.compare, intent)?.layers ?? [];
}

function showsOneStack(intent: GeoIntent): boolean {
  const stackOf = (layers: LayerRef[]) => ({ ...geoIntentSchema.parse({}), layers });
  return differences(stackOf(intent.layers), stackOf(sideB(intent))).length === 0;
}

/** What is malformed passes through, to be refused with the rest of the intent. */
function mergeLayers(layers: LayerRef[], changes: unknown): unknown {
  if (!Array.isArray(changes) || !changes.every(isRecord)) return changes;
  const merged: Unchecked[] = [...layers];
  const isBase = ({ id }: Unchecked) => isBaseLayer(`${id}`);
  for (const change of changes) {
    const at = merged.findIndex(({ id }) => id === change.id);
    // To name a hidden layer and nothing else is to ask to see it.
    const shown = Object.keys(change).length === 1 && { visible: true };
    if (at >= 0) merged[at] = { ...merged[at], ...shown, ...change };
    else
      merged.splice(isBase(change) ? merged.findLastIndex(isBase) + 1 : merged.length, 0, change);
  }
  return merged;
}
