import type { UseQueryResult } from "@tanstack/react-query";
import { lazy, type ReactNode } from "react";
import type { BoundChart } from "../../src/wire/rows.ts";
import type { Value } from "../../src/wire/values.ts";
import { Figures } from "../chart/figures.tsx";
import { Picture } from "../chart/picture.tsx";
import { isFigure } from "../chart/plotly-figure.ts";
import { imageLegend } from "../map/render/legend.ts";
import { LegendView } from "../map/render/legend-view.tsx";
import { useTheme } from "../store/theme.ts";
import { useThread, useValue } from "../threads/current.ts";
import { titleOf } from "../ui/format.ts";
import { Empty, Failed, Loading } from "../ui/status.tsx";
import { useFixed, useJson, usePictureUrl } from "../values/content.ts";
import { shapeOf } from "../values/shape.ts";
import { LinkedTable } from "./linked-table.tsx";
import { useChartSelection } from "./selection.ts";

const VegaChart = lazy(() => import("../chart/vega-chart.tsx"));
const PlotlyChart = lazy(() => import("../chart/plotly-chart.tsx"));

function once<Data>(query: UseQueryResult<Data>, render: (data: Data) => ReactNode): ReactNode {
  if (query.data) return render(query.data);
  if (!query.error) return <Loading>Reading…</Loading>;
  return <Failed onRetry={query.refetch}>{query.error.message}</Failed>;
}

function ChartView({ value, withRows }: { value: Value; withRows: boolean }) {
  const chart = useFixed("GET /threads/:id/values/:name/chart", {
    id: useThread(({ id }) => id),
    name: value.name,
  });
  const table = useValue(chart.data?.table);
  return once(
    chart,
    ({ spec }) => table && <LinkedChart label={titleOf(value)} {...{ spec, table, withRows }} />,
  );
}

function LinkedChart({
  label,
  spec,
  table,
  withRows,
}: {
  label: string;
  spec: BoundChart["spec"];
  table: Value;
  withRows: boolean;
}) {
  const theme = useTheme((state) => state.theme);
  const [rows, onChange] = useChartSelection(table);
  return (
    <>
      <VegaChart {...{ label, spec, theme }} selected={rows} onSelect={onChange} />
      {withRows && <LinkedTable value={table} linked={{ rows, onChange }} />}
    </>
  );
}

function FigureView({ value }: { value: Value }) {
  const theme = useTheme((state) => state.theme);
  return once(
    useJson(value),
    (stored) =>
      isFigure(stored.value) && (
        <PlotlyChart label={titleOf(value)} figure={stored.value} theme={theme} />
      ),
  );
}

function CardView({ value }: { value: Value }) {
  return once(useJson(value), (stored) => <Figures card={stored.value} />);
}

function DocumentView({ value }: { value: Value }) {
  return once(useJson(value), (stored) => (
    <textarea
      className="panel-document"
      aria-label={titleOf(value)}
      readOnly
      value={JSON.stringify(stored.value, null, 2)}
    />
  ));
}

function PictureView({ value }: { value: Value }) {
  const caption = [value.image?.date, value.image?.credit].filter(Boolean).join(" · ");
  const scale = value.image?.legend;
  const legend = scale && <LegendView legend={imageLegend(scale)} />;
  return <Picture url={usePictureUrl(value)} label={titleOf(value)} {...{ caption, legend }} />;
}

interface ValueViewProps {
  value: Value;
  /** Whether a chart has its table beside it. */
  withRows: boolean;
}

export function ValueView({ value, withRows }: ValueViewProps) {
  if (value.hash === null)
    return <Empty>This result was removed to save space. Ask again to remake it.</Empty>;
  if (value.table) return <LinkedTable value={value} />;
  switch (shapeOf(value)) {
    case "image":
      return <PictureView value={value} />;
    case "chart":
      return <ChartView value={value} withRows={withRows} />;
    case "figure":
      return <FigureView value={value} />;
    case "card":
      return <CardView value={value} />;
    default:
      return <DocumentView value={value} />;
  }
}
