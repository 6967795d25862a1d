import { createWriteStream } from "node:fs";
import { pipeline } from "node:stream/promises";
import { createGzip } from "node:zlib";
import { selectToParquet } from "../../duckdb/parquet.ts";
import { identifier } from "../../duckdb/sql.ts";
import { columnNames } from "../../formats/columns/names.ts";
import { TYPES_MEMBER } from "../../formats/json/records.ts";
import { type Part, readFile } from "../../formats/reading/read.ts";
import { Draft } from "../../state/drafts.ts";
import { fileNameFor } from "./download.ts";
import { everyRow } from "./every-row.ts";
import { tooLarge } from "./problems.ts";
import type { Feed, Field, Filter, LinkJob, Row } from "./service.ts";

const SQL_TYPES = { text: "VARCHAR", number: "DOUBLE", date: "TIMESTAMP", boolean: "BOOLEAN" };

/**
 * Writes a feed's rows as a file that states their types and system, and reads that as an upload is
 * read. So shapes are mended, marks for no data found, and the reading can be corrected.
 */
export async function readFeed(
  feed: Feed,
  title: string,
  filter: Filter,
  job: LinkJob,
): Promise<Part> {
  const { fields = [], hasShapes } = feed;
  const { MAX_UPLOAD_MB } = job.config;
  const refuse = (size: string) =>
    tooLarge(
      size,
      job,
      fields.map(({ name }) => name),
    );
  const types = new Map(fields.map(({ name, type }) => [name, type]));
  let characters = 0;

  async function* text(): AsyncGenerator<string> {
    let system: string | undefined;
    // The mark leaves no doubt of the encoding.
    yield '\uFEFF{"type":"FeatureCollection","features":[';
    for await (const { rows, crs } of everyRow(feed, filter, job, refuse)) {
      const lines = `${characters ? "," : ""}\n${rows.map(lineOf).join(",\n")}`;
      characters += lines.length;
      if (characters > MAX_UPLOAD_MB * 1e6)
        throw refuse(`over ${MAX_UPLOAD_MB} MB, the most that is loaded (MAX_UPLOAD_MB)`);
      // A number that came as text is too long to be held exactly as anything else.
      for (const [name, type] of types)
        if (
          type === "number" &&
          rows.some(({ properties }) => typeof properties[name] === "string")
        )
          types.delete(name);
      system = crs;
      yield lines;
    }
    yield `\n],${JSON.stringify({ crs: system, [TYPES_MEMBER]: Object.fromEntries(types) }).slice(1)}\n`;
  }
  const path = await job.scratch("json.gz");
  await pipeline(text(), createGzip({ level: 1 }), createWriteStream(path));

  const named = { name: title, title };
  if (characters === 0)
    return { draft: Draft.parquet(await noRows(fields, hasShapes, job), named) };
  // A service's own word on its shapes' system stands.
  const reading = hasShapes ? { ...job.reading, crs: undefined } : job.reading;
  const [part] = await readFile(
    { path, name: fileNameFor(title, ".json.gz") },
    { ...job, reading },
  );
  if (part?.draft.content.type !== "parquet") throw new Error("A feed was not read as a table");
  return { draft: Draft.parquet(part.draft.content.file, { ...part.draft.options, ...named }) };
}

/** Esri's shapes are left for the reader's worker to convert. */
function lineOf({ properties, shape }: Row): string {
  const isGeoJson = shape === null || (shape !== undefined && "type" in shape);
  return JSON.stringify(
    isGeoJson
      ? { type: "Feature", properties, geometry: shape }
      : { attributes: properties, geometry: shape },
  );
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
