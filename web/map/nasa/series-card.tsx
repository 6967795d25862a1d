import { skipToken, useQuery } from "@tanstack/react-query";
import { dequal } from "dequal/lite";
import { X } from "lucide-react";
import { useState } from "react";
import { messageOf } from "../../../src/base/problem.ts";
import type { Chart } from "../../../src/geoui/standard.ts";
import type { GibsSeries, SeriesQuery } from "../../../src/wire/gibs.ts";
import { api } from "../../client/api.ts";
import { Button, IconButton } from "../../ui/button.tsx";
import { Empty, Loading, Notice } from "../../ui/status.tsx";
import { mapDocument } from "../document.ts";
import { setChart } from "./edits.ts";
import { layerPath, layerQuery } from "./queries.ts";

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
    if (date >= "1900" && time.start <= time.end) mapDocument.edit(setChart({ ...chart, time }));
  };
  return (
    <section className="card map-series" aria-label={`Chart of ${title}`}>
      <header>
        <h3 className="grow">{title}</h3>
        <IconButton
          small
          icon={X}
          label="Close the chart"
          onClick={() => mapDocument.edit(setChart(null))}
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
  return api<GibsSeries>(`${layerPath(layer)}/series`, { query, signal });
}

function Series({ series }: { series: GibsSeries }) {
  const hasValues = series.rows.some(({ mean }) => mean !== null);
  return (
    <>
      {hasValues ? (
        <div className="map-series-plot" />
      ) : (
        <Empty>No pixel in this area has a value on these dates.</Empty>
      )}
      <p className="hint">{[series.method, ...series.notes].join(" ")}</p>
    </>
  );
}
