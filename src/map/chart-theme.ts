import type { Config } from "vega-lite";
import { CATEGORY_COLORS } from "./look.ts";

/** As on the map, but with grey for its indigo, which is lost on the dark theme. */
export const SERIES_COLORS = [...CATEGORY_COLORS.slice(0, -1), "#8c8c8c"];

/** The colours of a chart's data: the same in either theme, and in a saved picture. */
export const DATA_COLORS = {
  mark: { color: "#1a8a87" },
  range: { category: SERIES_COLORS, ramp: { scheme: "viridis" }, heatmap: { scheme: "viridis" } },
} satisfies Config;
