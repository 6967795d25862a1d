import PlotlyChart from "../chart/plotly-chart.tsx";
import type { PlotlyFigure } from "../chart/plotly-figure.ts";
import { titleOf } from "../ui/format.ts";
import { AskButton, Frame, startView, type ViewProps } from "./view.tsx";

function PlotlyView({ item, theme }: ViewProps<PlotlyFigure>) {
  return (
    <Frame item={item} action={<AskButton handle={item.handle} />}>
      <PlotlyChart label={titleOf(item.value)} figure={item.content} theme={theme} />
    </Frame>
  );
}

void startView(PlotlyView);
