import { open } from "node:fs/promises";
import { posix } from "node:path";
import { messageOf, Problem } from "../../base/problem.ts";
import { createWorkerPool, type WorkerPool } from "../../base/workers.ts";
import { gunzip, unzip } from "../archive.ts";
import { readFlatGeobuf, readGeoPackage, readShapefile } from "../gdal/read.ts";
import { readParquetFile } from "../parquet/read.ts";
import { stored } from "./grid.ts";
import { type ImportJob, newFolder } from "./job.ts";
import { MAX_PARTS, quoted, someNames, type Table } from "./table.ts";

/** By a file's first bytes, in hex. Anything else is taken for text. */
const SIGNATURES = {
  zip: /^504b0[35]0[46]/,
  gzip: /^1f8b/,
  parquet: /^50415231/,
  geopackage: /^53514c69746520666f726d6174203300/,
  flatgeobuf: /^66676203/,
  image: /^(89504e47|ffd8ff|49492[ab]00|4d4d002[ab])/,
  shp: /^0000270a/,
  xls: /^d0cf11e0/,
  sequence: /^1e7b/,
  pdf: /^25504446/,
};

export type Format = keyof typeof SIGNATURES | "text";

const DATA_MEMBER =
  /\.(shp|csv|tsv|xlsx?|ods|(geo|topo)?json[ls]?|ndjson|(geo)?parquet|gpkg|km[lz]|gpx|fgb)$/i;
const WANTED_MEMBER = new RegExp(
  String.raw`${DATA_MEMBER.source}|\.(shx|dbf|prj|cpg|txt)$|^content\.xml$|^xl/(\w+\.xml|_rels/.*|worksheets/[^/]*)$`,
  "i",
);
/** A spreadsheet is an archive, and may itself come in one. */
const MAX_ARCHIVE_DEPTH = 2;

type Parsers = typeof import("./worker.ts");
let pool: WorkerPool<Parsers> | undefined;

function parsers(): WorkerPool<Parsers> {
  pool ??= createWorkerPool<Parsers>(new URL("./worker.ts", import.meta.url), {
    maxThreads: 4,
  });
  return pool;
}

export async function formatOf(file: string): Promise<Format> {
  const handle = await open(file);
  const { buffer, bytesRead } = await handle.read(Buffer.alloc(16)).finally(() => handle.close());
  const start = buffer.toString("hex", 0, bytesRead);
  const found = Object.entries(SIGNATURES).find(([, signature]) => signature.test(start));
  return (found?.[0] as Format | undefined) ?? "text";
}

/** Every sheet or layer of a file. An error's message completes "… cannot be read." */
export async function readTables(file: string, job: ImportJob, depth = 0): Promise<Table[]> {
  const format = await formatOf(file);
  if ((format === "zip" || format === "gzip") && depth === MAX_ARCHIVE_DEPTH) {
    throw new Error("It has archives within archives. Unpack it first.");
  }
  switch (format) {
    case "text":
      return readText(file, job);
    case "sequence":
      // RFC 7464 allows no other encoding.
      return readText(file, { ...job, reading: { encoding: "utf-8", ...job.reading } });
    case "zip":
      return readZip(file, job, depth + 1);
    case "gzip":
      return readTables(await gunzip(file, job), job, depth + 1);
    case "parquet":
      return readParquetFile(file, job);
    case "geopackage":
      return readGeoPackage(file, job);
    case "flatgeobuf":
      return readFlatGeobuf(file, job);
    case "shp":
      throw new Error(
        "It is one part of a shapefile. Bring its .shp, .shx, .dbf and .prj together.",
      );
    case "xls":
      return readSpreadsheet(file, "xls", job);
    default:
      throw new Error(
        `It is ${format === "pdf" ? "a PDF" : "a packed image"}. Bring its table as CSV or XLSX.`,
      );
  }
}

const allStored = (tables: Table[], job: ImportJob) =>
  Promise.all(tables.map((table) => stored(table, job)));

async function readText(file: string, job: ImportJob, irregular = false): Promise<Table[]> {
  const { reading, signal } = job;
  const text = { file, folder: await newFolder(job), reading, irregular };
  const tables = await parsers().run("parseText", text, { signal });
  return allStored(tables, job).catch((error) => {
    const isRefused = tables[0]?.grid?.gaps && !signal?.aborted;
    return isRefused ? readText(file, job, true) : Promise.reject(error);
  });
}

async function readSpreadsheet(
  file: string,
  format: "xls" | "ods",
  job: ImportJob,
): Promise<Table[]> {
  const { reading, signal } = job;
  const book = { file, format, folder: await newFolder(job), reading };
  return allStored(await parsers().run("parseSpreadsheet", book, { signal }), job);
}

async function readZip(file: string, job: ImportJob, depth: number): Promise<Table[]> {
  const { members, skipped } = await unzip(file, WANTED_MEMBER, job);
  const { reading, signal } = job;
  if (members.has("xl/workbook.xml")) {
    const workbook = { members, folder: await newFolder(job), reading };
    return allStored(await parsers().run("parseWorkbook", workbook, { signal }), job);
  }
  if (members.has("content.xml")) return readSpreadsheet(file, "ods", job);
  const names = [...members.keys()];
  const data = names.filter((name) => DATA_MEMBER.test(name));
  // Beside other data, a .txt file is a read-me. Alone, it is the data.
  const texts = names.filter((name) => /\.txt$/i.test(name));
  const chosen = data.length ? data : texts;
  const unread = [...skipped, ...(data.length ? texts : [])];
  if (chosen.length === 0) {
    const holds = [...unread, ...names];
    throw new Error(
      `The archive holds no kind of data that can be read${holds.length ? `, only ${someNames(holds)}` : ""}.`,
    );
  }
  if (chosen.length > MAX_PARTS) throw new Error(`It holds more than ${MAX_PARTS} data files.`);

  const tables: Table[] = [];
  for (const name of chosen) {
    const { name: stem, ext } = posix.parse(name);
    const sibling = (ending: string) => {
      const wanted = `${name.slice(0, -ext.length)}.${ending}`.toLowerCase();
      return members.get(names.find((other) => other.toLowerCase() === wanted) ?? "");
    };
    const found = await (/\.shp/i.test(ext)
      ? readShapefile(sibling, job)
      : readTables(members.get(name) ?? "", job, depth)
    ).catch((error) => {
      throw error instanceof Problem
        ? error
        : new Error(`In ${quoted(name)}: ${messageOf(error)}`, { cause: error });
    });
    const partOf = ({ part }: Table) => (found.length > 1 ? `${stem} ${part}` : stem);
    tables.push(...found.map((table) => ({ ...table, part: partOf(table) })));
  }
  if (unread.length) tables[0]?.notes.push(`Not read from the archive: ${someNames(unread)}.`);
  return tables;
}
