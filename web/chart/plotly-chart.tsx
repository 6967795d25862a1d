import Plotly, { type Config, type Data, type Layout } from "plotly.js-dist-min";
import { useEffect, useRef, useState } from "react";
import { messageOf } from "../../src/base/problem.ts";
import { SERIES_COLORS } from "../../src/map/chart-theme.ts";
import { Failed } from "../ui/status.tsx";
import { currentLook } from "./look.ts";
import "./chart.css";

/** What `create_plotly_chart` stores. */
export interface PlotlyFigure {
  data: Data[];
  layout?: Partial<Layout>;
  config?: Partial<Config>;
}

interface PlotlyChartProps {
  label: string;
  figure: PlotlyFigure;
  /** The theme that the page has now. A change draws the chart again. */
  theme: "light" | "dark";
}

/** A copy in which nothing is markup or a picture to fetch. Plotly reads some HTML in any text. */
function defuse(figure: PlotlyFigure): PlotlyFigure {
  return JSON.parse(JSON.stringify(figure), (key, value) => {
    if (key === "images" || (key === "source" && typeof value === "string")) return undefined;
    // Line breaks and <extra> are how hover templates are laid out.
    return typeof value === "string" ? value.replaceAll(/<(?!br>|\/?extra>)/gi, "&lt;") : value;
  });
}

function themeTemplate(): Layout["template"] {
  const { font, soft, line, axis } = currentLook();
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

export default function PlotlyChart({ label, figure, theme }: PlotlyChartProps) {
  const frame = useRef<HTMLElement>(null);
  const [failure, setFailure] = useState<string>();
  useEffect(() => {
    if (!frame.current) return;
    const element = frame.current.appendChild(document.createElement("div"));
    element.dataset.theme = theme;
    const { data, layout, config } = defuse(figure);
    const resizing = new ResizeObserver(() => element.offsetParent && Plotly.Plots.resize(element));
    Plotly.newPlot(
      element,
      data,
      { ...layout, template: themeTemplate(), width: undefined, height: undefined },
      {
        staticPlot: config?.staticPlot,
        displayModeBar: config?.displayModeBar ?? "hover",
        displaylogo: false,
        showSendToCloud: false,
      },
    ).then(
      () => resizing.observe(element),
      (error: unknown) => setFailure(messageOf(error)),
    );
    return () => {
      resizing.disconnect();
      Plotly.purge(element);
      element.remove();
    };
  }, [figure, theme]);

  if (failure) {
    return <Failed>This chart could not be drawn. {failure}</Failed>;
  }
  return <figure ref={frame} className="chart" aria-label={label} />;
}
