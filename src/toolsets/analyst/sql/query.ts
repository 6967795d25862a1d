import { z } from "zod";
import { count, cut } from "../../../base/text.ts";
import { MACRO_SIGNATURES } from "../../../duckdb/macros.ts";
import { STATISTICS_SIGNATURES } from "../../../duckdb/statistics-macros.ts";
import { Draft } from "../../../state/drafts.ts";
import type { ToolServices } from "../../../tools/services.ts";
import { defineTool, handle, type Tool } from "../../../tools/tool.ts";
import { FETCH_SECONDS, namesOverture, runQuery } from "./run-query.ts";

const SPATIAL = `Longitude first; ST_Area, ST_Distance and the like are refused, so use ${MACRO_SIGNATURES}. A geometry column is mapped.`;

export function queryTool(services: ToolServices): Tool {
  const spatial = services.engine.spatial ? SPATIAL : "ST_ functions are not installed.";
  return defineTool({
    name: "query",
    title: "Query the data",
    method: "Ran a query",
    terse: true,
    readsOverture: namesOverture,
    isScratch: ({ scratch }) => scratch === true,
    description: `Run one DuckDB SELECT over the sources and stored tables (FROM places_1), and store the result as a new table. ${spatial} ${STATISTICS_SIGNATURES}.`,
    input: z.object({
      sql: z.string(),
      limit: z.number().int().min(0).optional().describe("Rows to preview; all are stored"),
      area: handle(["layer"], "Where to read overture_ tables").optional(),
      title: z.string().optional(),
      scratch: z.boolean().optional().describe("Only to look: no card or layer"),
    }),
    stores: { rows: "table" },
    view: "table",
    timeoutSeconds: services.config.QUERY_TIMEOUT_SECONDS + FETCH_SECONDS,
    async run({ sql, limit = 20, area, title }, context) {
      const { table, notes, remarks } = await runQuery(services, { sql, area }, context);
      const sentences = [
        `${count(table.rows, "row")}.`,
        table.rows === 0 &&
          "A value spelt otherwise in the data also gives none; list_sources shows the real ones.",
        ...remarks,
      ];
      return {
        message: sentences.filter(Boolean).join(" "),
        rows: Draft.parquet(table.file, {
          title: title && cut(title, 120),
          notes,
          previewRows: limit,
          show: table.bbox !== undefined,
        }),
      };
    },
  });
}
