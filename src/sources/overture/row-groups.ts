import { setMaxListeners } from "node:events";
import { rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import pLimit from "p-limit";
import { touch, writeAtomically } from "../../base/files.ts";
import { Problem } from "../../base/problem.ts";
import { withScratch } from "../../base/scratch.ts";
import { eitherSignal } from "../../base/waiting.ts";
import { createWorkerPool } from "../../base/workers.ts";
import type { Config } from "../../config/index.ts";
import type { Engine } from "../../duckdb/engine.ts";
import type { CachedFiles } from "../cached-files.ts";
import { copyFlat, describeRaw, fingerprint, pathsRead } from "./flatten.ts";
import type { GroupSummary } from "./footer.ts";
import { fetchFooter, fetchRange, type RemoteFile, type Version } from "./ranges.ts";
import { megabytes, type SelectOptions } from "./selection.ts";
import { OVERTURE_TABLES, type TableName } from "./tables.ts";

/** One row group of one remote file: the unit that is fetched, flattened and cached. */
export interface Group extends GroupSummary {
  file: RemoteFile;
  version: Version;
  index: number;
  /** Holds everything that is cached of the file. */
  folder: string;
}

export interface RemoteOptions extends SelectOptions {
  /** The release's folder in the cache. */
  folder: string;
  /** Throws when the network may not be used. */
  goOnline(): void;
}

const DEFAULT_MOST_BYTES = 500e6;
const FILES_AT_ONCE = 16;

/** Cached files are named for the shape that they were given, so a new version makes its own. */
const STEMS = new Map(
  Object.entries(OVERTURE_TABLES).map(([name, { fields, keep }]) => [
    name,
    `${name}-${fingerprint([fields, keep])}`,
  ]),
);

export function cachedFileOf(name: TableName, { folder, index }: Group): string {
  return join(folder, `${STEMS.get(name)}.${index}.parquet`);
}

export function notHeld(name: TableName, groups: Group[]): Set<Group> {
  return new Set(groups.filter((group) => !touch(cachedFileOf(name, group))));
}

/** Reads remote Parquet by the row group and the column, and keeps what it has read. */
export function createRowGroups(services: { config: Config; engine: Engine; cache: CachedFiles }) {
  const { config, engine, cache } = services;
  const parser = createWorkerPool<typeof import("./footer.ts")>(
    new URL("./footer.ts", import.meta.url),
    { maxThreads: 1 },
  );
  const downloads = pLimit(FILES_AT_ONCE);

  /** Named for its content, as the worker remembers footers by their path. */
  const footerFileOf = (folder: string, version: Version) =>
    join(folder, `footer-${fingerprint(version)}.bin`);

  async function storeFooter(file: RemoteFile, folder: string, signal: AbortSignal) {
    const { footer, version } = await downloads(() => fetchFooter(file, signal));
    await writeAtomically(footerFileOf(folder, version), (to) => writeFile(to, footer));
    return version;
  }

  async function footerOf(file: RemoteFile, folder: string, signal: AbortSignal) {
    const versionFile = join(folder, "version.json");
    const version = await cache.json(versionFile, signal, (s) => storeFooter(file, folder, s));
    const footerFile = await cache.ensure(footerFileOf(folder, version), signal, async (to, s) =>
      writeFile(to, (await fetchFooter(file, s)).footer),
    );
    return { version, footerFile };
  }

  async function groupsOf(
    name: TableName,
    file: RemoteFile,
    asking: RemoteOptions,
  ): Promise<Group[]> {
    const folder = join(asking.folder, fingerprint(file.url));
    const path = join(folder, `${STEMS.get(name)}.json`);
    const { version, groups } = await cache.json(path, asking.signal, async (signal) => {
      asking.goOnline();
      const { version, footerFile } = await footerOf(file, folder, signal);
      const paths = pathsRead(OVERTURE_TABLES[name]);
      return { version, groups: await parser.run("summarise", { footerFile, paths }) };
    });
    return groups.map((group, index) => ({ ...group, file, version, index, folder }));
  }

  async function download(name: TableName, group: Group, to: string, signal: AbortSignal) {
    const table = OVERTURE_TABLES[name];
    const { footerFile } = await footerOf(group.file, group.folder, signal);
    const task = { footerFile, paths: pathsRead(table), group: group.index };
    const { ranges, footer } = await parser.run("slice", task);
    await withScratch(config.cacheDir, async (scratch) => {
      const sliced = await scratch("parquet");
      await downloads(async () => {
        const parts = ranges.map((range) =>
          fetchRange(group.file.url, group.version, range, signal),
        );
        await writeFile(sliced, ["PAR1", ...(await Promise.all(parts)), footer]);
      });
      const raw = await describeRaw(engine, [sliced], signal);
      await engine.run(copyFlat(table, raw, to), { signal });
    });
  }

  async function downloadAll(
    name: TableName,
    groups: Group[],
    asking: RemoteOptions,
  ): Promise<void> {
    const total = groups.reduce((sum, { bytes }) => sum + bytes, 0);
    const { mostBytes = DEFAULT_MOST_BYTES } = asking;
    if (total > mostBytes)
      throw tooLarge(`${megabytes(total)}, and the limit is ${megabytes(mostBytes)}`);
    // One failure stops the rest.
    const failed = new AbortController();
    const signal = eitherSignal(failed.signal, asking.signal);
    setMaxListeners(Number.POSITIVE_INFINITY, signal);
    let done = 0;
    asking.progress?.(done, total);
    const fetchOne = async (group: Group) => {
      try {
        await cache.ensure(cachedFileOf(name, group), signal, (to, shared) =>
          download(name, group, to, shared),
        );
      } catch (error) {
        if (error instanceof Problem && error.kind === "source_changed")
          await rm(group.folder, { recursive: true, force: true, maxRetries: 3 });
        throw error;
      }
      done += group.bytes;
      asking.progress?.(done, total);
    };
    // Taking only so many places in the queue lets a small request past a large one.
    await pLimit(FILES_AT_ONCE)
      .map(groups, fetchOne)
      .finally(() => failed.abort());
  }

  return {
    groupsOf,

    /** Gives each group's flat local file. */
    async hold(name: TableName, groups: Group[], asking: RemoteOptions): Promise<string[]> {
      const missing = notHeld(name, groups);
      if (missing.size > 0 && !asking.cachedOnly) {
        asking.goOnline();
        await downloadAll(name, [...missing], asking);
        missing.clear();
      }
      return groups
        .filter((group) => !missing.has(group))
        .map((group) => cachedFileOf(name, group));
    },
    wake: () => void parser.run("wake", undefined).catch(() => {}),
    close: () => parser.close(),
  };
}

export function tooLarge(need: string): Problem {
  return new Problem(
    "too_large",
    `That area would take ${need}. Use a smaller area, or fetch it in parts.`,
  );
}
