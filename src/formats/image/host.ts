import { open, readFile, writeFile } from "node:fs/promises";
import type { MessagePort } from "node:worker_threads";
import { codeOf, Problem } from "../../base/problem.ts";
import { needsSpatial } from "../../duckdb/extensions.ts";
import type { Job } from "../../duckdb/parquet.ts";
import { literal } from "../../duckdb/sql.ts";
import { type Host, hosting, type Outcome } from "../../raster/host.ts";
import { DEGREES } from "../../raster/tiff/crs.ts";
import { crsName, opensFile } from "../location/crs.ts";

export interface RasterJob extends Job {
  progress?(done: number, total: number): void;
}

type Start<Result> = (
  port: MessagePort,
  options: { signal: AbortSignal; transferList: MessagePort[] },
) => Promise<Outcome<Result>>;

/** Runs a worker's task that reads a raster through `read`, with PROJ at its service. */
export function withHost<Result>(read: Host["read"], job: RasterJob, start: Start<Result>) {
  const host: Host = {
    read,
    project: (pairs, from, to) => project(pairs, from, to, job),
    progress: async (done, total) => job.progress?.(done, total),
  };
  return hosting(host, job.signal, (port, signal) => start(port, { signal, transferList: [port] }));
}

export const readLocal: Host["read"] = async (file, offset, length) => {
  const handle = await open(file).catch((error) =>
    codeOf(error) === "ENOENT" ? undefined : Promise.reject(error),
  );
  try {
    const read = await handle?.read(Buffer.alloc(length), 0, length, offset);
    return read?.buffer.subarray(0, read.bytesRead);
  } finally {
    await handle?.close();
  }
};

/** A line's WKB is these many bytes, and then its coordinates. */
const LINE_HEADER_BYTES = 9;

/** The points travel as one line, through files, as there may be millions. */
async function project(pairs: Float64Array, from: string, to: string, job: Job) {
  const crs = from === DEGREES ? to : from;
  if (!job.engine.spatial) throw needsSpatial(`A raster in ${crsName(crs)}`);
  const unknown = (cause?: unknown) =>
    new Problem(
      "unplaced_raster",
      `The file's coordinate system, ${crsName(crs)}, is not known. Save it in one that has an EPSG code.`,
      { cause },
    );
  if (opensFile(crs)) throw unknown();
  const [given, projected] = [await job.scratch("wkb"), await job.scratch("wkb")];
  const header = Buffer.alloc(LINE_HEADER_BYTES);
  header.set([1, 2]);
  header.writeUInt32LE(pairs.length / 2, 5);
  await writeFile(given, [
    header,
    new Uint8Array(pairs.buffer, pairs.byteOffset, pairs.byteLength),
  ]);
  const line = `ST_Transform(ST_GeomFromWKB(content), ${literal(from)}, ${literal(to)}, true)`;
  await job.engine
    .run(copyShapes(`SELECT ST_AsWKB(${line}) FROM read_blob(${literal(given)})`, projected), job)
    .catch((cause) => Promise.reject(cause instanceof Problem ? cause : unknown(cause)));
  return new Float64Array(
    new Uint8Array((await readFile(projected)).subarray(LINE_HEADER_BYTES)).buffer,
  );
}

/** Writes a column of WKB as one shape after another, in order. */
export function copyShapes(select: string, file: string): string {
  return `COPY (${select}\n) TO ${literal(file)} (FORMAT blob)`;
}
