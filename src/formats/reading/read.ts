import { codeOf, messageOf, Problem } from "../../base/problem.ts";
import { cleanText, cut } from "../../base/text.ts";
import { Draft } from "../../state/drafts.ts";
import type { Reading } from "../../wire/files.ts";
import { type Located, locate } from "../columns/locate.ts";
import { importImage } from "../image/index.ts";
import { formatOf, readTables } from "./detect.ts";
import type { ImportJob } from "./job.ts";
import { unreadable } from "./table.ts";

export interface LocalFile {
  path: string;
  /** As the user knows it. The value is named after it, but the format is read from the content. */
  name: string;
}

export interface Part {
  draft: Draft;
  /** The sheet or layer, when the file has several. */
  part?: string;
  reading: Reading;
}

/** Without any folders, and fit to store and show. */
export function tidyFileName(name: string): string {
  return (
    cut(
      cleanText(name)
        .replace(/^.*[/\\]/, "")
        .replace(/\p{Cc}/gu, "")
        .trim(),
      200,
    ) || "data"
  );
}

/** A draft for each sheet or layer of a file, or for `only` that one. Nothing is stored yet. */
export async function readFile(file: LocalFile, job: ImportJob, only?: string): Promise<Part[]> {
  const stem = file.name.replace(/(?<=.)(\.[a-z]\w*)?(\.gz|\.zip)?$/i, "");
  if ((await formatOf(file.path)) === "image") {
    return [
      { draft: await importImage(file.path, job, { name: stem, title: file.name }), reading: {} },
    ];
  }
  const found = await readToParquet(file, job, only);
  return found.map(({ file: parquet, part, notes, reading }, index) => ({
    draft: Draft.parquet(parquet, {
      name: index === 0 ? stem : `${cut(stem, 28)} ${part}`,
      title: part ? `${file.name}: ${part}` : file.name,
      notes,
      originalFile: file.path,
    }),
    part,
    reading: { ...reading, ...job.reading },
  }));
}

/** Each sheet or layer as a Parquet file in `job.scratch`, the main one first. */
export async function readToParquet(
  file: LocalFile,
  job: ImportJob,
  only?: string,
): Promise<Located[]> {
  try {
    const tables = await readTables(file.path, job);
    const results: Located[] = [];
    for (const table of tables.filter(({ part }) => only === undefined || part === only)) {
      const result = await locate(table, job).catch((error) => {
        // Columns that the user named may be in only one of the sheets.
        const isElsewhere = error.kind === "unknown_column" && tables.length > 1 && !only;
        if (isElsewhere) return locate(table, { ...job, reading: {} });
        throw error;
      });
      results.push({ ...result, part: tables.length > 1 ? table.part : undefined });
    }
    if (results.length === 0) throw unreadable(`${file.name} is empty.`);
    // A sheet of notes should not take the file's name from the data that follows it.
    const isProse = ({ width, reading }: Located) => Number(width === 1 && "headerRow" in reading);
    return results.sort((a, b) => isProse(a) - isProse(b));
  } catch (error) {
    job.signal?.throwIfAborted();
    if (error instanceof Problem || codeOf(error) === "ENOSPC") throw error;
    throw unreadable(`${file.name} cannot be read. ${explanation(error, job)}`, error);
  }
}

/** A library's first line says enough, once our own paths are out of it. */
function explanation(error: unknown, { config }: ImportJob): string {
  const [line = ""] = messageOf(error).split("\n");
  const words = line.replaceAll(config.cacheDir, "\0").replace(/["']?\0\S*/g, "the file");
  return cut(words.replace(/^[\w ]+ Error: /, ""), 400);
}
