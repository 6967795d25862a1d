import { loader } from "vega";
import type { EmbedOptions } from "vega-embed";
import type { Config } from "vega-lite";
import { isRecord } from "../../src/base/json.ts";
import { DATA_COLORS } from "../../src/map/chart-theme.ts";
import type { ChartLook } from "./look.ts";
import { rowsOf, type Spec } from "./vega-selection.ts";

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

export function namesOn(name: string, spec: Spec): number {
  const channel = encodingOf(spec)[name];
  if (!isRecord(channel) || channel.type !== "nominal") return 0;
  return new Set(rowsOf(spec).map((row) => row[String(channel.field)])).size;
}

/** The pixels that keep an axis's names from overlapping. The chart scrolls if it must. */
export function roomFor(axis: "x" | "y", spec: Spec): number {
  const step = Math.max(NAME_PIXELS, BAR_PIXELS * namesOn(`${axis}Offset`, spec));
  return namesOn(axis, spec) && Math.min(namesOn(axis, spec) * step + 70, MAX_PIXELS);
}

/** A chart that scrolls has its scale on top, where it is seen first. */
export function themeConfig(
  look: ChartLook,
  { scrolls = false, namesFit = false, size = 11.5 },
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
