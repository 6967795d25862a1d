import { z } from "zod";
import { readParquet } from "../../duckdb/sql.ts";
import { Draft } from "../../state/drafts.ts";
import { selectToParquet } from "../../state/tables.ts";
import { defineTool } from "../tool.ts";
import { itemsOf, namedValues, record, sharedInput } from "./data.ts";

export const createDataTable = defineTool({
  name: "create_data_table",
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
    const message = "The table is shown to the user.";
    if (named.length === 0 || !named.every(({ table }) => table?.rows)) {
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
