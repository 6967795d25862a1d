import { skipToken, useQuery } from "@tanstack/react-query";
import { dequal } from "dequal/lite";
import { X } from "lucide-react";
import { lazy, Suspense, useMemo, useState } from "react";
import { messageOf } from "../../../src/base/problem.ts";
import type { Chart } from "../../../src/geoui/standard.ts";
import type { GibsSeries, SeriesQuery } from "../../../src/wire/gibs.ts";
import { api } from "../../client/api.ts";
import { useTheme } from "../../store/theme.ts";
import { currentThread } from "../../threads/current.ts";
import { Button, IconButton } from "../../ui/button.tsx";
import { Empty, Loading, Notice } from "../../ui/status.tsx";
import { setChart } from "./edits.ts";
import { layerQuery } from "./queries.ts";

const VegaChart = lazy(() => import("../../chart/vega-chart.tsx"));

/** A layer's mean over an area, by date. */
export default function SeriesCard({ chart, query }: { chart: Chart; query: SeriesQuery }) {
  // A chart with no area follows the view, and reading many tiles on every pan would be rude.
  const [asked, setAsked] = useState(chart.autoload ? query : null);
  const title = useQuery(layerQuery(query.layer)).data?.title ?? query.layer;
  const { data, error, isLoading, refetch } = useQuery({
    queryKey: ["gibs-series", asked],
    queryFn: asked ? ({ signal }) => readSeries(asked, signal) : skipToken,
    staleTime: Number.POSITIVE_INFINITY,
  });
  const setEnd = (end: "start" | "end", date: string) => {
    const time = { start: query.start, end: query.end, [end]: date };
    if (date >= "1900" && time.start <= time.end)
      currentThread().map.edit(setChart({ ...chart, time }));
  };
  return (
    <section className="card map-series" aria-label={`Chart of ${title}`}>
      <header>
        <h3 className="grow">{title}</h3>
        <IconButton
          small
          icon={X}
          label="Close the chart"
          onClick={() => currentThread().map.edit(setChart(null))}
        />
      </header>
      <div className="map-time">
        {(["start", "end"] as const).map((end) => (
          <label key={end}>
            <span className="hint">{end === "start" ? "From" : "to"}</span>{" "}
            <input
              type="date"
              defaultValue={query[end].slice(0, 10)}
              onBlur={({ target }) =>
                target.value !== target.defaultValue && setEnd(end, target.value)
              }
              onKeyDown={({ key, currentTarget }) => key === "Enter" && currentTarget.blur()}
            />
          </label>
        ))}
      </div>
      {isLoading && <Loading>Reading NASA's images</Loading>}
      {error && (
        <Notice
          tone="danger"
          action={
            <Button small onClick={() => refetch()}>
              Try again
            </Button>
          }
        >
          {messageOf(error)}
        </Notice>
      )}
      {data && <Series series={data} />}
      {!dequal(asked, query) && (
        <Button variant="primary" small onClick={() => setAsked(query)}>
          {asked ? "Chart the present view" : "Draw the chart"}
        </Button>
      )}
    </section>
  );
}

function readSeries({ layer, area, start, end }: SeriesQuery, signal: AbortSignal) {
  const query = { area: area.join(), start, end };
  return api("GET /gibs/layers/:layer/series", { layer, query, signal });
}

function Series({ series }: { series: GibsSeries }) {
  const theme = useTheme((state) => state.theme);
  const spec = useMemo(() => specOf(series), [series]);
  const hasValues = series.rows.some(({ mean }) => mean !== null);
  return (
    <>
      {hasValues ? (
        <div className="map-series-plot">
          <Suspense fallback={<Loading>Drawing</Loading>}>
            <VegaChart label={`Mean ${series.title} by date`} spec={spec} theme={theme} />
          </Suspense>
        </div>
      ) : (
        <Empty>No pixel in this area has a value on these dates.</Empty>
      )}
      <p className="hint">{[series.method, ...series.notes].join(" ")}</p>
    </>
  );
}

/** The mean as a line, in a band as wide as its precision. Days with no value break the line. */
function specOf({ rows, units }: GibsSeries): Record<string, unknown> {
  const values = rows.map(({ time, mean, precision, coverage }) => {
    const [low, high] = [-1, 1].map((sign) =>
      mean === null ? null : mean + sign * (precision ?? 0),
    );
    return { time, date: time, mean, low, high, precision, coverage };
  });
  const title = units ? `Mean (${units})` : "Mean";
  const y = { type: "quantitative", title, scale: { zero: false } };
  const tooltip = [
    { field: "date", title: "Date" },
    { field: "mean", title, format: ".4~r" },
    { field: "precision", title: "Give or take", format: ".2~r" },
    { field: "coverage", title: "Area with a value", format: ".0%" },
  ];
  return {
    data: { values },
    encoding: {
      x: {
        field: "time",
        type: "temporal",
        title: null,
        scale: { type: "utc" },
        axis: { tickCount: 5 },
      },
    },
    layer: [
      {
        mark: { type: "area", opacity: 0.2, tooltip: false },
        encoding: { y: { ...y, field: "low" }, y2: { field: "high" } },
      },
      { mark: { type: "line", point: true }, encoding: { y: { ...y, field: "mean" }, tooltip } },
    ],
  };
}
