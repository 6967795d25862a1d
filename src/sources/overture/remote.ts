import { join } from "node:path";
import { Problem } from "../../base/problem.ts";
import { count } from "../../base/text.ts";
import type { Config } from "../../config/index.ts";
import type { Engine } from "../../duckdb/engine.ts";
import { boxOfBoxes, indexBoxes, WORLD } from "../../geometry/boxes.ts";
import type { Bbox } from "../../wire/values.ts";
import type { CachedFiles } from "../cached-files.ts";
import { createCatalogue, type IndexedFile } from "./catalogue.ts";
import { meetsBoxes, noRows, readFiles } from "./flatten.ts";
import { createReleases, overtureFolder } from "./releases.ts";
import {
  cachedFileOf,
  createRowGroups,
  type Group,
  notHeld,
  type RemoteOptions,
  tooLarge,
} from "./row-groups.ts";
import { extractSource, type LocalRows, type SelectOptions } from "./selection.ts";
import { type FlatTable, OVERTURE_TABLES, type TableName } from "./tables.ts";

/** Each costs a footer of a megabyte or two. */
const MAX_FILES = 64;
/** Files named by URL are searched whole only if they are plainly an extract. */
const MAX_WHOLE_ROWS = 250_000;

/** So few groups are quicker to fetch whole than to look into first. */
const MAX_UNSKETCHED = 4;

/** The one reader of remote Overture data: the public release, or places at given URLs. */
export function createRemote(services: { config: Config; engine: Engine; cache: CachedFiles }) {
  const { config, engine, cache } = services;
  const catalogue = createCatalogue(services);
  const rowGroups = createRowGroups(services);
  const onRelease = createReleases(services, (signal) => {
    rowGroups.wake();
    return catalogue.newestRelease(signal);
  });

  function indexOf(
    release: string,
    table: FlatTable,
    { signal, goOnline }: Pick<RemoteOptions, "signal" | "goOnline">,
  ): Promise<IndexedFile[]> {
    const file = join(overtureFolder(config), release, `${table.type}-files.json`);
    return cache.json(file, signal, (shared) => {
      goOnline();
      rowGroups.wake();
      return catalogue.files(release, table, shared);
    });
  }

  async function groupsIn(
    name: TableName,
    files: IndexedFile[],
    asking: RemoteOptions,
  ): Promise<Group[]> {
    return (await Promise.all(files.map((file) => rowGroups.groupsOf(name, file, asking)))).flat();
  }

  async function hold(name: TableName, groups: Group[], asking: RemoteOptions): Promise<string> {
    const files = await rowGroups.hold(name, groups, asking);
    return files.length > 0 ? readFiles(files) : noRows(OVERTURE_TABLES[name]);
  }

  /** Leaves out the groups that a far smaller read shows to hold no wanted row. */
  async function worthFetching(
    name: TableName,
    groups: Group[],
    boxes: Bbox[],
    asking: RemoteOptions,
  ): Promise<Group[]> {
    const sketch = sketchFor(name, groups, asking);
    const missing = sketch && !asking.cachedOnly ? [...notHeld(name, groups)] : [];
    if (!sketch || missing.length === 0) return groups;
    const unknown = new Set(missing.map((group) => cachedFileOf(sketch, group)));
    const all = await groupsIn(sketch, [...new Set(missing.map(({ file }) => file))], asking);
    const held = await hold(
      sketch,
      all.filter((group) => unknown.has(cachedFileOf(sketch, group))),
      asking,
    );
    const inBoxes =
      sketch === "division_boxes" ? meetsBoxes(OVERTURE_TABLES[sketch], boxes) : "true";
    const rows = await engine.rows<{ filename: string }>(
      `SELECT DISTINCT filename FROM ${held} WHERE ${inBoxes} AND (${asking.where ?? "true"})`,
      { signal: asking.signal },
    );
    for (const { filename } of rows) unknown.delete(filename);
    return groups.filter((group) => !unknown.has(cachedFileOf(sketch, group)));
  }

  return {
    /** The release that a question would read. Finding out spares that question two requests. */
    currentRelease: (signal: AbortSignal): Promise<string> =>
      onRelease(async (release, goOnline) => {
        goOnline();
        await indexOf(release, OVERTURE_TABLES.places, { signal, goOnline });
        return release;
      }, signal),

    fromRelease: (name: TableName, boxes: Bbox[], options: SelectOptions): Promise<LocalRows> =>
      onRelease(async (release, goOnline) => {
        const table = OVERTURE_TABLES[name];
        const asking = { ...options, folder: join(overtureFolder(config), release), goOnline };
        const files = meeting(await indexOf(release, table, asking), boxes);
        if (files.length > MAX_FILES)
          throw tooLarge(`${count(files.length, "file")}, and the limit is ${MAX_FILES}`);
        const near = meeting(await groupsIn(name, files, asking), boxes);
        const groups = await worthFetching(name, near, boxes, asking);
        return { held: await hold(name, groups, asking), source: { ...table.source, release } };
      }, options.signal),

    async fromUrls(
      urls: string[],
      boxes: Bbox[] | undefined,
      options: SelectOptions,
    ): Promise<LocalRows> {
      const asking = { ...options, folder: join(overtureFolder(config), "urls"), goOnline() {} };
      const all = await groupsIn(
        "places",
        urls.map((url) => ({ url })),
        asking,
      );
      if (!boxes && all.reduce((sum, { rows }) => sum + rows, 0) > MAX_WHOLE_ROWS)
        throw areaRequired();
      return {
        held: await hold("places", boxes ? meeting(all, boxes) : all, asking),
        source: extractSource(OVERTURE_TABLES.places.source, new URL(urls[0] ?? "").pathname),
        extent: all.length > 0 ? boxOfBoxes(all.map(({ box }) => box)) : undefined,
      };
    },

    close: rowGroups.close,
  };
}

function sketchFor(
  name: TableName,
  groups: Group[],
  { where }: RemoteOptions,
): TableName | undefined {
  // Most groups that span a city hold only a country or two, in tens of megabytes of outline.
  if (name === "division_areas") return "division_boxes";
  return name === "places" && where && groups.length > MAX_UNSKETCHED ? "place_names" : undefined;
}

function meeting<Item extends { box?: Bbox }>(items: Item[], boxes: Bbox[]): Item[] {
  const boxesIn = indexBoxes(boxes, (box) => box);
  return items.filter(({ box = WORLD }) => boxesIn(box).length > 0);
}

export function areaRequired(): Problem {
  return new Problem(
    "area_required",
    "Overture is too large to read whole, so an area is needed. Make one with get_place or get_search_area, and give it as `area`.",
  );
}
