import { z } from "zod";
import { Problem } from "../../../base/problem.ts";
import { cut } from "../../../base/text.ts";
import { needsSpatial } from "../../../duckdb/extensions.ts";
import { selectToParquet } from "../../../duckdb/parquet.ts";
import { type StoredTable, storedTable } from "../../../duckdb/stored-table.ts";
import { whyUnset } from "../../../sources/raster/datasets.ts";
import { measuresOf } from "../../../sources/statistics/measures.ts";
import { Draft } from "../../../state/drafts.ts";
import type { ToolServices } from "../../../tools/services.ts";
import { defineTool, handle, type Tool } from "../../../tools/tool.ts";
import { titleOf } from "../../../transcript/titles.ts";
import { coloured } from "../ground/coloured.ts";
import { accountFor } from "./apportion/account.ts";
import { byPeople } from "./apportion/by-people.ts";
import { amountsOf } from "./apportion/columns.ts";
import { overlay } from "./apportion/overlay.ts";
import { apportioned, columnsOf, leftOut } from "./apportion/results.ts";
import { checkRows, hasAreas, labelColumns } from "./layers.ts";

const MAX_ROWS = 500_000;
const MAX_COLUMNS = 100;
const STEPS = 6;

export function apportionTool({ config, engine }: ToolServices): Tool {
  return defineTool({
    name: "apportion",
    title: "Share out counts",
    method: "Shared out {columns} from {from} to {to}",
    description:
      "Move counts from one set of areas to another that does not line up with it, such as tracts to wards or a circle. Margins (_moe) go along. Not for rates or medians.",
    input: z.object({
      from: handle(["layer"], "Areas with the counts"),
      to: handle(["layer"], "Areas to give them to"),
      columns: z.array(z.string()).min(1).max(MAX_COLUMNS),
      by: z
        .enum(["area", "population"])
        .default("area")
        .describe("population suits counts of people or homes"),
    }),
    stores: { apportioned: "layer", left_out: "layer" },
    view: "map",
    offered: "on_demand",
    unavailable: () => (engine.spatial ? undefined : needsSpatial("Sharing out counts")),
    timeoutSeconds: 600,
    async run({ columns, by, ...input }, context) {
      const { values } = context.thread;
      const from = checked(await storedTable(values, input.from));
      const to = checked(await storedTable(values, input.to));
      const amounts = amountsOf(from, columns, await measuresOf([input.from], { values, engine }));

      const unset = by === "population" && whyUnset(config, "POPULATION_URL");
      if (unset) throw unset;

      let done = 0;
      const onStep = () => context.progress(++done, STEPS);
      const byArea = await overlay(from, to, context, onStep);
      // The raster's own progress fills the step that it is read in.
      const progress = (read: number, total: number) =>
        context.progress(done + read / (total + 1), STEPS);
      const shares =
        by === "area" ? byArea : await byPeople(byArea, config, { ...context, progress });
      const sharing = { from, to, amounts, ...shares };
      const { select, renamed } = apportioned(sharing);
      const files = {
        apportioned: await selectToParquet(select, context),
        leftOut: await selectToParquet(leftOut(sharing), context),
      };
      onStep();
      const { message, doubts } = await accountFor(sharing, files, by, context);
      for (const doubt of doubts) context.doubt(doubt);
      onStep();

      const named = cut(amounts.map(({ column }) => column).join(", "), 60);
      return {
        message: [message, renamed].filter(Boolean).join(" "),
        apportioned: Draft.parquet(files.apportioned, {
          title: `${named} in ${titleOf(input.to)}`,
          style: await coloured(files.apportioned, { color_by: amounts[0]?.column }, context),
          previewRows: 10,
          previewColumns: [
            ...labelColumns(to),
            ...columnsOf(amounts).slice(0, 12),
            "covered_share",
          ],
        }),
        left_out: Draft.parquet(files.leftOut, {
          title: `${named} outside ${titleOf(input.to)}`,
          show: false,
          previewRows: 0,
        }),
      };
    },
  });
}

function checked(table: StoredTable): StoredTable {
  checkRows(table, MAX_ROWS);
  if (hasAreas(table)) return table;
  throw new Problem("no_areas", `${table.name} has no areas, and both layers must.`, {
    fixHint: "join_table adds points up by area. buffer_m makes areas of points and lines.",
  });
}
