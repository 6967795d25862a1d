import { selectToParquet } from "../../duckdb/parquet.ts";
import { identifier } from "../../duckdb/sql.ts";
import { columnNames } from "../../formats/columns/names.ts";
import { type Part, readFile } from "../../formats/reading/read.ts";
import { Draft } from "../../state/drafts.ts";
import { fileNameFor } from "./download.ts";
import { gather } from "./gather.ts";
import type { Feed, Field, Filter, LinkJob } from "./service.ts";

const SQL_TYPES = { text: "VARCHAR", number: "DOUBLE", date: "TIMESTAMP", boolean: "BOOLEAN" };

/** Every row of a feed, read as a file of them would be, but with the types that the service declares. */
export async function readFeed(
  feed: Feed,
  title: string,
  filter: Filter,
  job: LinkJob,
): Promise<Part> {
  const { path, rows, columns, inexact, crs = job.reading.crs } = await gather(feed, filter, job);
  const { fields = [] } = feed;
  const named = { name: title, title };
  if (rows === 0) return { draft: Draft.parquet(await noRows(fields, feed.hasShapes, job), named) };

  const names = columnNames(columns, feed.hasShapes ? ["geometry"] : []);
  const types = fields.flatMap(({ name, type }) => {
    const column = names[columns.indexOf(name)];
    return column && type && type !== "boolean" && !inexact.has(name)
      ? [[column, type] as const]
      : [];
  });
  const reading = { ...job.reading, encoding: "utf-8", crs, types: Object.fromEntries(types) };
  const [part] = await readFile(
    { path, name: fileNameFor(title, ".json.gz") },
    { ...job, reading },
  );
  if (part?.draft.content.type !== "parquet") throw new Error("A feed was not read as a table");
  return { draft: Draft.parquet(part.draft.content.file, { ...part.draft.options, ...named }) };
}

function noRows(fields: Field[], hasShapes: boolean, job: LinkJob): Promise<string> {
  const names = columnNames(
    fields.map(({ name }) => name),
    ["geometry"],
  );
  const columns = fields.map(
    ({ type = "text" }, at) => `NULL::${SQL_TYPES[type]} AS ${identifier(names[at] ?? "")}`,
  );
  if (hasShapes || columns.length === 0) columns.push("NULL::GEOMETRY AS geometry");
  return selectToParquet(`SELECT ${columns} LIMIT 0`, job);
}
