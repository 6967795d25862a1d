import { z } from "zod";
import { Problem } from "../../../base/problem.ts";
import { count } from "../../../base/text.ts";
import { identifier, readParquet } from "../../../duckdb/sql.ts";
import { pointAt } from "../../../geometry/shapes.ts";
import { wkb } from "../../../geometry/wkb.ts";
import { splitName } from "../../../sources/gazetteer/lookup.ts";
import { addressOf, QUALITIES } from "../../../sources/geocoder/grade.ts";
import { type Located, locateAddresses } from "../../../sources/geocoder/index.ts";
import { describeSource } from "../../../sources/overture/selection.ts";
import { Draft } from "../../../state/drafts.ts";
import type { ToolServices } from "../../../tools/services.ts";
import { defineTool, handle, type Tool } from "../../../tools/tool.ts";
import type { Value } from "../../../wire/values.ts";
import { type Addition, withShapes } from "./with-shapes.ts";

const MAX_ROWS = 10_000;

const MEANINGS = {
  exact: "number and street found",
  close: "found, but the spelling, town or postcode differs",
  street: "the street only",
  ambiguous: "several candidates, so not placed",
  none: "not found, so not placed",
};

export function geocodeTable(services: ToolServices): Tool {
  return defineTool({
    name: "geocode_table",
    title: "Locate the addresses",
    method: "Located the rows of {table}",
    readsOverture: () => true,
    description:
      "Locates a table's street addresses. Every row is kept, with a match_quality of exact, close, street, ambiguous or none.",
    input: z.object({
      table: handle(["table", "layer"], "Handle of the table"),
      columns: z
        .array(z.string())
        .min(1)
        .describe('The address column, or its parts in order: ["street", "city", "state", "zip"]'),
      near: z.string().max(300).optional().describe("The town or region, if the rows do not say"),
    }),
    stores: { located: "layer" },
    view: "map",
    offered: "with_files",
    openWorld: true,
    timeoutSeconds: 900,
    async run({ table, columns, near }, context) {
      const { engine, signal, progress } = context;
      if ((table.table?.rows ?? 0) > MAX_ROWS)
        throw new Problem(
          "too_large",
          `At most ${count(MAX_ROWS, "row")} can be located at once. Split ${table.name} with query.`,
        );
      const parts = columns.map(
        (name) => `nullif(trim(${identifier(columnOf(table, name))}::VARCHAR), '')`,
      );
      const file = await context.thread.values.file(table);
      const rows = await engine.rows<{ address: string }>(
        `SELECT concat_ws(', ', ${parts.join(", ")}) AS address FROM ${readParquet(file)}`,
        { signal },
      );
      const results = await locateAddresses(
        services,
        rows.map(({ address }) => address),
        {
          near: near ? splitName(near) : undefined,
          signal,
          progress,
        },
      );

      const sources = new Map(
        results.flatMap(({ source }) => (source ? [[source.name, source]] : [])),
      );
      for (const source of sources.values()) context.credit(source);
      const tally = QUALITIES.map((quality) => ({
        quality,
        rows: results.filter((result) => result.quality === quality).length,
      }))
        .filter(({ rows }) => rows > 0)
        .map(({ quality, rows }) => `${count(rows, quality, quality)} (${MEANINGS[quality]})`);
      const placed = results.filter(({ point }) => point).length;
      const doubtful = results.filter(({ quality }) => quality !== "exact").length;
      const notes = [
        `Placed ${placed.toLocaleString("en-US")} of ${count(results.length, "row")}: ${tally.join(", ") || "none"}.`,
        ...(doubtful > 0
          ? [
              `${count(doubtful, "row is", "rows are")} doubtful (match_quality <> 'exact'); match_note says why.`,
            ]
          : []),
      ];
      const credited = [...sources.values()].map(describeSource).join("; ");
      return {
        message: [...notes, ...(credited ? [`Source: ${credited}.`] : [])].join(" "),
        located: Draft.parquet(await withShapes(table, matchColumns(results), context), {
          title: `${table.title ?? table.name}, located`,
          notes,
          previewColumns: ["matched_address", "match_quality"],
          previewRows: 3,
        }),
      };
    },
  });
}

function columnsOf({ table }: Value): string[] {
  return (table?.columns ?? []).map(({ name }) => name);
}

function columnOf(table: Value, wanted: string): string {
  const found = columnsOf(table).find((name) => name.toLowerCase() === wanted.trim().toLowerCase());
  if (found) return found;
  throw new Problem(
    "unknown_column",
    `${table.name} has no column ${JSON.stringify(wanted)}. It has: ${columnsOf(table).join(", ")}.`,
  );
}

function matchColumns(results: Located[]): Addition {
  return {
    columns: {
      match_quality: "VARCHAR",
      matched_address: "VARCHAR",
      match_note: "VARCHAR",
      match_source: "VARCHAR",
    },
    rows: results.map(({ quality, point, note, source }) => ({
      cells: [quality, point && addressOf(point), note, point && source?.name],
      shape: point && wkb(pointAt(point.centre)),
    })),
  };
}
