import { createWriteStream } from "node:fs";
import { writeFile } from "node:fs/promises";
import { pipeline } from "node:stream/promises";
import { ZipFile } from "yazl";
import { Problem } from "../../base/problem.ts";
import { styledTables, writeGeoPackage } from "../../state/export/geopackage.ts";
import { chartPng, TABLE_WRITERS } from "../../state/export/index.ts";
import { creditLine } from "../../state/export/table.ts";
import { bindChart } from "../../toolsets/analyst/display/chart-rows.ts";
import type { Shop } from "../recipes/index.ts";
import { filesOf, RECIPE_PATH } from "../recipes/saved-files.ts";
import type { RecipeServices, Work } from "../recipes/work.ts";
import { recipeText, writeRecipe } from "../recipes/write.ts";
import { methodDocument } from "./method.ts";
import { saveOutsideData } from "./outside-data.ts";
import { writeReport } from "./report.ts";

/** Deflating these again costs time and saves nothing. */
const COMPRESSED = /\.(parquet|png|jpeg|zip|gz|xlsx)$/i;

/** All of a thread's work as one zip file in the workshop's scratch folder. Nothing large is held in memory. */
export async function writeBundle(
  services: RecipeServices,
  work: Work,
  shop: Shop,
): Promise<string> {
  const { thread } = work;
  const values = [...work.values.values()].filter(({ hash }) => hash);
  /** Local files, by their paths in the archive. */
  const entries = new Map<string, string>();
  const add = async (path: string, content: string | Uint8Array) => {
    const file = await shop.scratch("part");
    await writeFile(file, content);
    entries.set(path, file);
    return file;
  };

  const charts = new Map<string, string>();
  for (const value of values.filter(({ tool, kind }) => tool === "chart" && kind === "json")) {
    try {
      const { spec } = await bindChart(shop.engine, thread.values, value, shop.signal);
      await add(`charts/${value.name}.vl.json`, JSON.stringify(spec, null, 2));
      const picture = await chartPng(
        { spec, credits: value.origin.sources.map(creditLine) },
        shop.signal,
      );
      charts.set(value.name, await add(`charts/${value.name}.png`, picture));
    } catch (error) {
      // One chart that cannot be drawn must not cost the user the rest.
      if (!(error instanceof Problem)) throw error;
      await add(`charts/${value.name}.txt`, error.message);
    }
  }
  await add("report.html", await writeReport(services, work, charts, shop));
  await add("method.md", methodDocument(services, work));

  const tables = await styledTables(
    thread,
    values.filter(({ table }) => table),
  );
  if (tables.length > 0) entries.set("layers.gpkg", await writeGeoPackage(tables, shop));
  for (const table of tables)
    entries.set(`tables/${table.name}.csv`, await TABLE_WRITERS.csv(table, shop));
  for (const value of values.filter(({ image }) => image?.corners)) {
    entries.set(`images/${value.name}.tif`, await thread.values.originalFile(value));
  }

  const stored = filesOf(work);
  const files = async (path: string) => stored.get(path)?.();
  const written = { recipe: await writeRecipe(work, shop), files, owner: thread.owner };
  const { recipe, rows } = await saveOutsideData(services, written, shop);
  await add(RECIPE_PATH, recipeText(recipe));
  for (const [path, file] of stored) entries.set(path, await file());
  for (const [path, file] of rows) entries.set(path, file);
  return zip(entries, shop);
}

async function zip(entries: Map<string, string>, { scratch, signal }: Shop): Promise<string> {
  const file = await scratch("zip");
  const output = createWriteStream(file);
  const archive = new ZipFile().on("error", (error) => output.destroy(error));
  for (const [path, local] of entries) {
    archive.addFile(local, path, {
      compress: !COMPRESSED.test(path),
      mode: 0o100644,
      mtime: new Date(),
    });
  }
  archive.end();
  await pipeline(archive.outputStream, output, { signal });
  return file;
}
