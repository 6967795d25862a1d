import { acceptIntent, type Support } from "../accept.ts";
import { readFields } from "../extension.ts";
import { type Bbox, GEOGRAPHIC, type GeoIntent, type LayerRef, unwrapBbox } from "../intent.ts";
import { extensions, STANDARD_EXTENSIONS } from "../standard.ts";
import {
  firstMoment,
  formatDate,
  formatDateTime,
  isDate,
  shownInstant,
  type TimeWindow,
} from "../time.ts";
import { isBaseLayer } from "./layers.ts";
import { PROJECTIONS, WORLDVIEW_URL } from "./link.ts";

/** The lower and the upper edges of a colormap's bins. */
export interface BinEdges {
  min: number[];
  max: number[];
}

export interface WriteOptions extends Pick<Support, "hasLayer" | "suggestLayers"> {
  /** Asks Worldview to hide most of its controls. */
  embed?: boolean;
  /** Worldview ignores a min or max that is not a bin's edge; with this they are moved to one. */
  binEdges?: (layerId: string) => BinEdges | undefined;
  now?: number;
}

export interface WrittenLink {
  url: string;
  /** What the intent holds that the link does not, and what was assumed. */
  notes: string[];
}

type Parameters = Record<string, string | number | boolean | undefined>;

interface Writing extends WriteOptions {
  notes: Set<string>;
  crs: string;
}

/** The permalink that shows an intent. Throws a `Refusal` for one that Worldview cannot take. */
export function writeWorldviewLink(input: unknown, options: WriteOptions = {}): WrittenLink {
  const intent = acceptIntent(input, {
    ...options,
    extensions: STANDARD_EXTENSIONS,
    crs: [...PROJECTIONS.keys()],
  });
  const { bbox, crs } = intent.viewport;
  const writing = { ...options, notes: new Set<string>(), crs };
  const t = writeInstant(writing, intent.time);
  if (!t) writing.notes.add("With no date, Worldview opens on today, which is still mostly empty.");
  const parameters: Parameters = {
    p: crs === GEOGRAPHIC ? undefined : PROJECTIONS.get(crs),
    v: writeBbox(writing, bbox),
    l: writeLayers(writing, intent.layers),
    t,
    ...writeCompare(writing, intent, t),
    ...writeChart(writing, intent),
    em: options.embed || undefined,
  };
  const query = Object.entries(parameters)
    .flatMap(([name, value]) => (value === undefined ? [] : `${name}=${encode(String(value))}`))
    .join("&");
  return { url: `${WORLDVIEW_URL}?${query}`, notes: [...writing.notes] };
}

/** Worldview's own separators stay readable. */
function encode(value: string): string {
  const wellFormed = value.replace(/\p{Surrogate}/gu, "\uFFFD");
  return encodeURIComponent(wellFormed).replace(/%(2C|3B|3D)/g, decodeURIComponent);
}

function writeBbox({ crs }: Writing, bbox: Bbox | null | undefined): string | undefined {
  return bbox ? (crs === GEOGRAPHIC ? unwrapBbox(bbox) : bbox).join() : undefined;
}

function writeTime(text: string | null | undefined): string | undefined {
  if (!text) return undefined;
  return isDate(text) ? text : formatDateTime(firstMoment(text)).replace("T", "-T");
}

function writeInstant({ notes }: Writing, window?: TimeWindow | null): string | undefined {
  if (window?.end) notes.add(`Worldview shows no ranges, so the link opens on ${window.end}.`);
  return writeTime(shownInstant(window));
}

function writeCompare(writing: Writing, intent: GeoIntent, t: string | undefined): Parameters {
  const compare = readFields(extensions.compare, intent);
  if (!compare) return {};
  return {
    ca: compare.active_side === "A",
    l1: writeLayers(writing, compare.layers),
    // Left out, it would be a week before now rather than side A's date.
    t1: writeInstant(writing, compare.time) ?? t ?? formatDate(writing.now ?? Date.now()),
    cm: compare.mode,
    cv: compare.value,
  };
}

function writeChart(writing: Writing, intent: GeoIntent): Parameters {
  const chart = readFields(extensions.chart, intent);
  if (!chart) return {};
  return {
    cha: true,
    chl: chart.layer,
    chc: writeBbox(writing, chart.area),
    cht: writeTime(chart.time?.start),
    cht2: writeTime(chart.time?.end),
    chch: chart.autoload || undefined,
  };
}

function writeLayers(writing: Writing, layers: LayerRef[]): string {
  const seen = new Set<string>();
  let baseAbove: string | undefined;
  const entries = layers.toReversed().flatMap((layer) => {
    const { id } = layer;
    if (!isWritable(writing, id, /^\s*$|[,()]/)) return [];
    if (seen.has(id)) {
      writing.notes.add(`Worldview shows a layer once, so only the top ${id} was kept.`);
      return [];
    }
    seen.add(id);
    if (isBaseLayer(id)) baseAbove = id;
    else if (baseAbove) writing.notes.add(`Worldview draws ${baseAbove} beneath every overlay.`);
    const modifiers = writeModifiers(writing, layer);
    return modifiers ? `${id}(${modifiers})` : id;
  });
  return entries.join();
}

function writeModifiers(writing: Writing, layer: LayerRef): string {
  const { palettes, style, min, max, squash } = readFields(extensions.rasterStyling, layer) ?? {};
  const opacity = layer.opacity ?? 1;
  const hasPalettes =
    palettes?.some(Boolean) && palettes.every((id) => isWritable(writing, id, /[,;()]/));
  return [
    !layer.visible && "hidden",
    opacity < 1 && `opacity=${opacity}`,
    hasPalettes && `palette=${palettes?.join(";")}`,
    style && isWritable(writing, style, /[,()]/) && `style=${style}`,
    min != null && `min=${snap(writing, layer.id, "min", min)}`,
    max != null && `max=${snap(writing, layer.id, "max", max)}`,
    squash && "squash=true",
  ]
    .filter(Boolean)
    .join();
}

/** A link has no way to escape its separators. */
function isWritable({ notes }: Writing, name: string, forbidden: RegExp): boolean {
  if (!forbidden.test(name)) return true;
  notes.add(`"${name}" cannot be written in a link and was left out.`);
  return false;
}

function snap(
  { binEdges, notes }: Writing,
  id: string,
  end: keyof BinEdges,
  limit: number,
): number {
  const gap = (edge: number) => Math.abs(edge - limit);
  const [edge] = binEdges?.(id)?.[end].toSorted((a, b) => gap(a) - gap(b)) ?? [];
  if (edge === undefined) {
    notes.add(`${id}: Worldview ignores a limit that is not an edge of one of the layer's bins.`);
  } else if (edge !== limit) {
    notes.add(`${id}: ${end} ${limit} became ${edge}, the nearest edge of a bin.`);
  }
  return edge ?? limit;
}
