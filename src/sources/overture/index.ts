import { join } from "node:path";
import type { Log } from "../../base/log.ts";
import { messageOf, Problem } from "../../base/problem.ts";
import type { Config } from "../../config/index.ts";
import type { Engine } from "../../duckdb/engine.ts";
import { type Job, selectToParquet } from "../../duckdb/parquet.ts";
import { literal } from "../../duckdb/sql.ts";
import { overlap, splitAtDateLine } from "../../geometry/boxes.ts";
import type { Capability } from "../../wire/health.ts";
import type { Bbox, Source } from "../../wire/values.ts";
import { CachedFiles } from "../cached-files.ts";
import { readArea } from "./area.ts";
import { writeRowsInArea } from "./extract.ts";
import { meetsBoxes } from "./flatten.ts";
import { createLocalTable, LOCAL_TABLES, type LocalName } from "./local.ts";
import { areaRequired, createRemote } from "./remote.ts";
import type { LocalRows, Selection, SelectOptions } from "./selection.ts";
import { createReleaseStatus } from "./status.ts";
import { type FlatTable, OVERTURE_TABLES, type TableName } from "./tables.ts";

export interface Extent {
  /** A layer's file, for the rows inside its polygons; or boxes, for the rows that meet one. */
  within?: string | Bbox[];
  /** For divisions: one of `LEVELS`. */
  level?: string;
}

export interface Overture {
  /** Whether places come from files on this machine, which can be read without an area. */
  isLocal: boolean;
  /** Fetches what is missing, and gives SQL for the flat rows. No boxes means all of an extract. */
  select(name: TableName, boxes: Bbox[] | undefined, options?: SelectOptions): Promise<Selection>;
  /** The same rows as one local Parquet file, with the columns listed in `OVERTURE_TABLES`. */
  extract(
    name: TableName,
    extent: Extent,
    job: Job & Pick<SelectOptions, "progress">,
  ): Promise<{ file: string; source: Source }>;
  /** Starts to fetch places that are likely to be asked about next. */
  prefetch(boxes: Bbox[]): void;
  /** Where places come from, or how to get some. Answers with what is known, and never throws. */
  status(): Promise<Capability>;
  close(): Promise<void>;
}

const MAX_PREFETCH_BYTES = 40e6;

export function createOverture({
  config,
  log,
  engine,
}: {
  config: Config;
  log: Log;
  engine: Engine;
}): Overture {
  const cache = new CachedFiles();
  const closing = new AbortController();
  const remote = createRemote({ config, engine, cache });
  const releaseStatus = createReleaseStatus(config, () => remote.currentRelease(closing.signal));
  const given = config.OVERTURE_PLACES?.trim();
  const urls =
    given && /^https?:\/\//i.test(given) ? given.split(/\s*,\s*(?=https?:)/i) : undefined;
  const folder = join(config.cacheDir, "overture", "local");
  const localAt = (name: LocalName, location: string | undefined) =>
    location ? createLocalTable(name, location.trim(), { engine, cache, folder }) : undefined;
  const local = localAt("places", urls ? undefined : given);
  const locals: Partial<Record<TableName, typeof local>> = {
    places: local,
    roads: localAt("roads", config.OVERTURE_ROADS),
    road_network: localAt("road_network", config.OVERTURE_ROADS),
  };

  function hold(
    name: TableName,
    boxes: Bbox[] | undefined,
    options: SelectOptions,
  ): Promise<LocalRows> {
    const files = locals[name];
    if (files) return files.read(boxes, options.signal);
    if (name === "places" && urls) return remote.fromUrls(urls, boxes, options);
    if (!boxes) throw areaRequired();
    return remote.fromRelease(name, boxes, options);
  }

  const select: Overture["select"] = async (name, boxes, options = {}) => {
    const { partOf, columns }: FlatTable = OVERTURE_TABLES[name];
    if (partOf) {
      const where = `${partOf.where} AND (${options.where ?? "true"})`;
      const whole = await select(partOf.table, boxes, { ...options, where });
      return { ...whole, sql: `(SELECT ${Object.keys(columns).join(", ")} FROM ${whole.sql})` };
    }
    const found = await hold(name, boxes, options);
    const { extent } = found;
    if (extent && boxes && !boxes.some((box) => overlap(box, extent)))
      throw notCovered(name as LocalName, extent);
    const inBoxes = boxes ? meetsBoxes(OVERTURE_TABLES[name], boxes) : "true";
    const sql = `(FROM ${found.held} WHERE ${inBoxes} AND (${options.where ?? "true"}))`;
    return { ...found, sql };
  };

  return {
    isLocal: local !== undefined,
    select,

    async extract(name, { within, level }, job) {
      const { signal, progress } = job;
      const options = { signal, progress, where: level && `level = ${literal(level)}` };
      if (typeof within === "string") {
        const area = await readArea(engine, within, signal);
        const { sql, source } = await select(name, area.boxes, options);
        return { file: await writeRowsInArea(name, sql, area, job), source };
      }
      if (!within && local && name === "places") {
        const { file, source } = await local.read(undefined, signal);
        if (!file) throw areaRequired();
        return { file, source };
      }
      const { sql, source } = await select(name, within?.flatMap(splitAtDateLine), options);
      return { file: await selectToParquet(`FROM ${sql}`, job), source };
    },

    prefetch(boxes) {
      if (local) return;
      select("places", boxes, { signal: closing.signal, mostBytes: MAX_PREFETCH_BYTES }).catch(
        (error) => log.debug({ error }, "Places were not fetched ahead"),
      );
    },

    async status() {
      if (local) {
        return local.listFiles().then(
          () => ({ available: true, detail: "Local Overture places (OVERTURE_PLACES)" }),
          (error) => ({ available: false, detail: messageOf(error) }),
        );
      }
      if (urls)
        return { available: true, detail: "Overture places at the URLs in OVERTURE_PLACES" };
      return releaseStatus();
    },

    async close() {
      closing.abort();
      await cache.close();
      await remote.close();
    },
  };
}

function notCovered(name: LocalName, extent: Bbox): Problem {
  const { setting, noun } = LOCAL_TABLES[name];
  const instead = name === "places" ? ' The category "town" works anywhere.' : "";
  return new Problem(
    "not_covered",
    `The ${noun} on this server (${setting}) cover only ${extent.map((degrees) => degrees.toFixed(3)).join(", ")} (west, south, east, north), so that area cannot be searched.${instead}`,
  );
}
