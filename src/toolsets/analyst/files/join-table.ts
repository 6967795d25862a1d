import { z } from "zod";
import { describeTable, type Job, selectToParquet } from "../../../duckdb/parquet.ts";
import { numbered, ROW, storedTable } from "../../../duckdb/stored-table.ts";
import { Draft } from "../../../state/drafts.ts";
import type { ToolServices } from "../../../tools/services.ts";
import { defineTool, handle, handleOrText, type Tool } from "../../../tools/tool.ts";
import type { Bbox } from "../../../wire/values.ts";
import { findBoundaries } from "./boundaries.ts";
import { accountFor, describeJoin } from "./join-account.ts";
import { byBoundary, byRow, type Join, pairs, report } from "./join-results.ts";
import { matchKeys } from "./match-keys.ts";
import { matchLocations } from "./match-locations.ts";

const columns = z.array(z.string());

export function joinTableTool(services: ToolServices): Tool {
  return defineTool({
    name: "join_table",
    title: "Join to boundaries",
    method: "Joined {table} to {boundaries}",
    readsOverture: () => true,
    description:
      "Put a table on boundaries by code, name or location. Counts rows per boundary, and lists rows that did not match.",
    input: z.object({
      table: handle(["table", "layer"], "Handle"),
      boundaries: handleOrText(
        ["layer"],
        "A layer, or country, state, county, locality, neighborhood",
      ),
      on: columns
        .max(2)
        .optional()
        .describe("Key column, then its state column if needed. Omit for location"),
      boundary_on: columns.max(2).optional(),
      sum: columns.optional().describe("Columns to add up"),
      keep: z.enum(["boundaries", "rows"]).optional().describe("What a result row is"),
      fixes: columns.optional().describe('Chosen candidates: ["Cok=Cook"]'),
      area: handle(["layer"], "Where a level is wanted").optional(),
    }),
    stores: { joined: "layer", join_report: "table" },
    view: "map",
    offered: "with_files",
    openWorld: true,
    timeoutSeconds: 600,
    async run({ on = [], boundary_on: boundaryOn = [], sum = [], fixes = [], ...input }, context) {
      const { values } = context.thread;
      const table = await storedTable(values, input.table);
      const extent = on.length || boundaryOn.length ? undefined : table.bbox;
      const within = input.area ? await values.file(input.area) : extent && [extent];
      const boundaries = await findBoundaries(services, input.boundaries, within, context);
      const links = extent
        ? await matchLocations(table, boundaries, context)
        : await matchKeys(table, boundaries, { on, boundaryOn, fixes }, context);

      const join = { table, boundaries, links };
      const keepsRows = input.keep === "rows";
      const faults = { sharing: links.by === "key" && !keepsRows && sum.length === 0 };
      const account = await accountFor(join, context);
      const notes = describeJoin(join, account, faults);
      const joined = await selectToParquet(
        keepsRows ? byRow(join) : byBoundary(join, sum),
        context,
      );
      const flagged = await selectToParquet(report(join, faults), context);
      return {
        message: notes.join(" "),
        joined: Draft.parquet(joined, {
          title: `${input.table.title ?? table.name} on ${boundaries.name}`,
          notes,
          frame:
            account.filled < boundaries.rows ? await extentOfMatches(join, context) : undefined,
          previewRows: 10,
        }),
        join_report: Draft.parquet(flagged, {
          title: "Rows to check",
          previewRows: 10,
          previewColumns: ["row", "status", "value", "candidates"],
        }),
      };
    },
  });
}

/** One state's figures should not be shown on a map of the whole country. */
async function extentOfMatches({ boundaries, links }: Join, job: Job): Promise<Bbox | undefined> {
  const select = `SELECT geometry FROM ${numbered(boundaries)} WHERE ${ROW} IN (SELECT boundary FROM ${pairs(links)})`;
  return (await describeTable(await selectToParquet(select, job), job)).facts.bbox;
}
