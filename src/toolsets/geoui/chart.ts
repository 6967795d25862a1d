import { dequal } from "dequal/lite";
import { Problem } from "../../base/problem.ts";
import type { GeoIntent } from "../../geoui/intent.ts";
import { chartQuery } from "../../map/intent.ts";
import type { Gibs } from "../../sources/gibs/index.ts";
import { Draft } from "../../state/drafts.ts";
import type { ToolContext } from "../../tools/tool.ts";
import { GIBS_CREDIT } from "../../wire/gibs.ts";

interface ReadChart {
  /** With the chart's area and dates spelt out, so that it stays put when the map moves. */
  intent: GeoIntent;
  /** The chart's rows, to be stored as a table. */
  series?: Draft;
  lines: string[];
}

/** Reads the values behind a chart that is new or changed. If `lenient`, a failure is only said. */
export async function readChart(
  gibs: Gibs,
  wanted: GeoIntent,
  current: GeoIntent,
  { signal, credit, lenient }: ToolContext & { lenient: boolean },
): Promise<ReadChart> {
  const query = chartQuery(wanted);
  if (!query) return { intent: wanted, lines: [] };
  const { area, start, end } = query;
  const intent = { ...wanted, "chart:area": area, "chart:time": { start, end } };
  if (dequal(query, chartQuery(current))) return { intent, lines: [] };
  try {
    const { layer, title, units, rows, method, notes } = await gibs.series(query, signal);
    credit({ name: `NASA GIBS: ${layer}`, credit: GIBS_CREDIT, note: method });
    const options = {
      title: units ? `${title}, ${units}` : title,
      notes: [method, ...notes],
      previewRows: 12,
      previewColumns: ["time", "mean", "precision", "coverage"],
    };
    return { intent, series: Draft.records(rows, options), lines: [method, ...notes] };
  } catch (error) {
    if (!lenient || !(error instanceof Problem)) throw error;
    return { intent, lines: [`The chart is not drawn. ${error.message}`] };
  }
}
