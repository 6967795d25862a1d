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
const { places } = OVERTURE_TABLES;
const SHAPE = fingerprint(places);

interface Survey {
  signature: string;
  raw: RawFiles;
  extent: Bbox | undefined;
}

/** Places from the file, folder or glob that `OVERTURE_PLACES` names. */
export function createLocalPlaces(
  location: string,
  { engine, cache, folder }: { engine: Engine; cache: CachedFiles; folder: string },
) {
  const path = resolve(location);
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
    if (!has(raw, "geometry") || !(has(raw, "names.primary") || has(raw, "name")))
      throw unreadable("it needs the columns geometry and names");
    const extentSql = has(raw, "bbox.xmin")
      ? `[min(bbox.xmin), min(bbox.ymin), max(bbox.xmax), max(bbox.ymax)] AS box FROM ${raw.sql}`
      : `[min(longitude), min(latitude), max(longitude), max(latitude)] AS box FROM (${flatten(places, raw)})`;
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
      const signature = fingerprint([SHAPE, files, stats.map((s) => [s.size, s.mtimeMs])]);
      const surveyed =
        last?.signature === signature ? last : await survey(files, signature, signal);
      last = surveyed;
      const { raw, extent } = surveyed;
      const source = extractSource(places.source, path);
      if (stats.reduce((bytes, { size }) => bytes + size, 0) > MAX_COPIED_BYTES)
        return { held: `(${flatten(places, raw, boxes)})`, source, extent };
      const file = await cache.ensure(join(folder, `${signature}.parquet`), signal, (to, shared) =>
        engine.run(copyFlat(places, raw, to), { signal: shared }),
      );
      return { held: readFiles([file]), file, source, extent };
    },
  };
}

function unreadable(reason: string): Problem {
  return new Problem(
    "source_unreadable",
    `OVERTURE_PLACES cannot be read: ${reason}. Point it at Overture places in Parquet, or unset it.`,
  );
}
