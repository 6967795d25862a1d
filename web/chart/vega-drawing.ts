import { loader } from "vega";
import type { EmbedOptions } from "vega-embed";
import type { Config } from "vega-lite";
import { isRecord } from "../../src/base/json.ts";
import { DATA_COLORS } from "../../src/map/chart-theme.ts";
import type { ChartLook } from "./look.ts";
import { rowsOf, type Spec } from "./vega-selection.ts";

const TEXT_SIZE = 11.5;
const AXIS_PIXELS = 70;
const NAME_PIXELS = 18;
const BAR_PIXELS = 8;
/** About the longest canvas that browsers draw. Past it, some names are left out. */
export const MAX_PIXELS = 16_000;

function encodingOf({ encoding }: Spec): Spec {
  return isRecord(encoding) ? encoding : {};
}

/** Vega-Lite can fit only a single view to its frame. */
export function isOneView(spec: Spec): boolean {
  const isFaceted = ["facet", "row", "column"].some((channel) => channel in encodingOf(spec));
  return ("mark" in spec || "layer" in spec) && !isFaceted;
}

function namesIn(name: string, spec: Spec): unknown[] {
  const channel = encodingOf(spec)[name];
  if (!isRecord(channel) || channel.type !== "nominal") return [];
  return [...new Set(rowsOf(spec).map((row) => row[String(channel.field)]))];
}

export const namesOn = (name: string, spec: Spec) => namesIn(name, spec).length;

/** The pixels that keep an axis's names from overlapping. The chart scrolls if it must. */
export function roomFor(axis: "x" | "y", spec: Spec): number {
  const step = Math.max(NAME_PIXELS, BAR_PIXELS * namesOn(`${axis}Offset`, spec));
  return namesOn(axis, spec) && Math.min(namesOn(axis, spec) * step + AXIS_PIXELS, MAX_PIXELS);
}

/** The pixels that the names along the bottom need to stand level. */
export function levelRoom(spec: Spec, size = TEXT_SIZE): number {
  const names = namesIn("x", spec);
  const longest = names.reduce<number>((most, name) => Math.max(most, String(name).length), 0);
  return names.length * (longest * 0.56 + 0.6) * size + AXIS_PIXELS;
}

/** Names are slanted only for want of room. */
export function withLevelNames(spec: Spec, width: number, size?: number): Spec {
  if (namesOn("x", spec) === 0 || levelRoom(spec, size) > width) return spec;
  const config = isRecord(spec.config) ? spec.config : {};
  return { ...spec, config: { ...config, axisXDiscrete: { labelAngle: 0 } } };
}

/** A chart that scrolls has its scale on top, where it is seen first. */
export function themeConfig(
  look: ChartLook,
  { scrolls = false, namesFit = false, size = TEXT_SIZE },
): Config {
  const { font, ink, soft, line, axis } = look;
  const text = {
    labelColor: soft,
    titleColor: soft,
    labelFontSize: size,
    titleFontSize: size + 0.5,
  };
  return {
    font,
    background: "transparent",
    view: { stroke: null },
    mark: { ...DATA_COLORS.mark, tooltip: true },
    text: { color: ink },
    bar: { cornerRadiusEnd: 2 },
    title: { color: ink, subtitleColor: soft, anchor: "start", fontSize: 13, fontWeight: 600 },
    axis: {
      ...text,
      titleFontWeight: 500,
      titlePadding: 10,
      gridColor: line,
      domainColor: axis,
      tickColor: axis,
    },
    axisQuantitative: { tickCount: 6 },
    axisDiscrete: { labelOverlap: true },
    // Slanted names are measured by their upright boxes, which overlap long before the names do.
    axisXDiscrete: { labelOverlap: !namesFit },
    axisX: { orient: scrolls ? "top" : "bottom" },
    legend: text,
    header: text,
    range: DATA_COLORS.range,
  };
}

/** A spec may name no address to load from, or to link to. */
const closedLoader = {
  ...loader(),
  sanitize: () => Promise.reject(new Error("Charts load nothing from elsewhere.")),
};

export const CLOSED: EmbedOptions = {
  mode: "vega-lite",
  // Interprets expressions, since the content security policy forbids compiling them.
  ast: true,
  actions: false,
  defaultStyle: false,
  loader: closedLoader,
};
