import { z } from "zod";
import { Problem } from "../../../base/problem.ts";
import { count, cut } from "../../../base/text.ts";
import { storedTable } from "../../../duckdb/stored-table.ts";
import { MAX_DRAWN_ROWS } from "../../../map/tiles.ts";
import { Draft } from "../../../state/drafts.ts";
import type { ToolServices } from "../../../tools/services.ts";
import { defineTool, handle, handleOrText, type Tool } from "../../../tools/tool.ts";
import type { Value } from "../../../wire/values.ts";
import { FETCH_SECONDS, namesOverture, runQuery } from "../sql/run-query.ts";
import { fitSpec } from "./chart-fit.ts";
import { planChart } from "./chart-plan.ts";
import { chartRows } from "./chart-rows.ts";
import { checkCompiles, checkSafety } from "./chart-safety.ts";

const VEGA_LITE = "https://vega.github.io/schema/vega-lite/v6.json";
/** A small chart's stored spec also holds its rows, so that it opens anywhere. */
const MAX_EMBEDDED_ROWS = 2000;

export function chartTool(services: ToolServices): Tool {
  return defineTool({
    name: "chart",
    title: "Draw a chart",
    method: "Drew a chart",
    terse: true,
    roles: { spec: "chart" },
    readsOverture: namesOverture,
    description:
      "Chart the rows of a SELECT. Aggregate and sort in the SQL, then name columns in x, y and series.",
    input: z.object({
      sql: handleOrText(["table", "layer"], "A SELECT, or a table's handle"),
      mark: z.string().optional().describe("bar, line, area, point, histogram, arc, boxplot, rect"),
      x: z.string().optional(),
      y: z.string().optional(),
      series: z.string().optional().describe("Column to colour by"),
      title: z.string().optional(),
      spec: z
        .record(z.string(), z.unknown())
        .optional()
        .describe("Vega-Lite without data, if those will not do"),
      area: handle(["layer"], "As in query").optional(),
    }),
    stores: { rows: "table", spec: "json" },
    view: "chart",
    timeoutSeconds: services.config.QUERY_TIMEOUT_SECONDS + FETCH_SECONDS,
    async run({ sql, area, spec: given, title: longTitle, ...request }, context) {
      const { table, notes, remarks } =
        typeof sql === "string"
          ? await runQuery(services, { sql, area }, context)
          : { table: await storedTable(context.thread.values, sql), notes: [], remarks: [] };
      checkSize(table.rows);
      const title = longTitle && cut(longTitle, 120);
      const wanted =
        given && Object.keys(given).length > 0 ? given : await planChart(table, request, context);
      const spec = await fitSpec({ ...wanted, ...(title && { title }) }, table, context);
      await checkSafety(spec);
      await checkCompiles(spec);
      const values =
        table.rows <= MAX_EMBEDDED_ROWS
          ? await chartRows(context.engine, table, spec, context.signal)
          : undefined;

      return {
        message: [`Charted ${count(table.rows, "row")}.`, ...remarks].join(" "),
        rows:
          typeof sql === "string"
            ? Draft.parquet(table.file, { title, notes, show: false, previewRows: 10 })
            : undefined,
        spec: (stored: ReadonlyMap<string, Value>) => {
          const data = { name: stored.get("rows")?.name ?? table.name, values };
          return Draft.json({ $schema: VEGA_LITE, ...spec, data }, { title, previewRows: 0 });
        },
      };
    },
  });
}

function checkSize(rows: number): void {
  if (rows === 0) throw new Problem("not_found", "There are no rows to chart. Check the filters.");
  if (rows <= MAX_DRAWN_ROWS) return;
  throw new Problem(
    "too_large",
    `A chart takes ${count(MAX_DRAWN_ROWS, "row")} at most, not ${count(rows, "row")}. Aggregate with GROUP BY first.`,
  );
}
