import type { z } from "zod";
import { Refusal } from "./app.ts";
import { type Extension, keysOf, prefixOf, rawFields, withFields } from "./extension.ts";
import {
  GEOGRAPHIC,
  GEOUI_VERSION,
  type GeoIntent,
  geoIntentSchema,
  layerRefSchema,
} from "./intent.ts";
import { layerIds, mapLayers } from "./standard.ts";

/** What an app can show. */
export interface Support {
  extensions: readonly Extension[];
  /** Default: any. */
  crs?: readonly string[];
  /** Default: any id will do. */
  hasLayer?: (id: string) => boolean;
  /** Ids to offer in place of an unknown one. */
  suggestLayers?: (id: string) => string[];
}

type Holder = Record<string, unknown>;

const MAX_LAYERS = 200;
const MAX_DEPTH = 32;

/**
 * Checks an incoming intent, or throws a `Refusal`. What comes back has no nulls, every default,
 * and the URI of every supported extension.
 */
export function acceptIntent(input: unknown, support: Support): GeoIntent {
  if (!isObject(input)) throw invalid("An intent is a JSON object with viewport, time and layers.");
  const given = withoutNulls(input, 0);
  const layers = [given.layers, given["compare:layers"]].flat().filter(isObject);
  if (layers.length > MAX_LAYERS) throw invalid(`An intent holds at most ${MAX_LAYERS} layers.`);
  const core = parse(geoIntentSchema, given, "");

  refuseForeignPrefixes([given, ...layers], support.extensions);
  const onIntent = support.extensions.filter(({ scope }) => scope === "intent");
  const onLayers = support.extensions.filter(({ scope }) => scope === "layer");
  const layerKeys = [...Object.keys(layerRefSchema.shape), ...onLayers.flatMap(keysOf)];
  const intentKeys = [...Object.keys(geoIntentSchema.shape), ...onIntent.flatMap(keysOf)];
  refuseStrayKeys(given, intentKeys, "An intent", layerKeys);
  refuseStrayKeys(given.viewport, ["bbox", "crs"], "A viewport");
  for (const layer of layers) refuseStrayKeys(layer, layerKeys, "A layer");
  for (const key of ["time", "compare:time", "chart:time"]) {
    refuseStrayKeys(given[key], ["instant", "start", "end"], key);
  }

  const intent = mapLayers(checkFields(core, onIntent), (layer) => checkFields(layer, onLayers));
  checkViewport(intent, support);
  checkLayerIds(intent, support);
  const geoui_extensions = support.extensions.map(({ uri }) => uri);
  return { ...intent, geoui_version: GEOUI_VERSION, geoui_extensions };
}

function invalid(message: string): Refusal {
  return new Refusal("invalid_intent", message);
}

function isObject(value: unknown): value is Holder {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** Null means absent, and so does a time with nothing in it. */
function withoutNulls(holder: Holder, depth: number): Holder {
  const clean = (value: unknown, level: number): unknown => {
    if (level > MAX_DEPTH) throw invalid(`An intent nests at most ${MAX_DEPTH} levels deep.`);
    if (Array.isArray(value)) return value.map((item) => clean(item, level + 1));
    return isObject(value) ? withoutNulls(value, level + 1) : value;
  };
  const isBlankTime = (key: string, value: unknown) =>
    /(^|:)time$/.test(key) && isObject(value) && Object.values(value).every((end) => end == null);
  // What an extension of the app's own holds may give null a meaning, so it is left as it is.
  const isOurs = (key: string) => [undefined, "compare", "chart"].includes(prefixOf(key));
  return Object.fromEntries(
    Object.entries(holder)
      .filter(([key, value]) => value != null && !isBlankTime(key, value))
      .map(([key, value]) => [key, isOurs(key) ? clean(value, depth) : value]),
  );
}

function parse<Schema extends z.ZodType>(
  schema: Schema,
  value: unknown,
  prefix: string,
): z.output<Schema> {
  const result = schema.safeParse(value, {
    error: ({ input }) => (input === undefined ? "required" : undefined),
  });
  if (result.success) return result.data;
  const faults = result.error.issues
    .slice(0, 5)
    .map(({ path, message }) => `${prefix}${path.join(".")}: ${message}`);
  throw invalid(`${faults.join("; ")}.`);
}

function refuseForeignPrefixes(holders: Holder[], extensions: readonly Extension[]): void {
  const supported = extensions.map(({ name }) => name);
  const used = new Set(holders.flatMap((holder) => Object.keys(holder).map(prefixOf)));
  const foreign = [...used].filter((prefix) => prefix !== undefined && !supported.includes(prefix));
  if (foreign.length === 0) return;
  throw new Refusal(
    "unsupported_extension",
    `This app has no extension ${foreign.join(", ")}. It supports: ${supported.join(", ") || "none"}.`,
  );
}

/** The published schemas would ignore a misplaced key, and the map would quietly stay as it was. */
function refuseStrayKeys(
  holder: unknown,
  known: string[],
  subject: string,
  layerKeys: string[] = [],
): void {
  const stray = isObject(holder) && Object.keys(holder).find((key) => !known.includes(key));
  if (!stray) return;
  if (layerKeys.includes(stray)) throw invalid(`"${stray}" belongs on an entry of layers.`);
  throw invalid(`${subject} has no field "${stray}". Its fields are: ${known.join(", ")}.`);
}

function checkFields<Target extends Holder>(holder: Target, extensions: Extension[]): Target {
  return extensions.reduce((checked, extension) => {
    const fields = rawFields(extension, holder);
    const parsed = fields && parse(extension.fields, fields, `${extension.name}:`);
    return withFields(extension, checked, parsed);
  }, holder);
}

function checkViewport({ viewport: { bbox, crs } }: GeoIntent, support: Support): void {
  if (support.crs && !support.crs.includes(crs)) {
    const message = `This app cannot show ${crs}. It supports: ${support.crs.join(", ")}.`;
    throw new Refusal("unsupported_value", message);
  }
  // A window may reach past the poles, but one wholly beyond them has its axes swapped.
  if (crs === GEOGRAPHIC && bbox && (bbox[1] > 90 || bbox[3] < -90)) {
    const message = "viewport.bbox is off the globe. The order is west, south, east, north.";
    throw new Refusal("unsupported_value", message);
  }
}

function checkLayerIds(intent: GeoIntent, { hasLayer, suggestLayers }: Support): void {
  const unknown = hasLayer ? layerIds(intent).filter((id) => !hasLayer(id)) : [];
  if (unknown.length === 0) return;
  const sentences = unknown.slice(0, 5).map((id) => {
    const offers = suggestLayers?.(id) ?? [];
    return `There is no layer "${id}".${offers.length > 0 ? ` Try: ${offers.join(", ")}.` : ""}`;
  });
  throw new Refusal("unknown_layer", sentences.join(" "));
}
