import Plotly from "plotly.js-dist-min";
import { useEffect, useRef, useState } from "react";
import { messageOf } from "../../src/base/problem.ts";
import { Failed } from "../ui/status.tsx";
import { currentLook } from "./look.ts";
import { defuse, type PlotlyFigure, themeTemplate } from "./plotly-figure.ts";
import "./chart.css";

interface PlotlyChartProps {
  label: string;
  figure: PlotlyFigure;
  /** The theme that the page has now. A change draws the chart again. */
  theme: "light" | "dark";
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
      { ...layout, template: themeTemplate(currentLook()), width: undefined, height: undefined },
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
