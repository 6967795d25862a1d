import { stat } from "node:fs/promises";
import { join, resolve } from "node:path";
import { messageOf, Problem } from "../../base/problem.ts";
import type { Engine } from "../../duckdb/engine.ts";
import { literal } from "../../duckdb/sql.ts";
import type { Bbox } from "../../wire/values.ts";
import type { CachedFiles } from "../cached-files.ts";
import {
  copyFlat,
  describeRaw,
  fingerprint,
  flatten,
  has,
  type RawFiles,
  readFiles,
} from "./flatten.ts";
import { extractSource, type LocalRows } from "./selection.ts";
import { OVERTURE_TABLES } from "./tables.ts";

/** Up to this size, the files are flattened once. Larger ones are read where they lie. */
const MAX_COPIED_BYTES = 500e6;

/** The tables that files on this machine can stand in for. */
export const LOCAL_TABLES = {
  places: { setting: "OVERTURE_PLACES", noun: "places", needs: ["names.primary", "name"] },
  roads: { setting: "OVERTURE_ROADS", noun: "roads", needs: ["class"] },
  road_network: { setting: "OVERTURE_ROADS", noun: "roads", needs: ["connectors"] },
} as const;

export type LocalName = keyof typeof LOCAL_TABLES;

interface Survey {
  signature: string;
  raw: RawFiles;
  extent: Bbox | undefined;
}

/** A table from the file, folder or glob that its setting names. */
export function createLocalTable(
  name: LocalName,
  location: string,
  { engine, cache, folder }: { engine: Engine; cache: CachedFiles; folder: string },
) {
  const table = OVERTURE_TABLES[name];
  const { setting, noun, needs } = LOCAL_TABLES[name];
  const path = resolve(location);
  const unreadable = (reason: string) =>
    new Problem(
      "source_unreadable",
      `${setting} cannot be read: ${reason}. Point it at Overture ${noun} in Parquet, or unset it.`,
    );
  let last: Survey | undefined;

  async function listFiles(signal?: AbortSignal): Promise<string[]> {
    const found = await stat(path).catch(() => undefined);
    if (found?.isFile()) return [path];
    const pattern = literal(found ? join(path, "**", "*.parquet") : path);
    const rows = await engine.rows<{ file: string }>(`FROM glob(${pattern}) ORDER BY 1`, {
      signal,
    });
    if (rows.length === 0) throw unreadable("no Parquet file is there");
    return rows.map(({ file }) => file);
  }

  async function survey(files: string[], signature: string, signal?: AbortSignal): Promise<Survey> {
    const raw = await describeRaw(engine, files, signal).catch((error) => {
      signal?.throwIfAborted();
      throw unreadable(messageOf(error).replaceAll(path, "the file"));
    });
    if (!has(raw, "geometry") || !needs.some((column) => has(raw, column)))
      throw unreadable(`it needs the columns geometry and ${needs[0].split(".")[0]}`);
    if (!has(raw, "bbox.xmin") && "xmin" in table.columns)
      throw unreadable("it needs the column bbox");
    const extentSql = has(raw, "bbox.xmin")
      ? `[min(bbox.xmin), min(bbox.ymin), max(bbox.xmax), max(bbox.ymax)] AS box FROM ${raw.sql}`
      : `[min(longitude), min(latitude), max(longitude), max(latitude)] AS box FROM (${flatten(table, raw)})`;
    const [row] = await engine.rows<{ box: Bbox }>(`SELECT ${extentSql}`, { signal });
    return { signature, raw, extent: row?.box.every(Number.isFinite) ? row.box : undefined };
  }

  return {
    listFiles,
    /** `file` is the whole table, unless it is too large to copy. */
    async read(
      boxes: Bbox[] | undefined,
      signal?: AbortSignal,
    ): Promise<LocalRows & { file?: string }> {
      const files = await listFiles(signal);
      const stats = await Promise.all(files.map((file) => stat(file)));
      const signature = fingerprint([table, files, stats.map((s) => [s.size, s.mtimeMs])]);
      const surveyed =
        last?.signature === signature ? last : await survey(files, signature, signal);
      last = surveyed;
      const { raw, extent } = surveyed;
      const source = extractSource(table.source, path);
      if (stats.reduce((bytes, { size }) => bytes + size, 0) > MAX_COPIED_BYTES)
        return { held: `(${flatten(table, raw, boxes)})`, source, extent };
      const file = await cache.ensure(join(folder, `${signature}.parquet`), signal, (to, shared) =>
        engine.run(copyFlat(table, raw, to), { signal: shared }),
      );
      return { held: readFiles([file]), file, source, extent };
    },
  };
}
