import { Refusal } from "../app.ts";
import { withFields } from "../extension.ts";
import {
  type Bbox,
  GEOGRAPHIC,
  GEOUI_VERSION,
  type GeoIntent,
  type LayerRef,
  unwrapBbox,
} from "../intent.ts";
import { type Chart, type Compare, extensions, STANDARD_EXTENSIONS } from "../standard.ts";
import { DAY_MS, firstMoment, formatDate, formatDateTime, lastMoment, parseTime } from "../time.ts";
import { findWorldviewLink, PROJECTIONS } from "./link.ts";
import { readLayers, readNumber, readProducts } from "./read-layers.ts";
import { currentId } from "./retired.ts";

export interface ReadLink {
  intent: GeoIntent;
  /** What the link holds that the intent does not, and what was assumed. */
  notes: string[];
}

interface Reading {
  query: URLSearchParams;
  notes: Set<string>;
  crs: string;
}

const MAX_LINK_LENGTH = 32_000;
const START_UP_LAYERS = "Coastlines_15m,MODIS_Terra_CorrectedReflectance_TrueColor";

/** Parameters that change what is seen but have no place in an intent. */
const UNCARRIED = {
  r: "rotation",
  ab: "animation",
  e: "natural events",
  s: "location marker",
  tr: "tour",
};

/** Reads a permalink of any age, whole or as its query string. An unknown layer id is kept. */
export function readWorldviewLink(link: string, now = Date.now()): ReadLink {
  const query = queryOf(link.trim());
  const projection = query.get("p") ?? query.get("switch");
  const crs = [...PROJECTIONS].find(([, name]) => name === projection)?.[0] ?? GEOGRAPHIC;
  const reading = { query, notes: new Set<string>(), crs };

  const bbox = readBbox(reading, query.has("v") ? "v" : "map");
  const instant = readTime(reading, query.has("t") ? "t" : "time");
  const products = query.has("l") ? null : query.get("products");
  const layers =
    products === null
      ? readLayers(query.get("l") ?? START_UP_LAYERS, reading.notes)
      : readProducts(products, query.get("palettes") ?? "", reading.notes);
  const core: GeoIntent = {
    geoui_version: GEOUI_VERSION,
    geoui_extensions: STANDARD_EXTENSIONS.map(({ uri }) => uri),
    viewport: { ...(bbox && { bbox }), crs },
    ...(instant && { time: { instant } }),
    layers,
  };
  const compared = withFields(extensions.compare, core, readCompare(reading, layers, now));
  const intent = withFields(extensions.chart, compared, readChart(reading));

  for (const [name, feature] of Object.entries(UNCARRIED)) {
    const value = query.get(name);
    if (value && value !== "off" && value !== "false" && readNumber(value) !== 0) {
      reading.notes.add(`An intent cannot hold the link's ${feature}.`);
    }
  }
  return { intent, notes: [...reading.notes] };
}

function queryOf(link: string): URLSearchParams {
  if (link.length > MAX_LINK_LENGTH) {
    throw new Refusal("invalid_intent", `A link has at most ${MAX_LINK_LENGTH} characters.`);
  }
  const isQuery = /^(\?|\w+=)/.test(link);
  const [address = "", ...rest] = (isQuery ? link.replace(/^\??/, "?") : link).split("?");
  if (!isQuery && !findWorldviewLink(`${address}?v=`)) {
    const example = "https://worldview.earthdata.nasa.gov/?v=…&l=…&t=…";
    throw new Refusal("invalid_intent", `That is not a Worldview link, which reads ${example}`);
  }
  // A link copied from a page's source still has its ampersands escaped.
  return new URLSearchParams(rest.join("?").replace(/#.*/, "").replaceAll("&amp;", "&"));
}

function readBbox({ query, notes, crs }: Reading, name: string): Bbox | undefined {
  const text = query.get(name);
  if (!text) return undefined;
  const numbers = text.split(",").map((part) => readNumber(part) ?? Number.NaN);
  const [west = Number.NaN, south = Number.NaN, east = Number.NaN, north = Number.NaN] = numbers;
  const given: Bbox = [west, south, east, north];
  const bbox = crs === GEOGRAPHIC ? unwrapBbox(given) : given;
  const isOffGlobe = crs === GEOGRAPHIC && (south > 90 || north < -90);
  if (numbers.length === 4 && bbox[0] <= bbox[2] && south <= north && !isOffGlobe) return bbox;
  notes.add(`"${name}" is not an extent and was left out.`);
  return undefined;
}

/** Worldview writes `2024-03-05-T14:20:00Z`; links typed by hand drop a zero or double the Z. */
function readTime({ query, notes }: Reading, name: string): string | undefined {
  const text = query.get(name)?.trim();
  if (!text) return undefined;
  const iso = text
    .replace(/-T/i, "T")
    .replace(/Z+$/i, "Z")
    .replace(/(:\d+) (?=\d\d:?\d\d$)/, "$1+")
    .replace(/(?<=[-T:])\d(?!\d)/g, "0$&");
  const time = parseTime(iso);
  if (time !== undefined) return iso.includes(":") ? formatDateTime(time) : iso;
  notes.add(`"${name}" is not a date and was left out.`);
  return undefined;
}

function readCompare(reading: Reading, sideA: LayerRef[], now: number): Compare | null {
  const { query, notes } = reading;
  if (!query.has("ca")) return null;
  const listed = query.get("l1");
  const layers = listed === null ? structuredClone(sideA) : readLayers(listed, notes);
  if (layers.length === 0) {
    notes.add("The comparison was left out, because its side B has no layers.");
    return null;
  }
  const instant = readTime(reading, "t1");
  if (!instant) notes.add("Side B has no date, so it is a week before today, as in Worldview.");
  return {
    layers,
    active_side: query.get("ca") === "false" ? "B" : "A",
    time: { instant: instant ?? formatDate(now - 7 * DAY_MS) },
    mode: extensions.compare.fields.shape.mode.safeParse(query.get("cm")).data ?? "swipe",
    value: Math.round(Math.min(Math.max(readNumber(query.get("cv")) ?? 50, 0), 100)),
  };
}

function readChart(reading: Reading): Chart | null {
  const { query, notes } = reading;
  if (query.get("cha") !== "true") return null;
  const layer = query.get("chl")?.trim();
  if (!layer) {
    notes.add("The chart was left out, because it names no layer.");
    return null;
  }
  const [start, end = start] = [readTime(reading, "cht"), readTime(reading, "cht2")]
    .filter((text) => text !== undefined)
    .sort(
      (a, b) => Number(firstMoment(a) > lastMoment(b)) - Number(firstMoment(b) > lastMoment(a)),
    );
  return {
    layer: currentId(layer),
    area: readBbox(reading, "chc"),
    time: start ? { start, end } : undefined,
    autoload: query.get("chch") === "true",
  };
}
