import { createWriteStream } from "node:fs";
import { writeFile } from "node:fs/promises";
import { pipeline } from "node:stream/promises";
import { ZipFile } from "yazl";
import { Problem } from "../base/problem.ts";
import type { Job } from "../duckdb/parquet.ts";
import { chartPng, TABLE_WRITERS } from "../formats/export.ts";
import { misfitOf, styledTables, writeGeoPackage } from "../formats/geopackage/write.ts";
import { creditLine } from "../formats/writing/table.ts";
import { filesOf, RECIPE_PATH } from "../replay/saved-files.ts";
import type { RecipeServices, Work } from "../replay/work.ts";
import { recipeText, writeRecipe } from "../replay/write.ts";
import { bindChart } from "../toolsets/analyst/display/chart-rows.ts";
import { methodDocument } from "./method.ts";
import { saveOutsideData } from "./outside-data.ts";
import { writeReport } from "./report.ts";

/** Deflating these again costs time and saves nothing. */
const COMPRESSED = /\.(parquet|png|jpeg|zip|gz|xlsx)$/i;

/** All of a thread's work as one zip file in the job's scratch folder. Nothing large is held in memory. */
export async function writeBundle(
  services: RecipeServices,
  work: Work,
  job: Required<Job>,
): Promise<string> {
  const { thread } = work;
  const values = [...work.values.values()].filter(({ hash }) => hash);
  /** Local files, by their paths in the archive. */
  const entries = new Map<string, string>();
  const add = async (path: string, content: string | Uint8Array) => {
    const file = await job.scratch("part");
    await writeFile(file, content);
    entries.set(path, file);
    return file;
  };

  const charts = new Map<string, string>();
  for (const value of values.filter(({ role }) => role === "chart")) {
    try {
      const { spec } = await bindChart(job.engine, thread.values, value, job.signal);
      await add(`charts/${value.name}.vl.json`, JSON.stringify(spec, null, 2));
      const picture = await chartPng(
        { spec, credits: value.origin.sources.map(creditLine) },
        job.signal,
      );
      charts.set(value.name, await add(`charts/${value.name}.png`, picture));
    } catch (error) {
      // One chart that cannot be drawn must not cost the user the rest.
      if (!(error instanceof Problem)) throw error;
      await add(`charts/${value.name}.txt`, error.message);
    }
  }
  await add("report.html", await writeReport(services, work, charts, job));
  await add("method.md", methodDocument(work));

  const tables = await styledTables(
    thread,
    values.filter(({ table }) => table),
  );
  const fitting = tables.filter((table) => !misfitOf(table));
  if (fitting.length > 0) entries.set("layers.gpkg", await writeGeoPackage(fitting, job));
  const leftOut = tables.flatMap((table) => misfitOf(table)?.message ?? []);
  if (leftOut.length > 0) await add("not-in-layers.txt", `${leftOut.join("\n")}\n`);
  for (const table of tables)
    entries.set(`tables/${table.name}.csv`, await TABLE_WRITERS.csv(table, job));
  for (const value of values.filter(({ image }) => image?.corners)) {
    entries.set(`images/${value.name}.tif`, await thread.values.originalFile(value));
  }

  const stored = filesOf(work);
  const files = async (path: string) => stored.get(path)?.();
  const written = { recipe: await writeRecipe(services, work, job), files, owner: thread.owner };
  const { recipe, rows } = await saveOutsideData(services, written, job);
  await add(RECIPE_PATH, recipeText(recipe));
  for (const [path, file] of stored) entries.set(path, await file());
  for (const [path, file] of rows) entries.set(path, file);
  return zip(entries, job);
}

async function zip(
  entries: Map<string, string>,
  { scratch, signal }: Required<Job>,
): Promise<string> {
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
