import type { Config, Data, Layout } from "plotly.js-dist-min";
import { isRecord } from "../../src/base/json.ts";
import { SERIES_COLORS } from "../../src/map/chart-theme.ts";
import type { ChartLook } from "./look.ts";

/** What `create_plotly_chart` stores. */
export interface PlotlyFigure {
  data: Data[];
  layout?: Partial<Layout>;
  config?: Partial<Config>;
}

export const isFigure = (stored: unknown): stored is PlotlyFigure =>
  isRecord(stored) && Array.isArray(stored.data);

/** A copy in which nothing is markup or a picture to fetch. Plotly reads some HTML in any text. */
export function defuse(figure: PlotlyFigure): PlotlyFigure {
  return JSON.parse(JSON.stringify(figure), (key, value) => {
    if (key === "images" || (key === "source" && typeof value === "string")) return undefined;
    // Line breaks and <extra> are how hover templates are laid out.
    return typeof value === "string" ? value.replaceAll(/<(?!br>|\/?extra>)/gi, "&lt;") : value;
  });
}

export function themeTemplate({ font, soft, line, axis }: ChartLook): Layout["template"] {
  const axes = { gridcolor: line, linecolor: axis, zerolinecolor: axis, automargin: true };
  return {
    layout: {
      font: { family: font, color: soft },
      colorway: SERIES_COLORS,
      paper_bgcolor: "rgba(0,0,0,0)",
      plot_bgcolor: "rgba(0,0,0,0)",
      margin: { t: 40, r: 16, b: 40, l: 48 },
      xaxis: axes,
      yaxis: axes,
    },
  };
}
