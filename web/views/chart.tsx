import { useState } from "react";
import VegaChart from "../chart/vega-chart.tsx";
import { titleOf } from "../ui/format.ts";
import { AskButton, Frame, startView, type ViewProps } from "./view.tsx";

function ChartView({ item, theme }: ViewProps<Record<string, unknown>>) {
  const { value, content: spec, rowsHandle: handle } = item;
  const [rows, setRows] = useState<number[]>([]);
  return (
    <Frame item={item} action={handle && <AskButton {...{ handle, rows }} />}>
      <VegaChart label={titleOf(value)} {...{ spec, theme }} selected={rows} onSelect={setRows} />
    </Frame>
  );
}

void startView(ChartView);
