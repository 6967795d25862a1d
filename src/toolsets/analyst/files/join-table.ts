import { z } from "zod";
import { describeTable, type Job, selectToParquet } from "../../../duckdb/parquet.ts";
import { numbered, ROW, type StoredTable, storedTable } from "../../../duckdb/stored-table.ts";
import { withWaters } from "../../../sources/overture/waters.ts";
import { measuresOf } from "../../../sources/statistics/measures.ts";
import { refuseSum } from "../../../sources/statistics/sums.ts";
import { Draft } from "../../../state/drafts.ts";
import type { ToolServices } from "../../../tools/services.ts";
import {
  defineTool,
  handle,
  handleOrText,
  type Tool,
  type ToolContext,
} from "../../../tools/tool.ts";
import { BUILT_IN_TITLES, titleOf } from "../../../transcript/titles.ts";
import type { Bbox } from "../../../wire/values.ts";
import { accountFor, describeJoin } from "./join/account.ts";
import { findBoundaries } from "./join/boundaries.ts";
import { type MatchRequest, matchKeys } from "./join/match-keys.ts";
import { matchLocations } from "./join/match-locations.ts";
import { withCountiesOfTheTable } from "./join/outlines.ts";
import { byBoundary, byRow, type Join, report, withoutRows } from "./join/results.ts";
import type { Boundaries } from "./join/schemes.ts";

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
        .max(3)
        .optional()
        .describe(
          "Key column, then its state column if needed; or a code's parts. Omit for location",
        ),
      boundary_on: columns.max(2).optional(),
      sum: columns.optional().describe("Columns to add up"),
      keep: z.enum(["boundaries", "rows"]).optional().describe("What a result row is"),
      fixes: columns.optional().describe('Chosen candidates: ["Cok=Cook"]'),
      area: handle(["layer"], "Where a level is wanted").optional(),
    }),
    stores: { joined: "layer", join_summary: "json", without_rows: "table", join_report: "table" },
    view: "map",
    offered: "with_files",
    openWorld: true,
    timeoutSeconds: 600,
    async run({ on = [], boundary_on: boundaryOn = [], sum = [], fixes = [], ...input }, context) {
      const { values } = context.thread;
      const table = await storedTable(values, input.table);
      const measureOf = await measuresOf([input.table], { values, engine: context.engine });
      for (const column of sum) refuseSum(column, measureOf);
      const extent = on.length || boundaryOn.length ? undefined : table.bbox;
      const within = input.area ? await values.file(input.area) : extent && [extent];
      const boundaries = await findBoundaries(services, input.boundaries, within, context);
      const keepsRows = input.keep === "rows";
      const sharing = keepsRows ? "kept" : sum.length > 0 ? "added up" : "a fault";
      const join = extent
        ? await joinByLocation(services, table, boundaries, context)
        : await joinByKey(services, table, boundaries, { on, boundaryOn, fixes, sharing }, context);

      const account = await accountFor(join, context);
      const { message, notes, doubts } = describeJoin(join, account);
      for (const doubt of doubts) context.doubt(doubt);
      const write = (select: string) => selectToParquet(select, context);
      const joined = await write(keepsRows ? byRow(join) : byBoundary(join, sum));
      const hasEmpty = account.summary.without_rows > 0;
      return {
        message,
        joined: Draft.parquet(joined, {
          title: `${titleOf(input.table)} on ${BUILT_IN_TITLES.get(boundaries.name) ?? boundaries.name}`,
          notes,
          frame: hasEmpty ? await extentOfMatches(join, context) : undefined,
          previewRows: 10,
        }),
        join_summary: Draft.json(account.summary, { title: "The join in figures", previewRows: 0 }),
        without_rows: hasEmpty
          ? Draft.parquet(await write(withoutRows(join)), {
              title: "Boundaries with no rows",
              previewRows: 0,
            })
          : undefined,
        join_report: Draft.parquet(await write(report(join)), {
          title: "Rows to check",
          previewRows: 10,
          previewColumns: ["row", "status", "value", "candidates"],
        }),
      };
    },
  });
}

async function joinByLocation(
  { overture }: ToolServices,
  table: StoredTable,
  boundaries: Boundaries,
  context: ToolContext,
): Promise<Join> {
  const waters = await withWaters(overture, boundaries.file, boundaries.sources, context);
  const { facts } = await describeTable(waters.file, context);
  const shapes = { ...boundaries, ...facts, file: waters.file };
  const links = await matchLocations(table, boundaries, shapes, context);
  return {
    table,
    boundaries,
    links: { ...links, notes: waters.notes, doubts: [...links.doubts, ...waters.doubts] },
  };
}

async function joinByKey(
  { gazetteer }: ToolServices,
  table: StoredTable,
  boundaries: Boundaries,
  request: MatchRequest,
  context: ToolContext,
): Promise<Join> {
  const links = await matchKeys(table, boundaries, request, context);
  const earlier = await withCountiesOfTheTable(gazetteer, boundaries, links.named, context);
  return earlier
    ? { table, boundaries: earlier, links: await matchKeys(table, earlier, request, context) }
    : { table, boundaries, links };
}

/** One state's figures should not be shown on a map of the whole country. */
async function extentOfMatches({ boundaries, links }: Join, job: Job): Promise<Bbox | undefined> {
  const select = `SELECT geometry FROM ${numbered(boundaries)} WHERE ${ROW} IN (SELECT boundary FROM ${links.pairs})`;
  return (await describeTable(await selectToParquet(select, job), job)).facts.bbox;
}
