import { fork } from "node:child_process";
import { once } from "node:events";
import { copyFile, open, readFile } from "node:fs/promises";
import { createRequire } from "node:module";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { FairQueue } from "../../base/fair-queue.ts";
import { readParquet } from "../../duckdb/sql.ts";
import { encodingOf } from "../reading/decode.ts";
import { type ImportJob, newFolder, requireSpatial } from "../reading/job.ts";
import { newTable, type Table } from "../reading/table.ts";
import type { GdalReply, GdalRequest } from "./gdal-process.ts";

const DEADLINE_MS = 10 * 60_000;
const FROM_SOURCE = import.meta.url.endsWith(".ts");
const slots = new FairQueue(3);

export async function readGeoPackage(file: string, job: ImportJob): Promise<Table[]> {
  requireSpatial(job, "Reading a GeoPackage");
  return readLayers({ gpkg: file }, { driver: "GPKG" }, job);
}

export async function readFlatGeobuf(file: string, job: ImportJob): Promise<Table[]> {
  requireSpatial(job, "Reading FlatGeobuf");
  return readLayers({ fgb: file }, { driver: "FlatGeobuf" }, job);
}

/** `sibling` finds the file of the same name with another ending. */
export async function readShapefile(
  sibling: (ending: string) => string | undefined,
  job: ImportJob,
): Promise<Table[]> {
  requireSpatial(job, "Reading a shapefile");
  const [shp, shx, dbf, prj, cpg] = ["shp", "shx", "dbf", "prj", "cpg"].map(sibling);
  if (!shx)
    throw new Error("The shapefile has no .shx. Bring its .shp, .shx, .dbf and .prj together.");
  const declared =
    cpg &&
    (await readFile(cpg, "latin1"))
      .slice(0, 40)
      .replace(/^ANSI/i, "")
      .replace(/^8859/, "iso-8859-")
      .trim();
  const given = job.reading.encoding ?? (declared || undefined);
  const encoding = dbf ? await encodingOf(dbf, given, await recordsOffset(dbf)) : "utf-8";
  const tables = await readLayers(
    { shp, shx, dbf, prj },
    { driver: "ESRI Shapefile", encoding },
    job,
  );
  for (const table of tables) {
    table.reading.encoding = encoding;
    if (!dbf) table.notes.push("There is no .dbf, so the shapes have no attributes.");
    else if (!given)
      table[encoding === "utf-8" ? "notes" : "doubts"].push(
        `There is no .cpg, so text was read as ${encoding}.`,
      );
  }
  return tables;
}

/** Where a .dbf's binary header ends, and its text starts. */
async function recordsOffset(dbf: string): Promise<number> {
  const handle = await open(dbf);
  const { buffer } = await handle.read(Buffer.alloc(10)).finally(() => handle.close());
  return buffer.readUInt16LE(8);
}

/**
 * GDAL can crash on a damaged file, and some files point at others. So it runs in a process of its
 * own, with one driver, and sees one folder that holds only `files`, of which it opens the first.
 */
async function readLayers(
  files: Record<string, string | undefined>,
  options: Pick<GdalRequest, "driver" | "encoding">,
  job: ImportJob,
): Promise<Table[]> {
  const folder = await newFolder(job);
  for (const [ending, file] of Object.entries(files)) {
    if (file) await copyFile(file, join(folder, `data.${ending}`));
  }
  const file = join(folder, `data.${Object.keys(files)[0]}`);
  const reply = await slots.run(
    () => ask({ ...options, config: job.config, folder, file }, job.signal),
    job.signal,
  );
  if ("failure" in reply) throw new Error(reply.failure);
  return reply.layers.map(({ name, file, crs }) =>
    newTable(`FROM ${readParquet(file)}`, { part: name || undefined, crs }),
  );
}

async function ask(request: GdalRequest, signal?: AbortSignal): Promise<GdalReply> {
  const loader = () => pathToFileURL(createRequire(import.meta.url).resolve("tsx")).href;
  const child = fork(new URL(`./gdal-process.${FROM_SOURCE ? "ts" : "js"}`, import.meta.url), {
    execArgv: FROM_SOURCE ? ["--import", loader()] : [],
    stdio: ["ignore", "ignore", "ignore", "ipc"],
    timeout: DEADLINE_MS,
    killSignal: "SIGKILL",
    signal,
  });
  // The first error ends the wait below, but a stopped child can report a second.
  child.on("error", () => {});
  try {
    child.send(request);
    const ended = once(child, "exit").then(() => [
      { failure: "GDAL gave up on it, so it may be damaged." },
    ]);
    const [reply] = await Promise.race([once(child, "message"), ended]);
    return reply;
  } finally {
    child.kill("SIGKILL");
  }
}
