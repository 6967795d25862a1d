import { z } from "zod";
import { selectToParquet } from "../../duckdb/parquet.ts";
import { readParquet } from "../../duckdb/sql.ts";
import { Draft } from "../../state/drafts.ts";
import { defineTool } from "../../tools/tool.ts";
import type { Value } from "../../wire/values.ts";
import { itemsOf, namedValues, record, sharedInput } from "./data.ts";

export const createDataTable = defineTool({
  name: "create_data_table",
  title: "Lay out a table",
  description: "Show records as a table. For stored data give data_uri, never the rows.",
  input: z.object({
    data: z.union([z.array(record), record]).optional(),
    ...sharedInput,
    subtitle: z.string().max(300).optional(),
  }),
  stores: { table: "table" },
  view: "table",
  offered: "on_demand",
  async run(input, context) {
    const named = await namedValues(input, context);
    const options = { title: input.title, previewRows: 3 };
    const message = "Made the table.";
    if (named.length === 0 || !named.every(hasCells)) {
      return { message, table: Draft.records(await itemsOf(input.data, named, context), options) };
    }
    const files = await Promise.all(named.map((value) => context.thread.values.file(value)));
    const selects = files.map(
      (file) => `SELECT COLUMNS(lambda name: name <> 'geometry') FROM ${readParquet(file)}`,
    );
    const file = await selectToParquet(selects.join(" UNION ALL BY NAME "), context);
    return { message, table: Draft.parquet(file, options) };
  },
});

/** Such a table is copied by DuckDB, and so may have any number of rows. */
function hasCells({ table }: Value): boolean {
  return Boolean(table?.rows && table.columns.some(({ name }) => name !== "geometry"));
}
