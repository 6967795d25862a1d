import { codeOf, messageOf, Problem } from "../../base/problem.ts";
import { cleanText, cut } from "../../base/text.ts";
import { readParquet } from "../../duckdb/sql.ts";
import { Draft } from "../../state/drafts.ts";
import type { Question } from "../../wire/reading.ts";
import { describe, summarise } from "../columns/ranges.ts";
import { importImage } from "../image/index.ts";
import { locate } from "../location/locate.ts";
import { formatOf, readTables } from "./detect.ts";
import { interpret } from "./interpret.ts";
import type { ImportJob } from "./job.ts";
import { type Findings, someNames, type Table, unreadable } from "./table.ts";

export interface LocalFile {
  path: string;
  /** As the user knows it. The value is named after it, but the format is read from the content. */
  name: string;
}

export interface Part {
  draft: Draft;
  /** The sheet or layer, when the file has several. */
  part?: string;
}

/** A sheet or layer, read. */
export interface ReadTable extends Findings {
  /** Parquet. If the rows have a place, it is the column `geometry`, in longitude and latitude. */
  file: string;
  part?: string;
  width: number;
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
    return [{ draft: await importImage(file.path, job, { name: stem, title: file.name }) }];
  }
  const parts: Part[] = [];
  for (const table of await readToParquet(file, job, only)) {
    const { part, questions, setAside } = table;
    const select = `FROM ${readParquet(table.file)}`;
    const draft = Draft.parquet(table.file, {
      name: parts.length === 0 ? stem : `${cut(stem, 28)} ${part}`,
      title: part ? `${file.name}: ${part}` : file.name,
      ...sentencesOf(table),
      originalFile: file.path,
      file: {
        name: file.name,
        part,
        corrections: job.reading,
        reading: { ...job.reading, ...table.reading },
        questions,
        setAside,
        columns: await summarise(select, await describe(select, job), job),
      },
    });
    parts.push({ draft, part });
  }
  return parts;
}

/** The notes say everything, for a reader who looks nowhere else. */
export function sentencesOf(found: Findings): { notes: string[]; doubts: string[] } {
  const { notes, doubts, questions } = found;
  const asked = questions.map((question) => `${asDoubt(question)} ${howToAnswer(question)}`);
  return { notes: [...notes, ...doubts, ...asked], doubts: [...questions.map(asDoubt), ...doubts] };
}

function asDoubt({ text, columns }: Question): string {
  return `${text} This is not settled, and affects ${someNames(columns)}.`;
}

function howToAnswer({ choices }: Question): string {
  const ways = choices.map(({ corrections }) => JSON.stringify(corrections));
  return `Read the file again with ${ways.join(" or ")}.`;
}

async function readTable(given: Table, job: ImportJob): Promise<ReadTable> {
  const table = await interpret(given, job);
  return { file: await locate(table, job), ...table, width: table.columns.length };
}

/** Each sheet or layer as a Parquet file in `job.scratch`, the main one first. */
export async function readToParquet(
  file: LocalFile,
  job: ImportJob,
  only?: string,
): Promise<[ReadTable, ...ReadTable[]]> {
  try {
    const tables = await readTables(file.path, job);
    const results: ReadTable[] = [];
    for (const table of tables.filter(({ part }) => only === undefined || part === only)) {
      const result = await readTable(table, job).catch((error) => {
        // Columns that the user named may be in only one of the sheets.
        if (error.kind !== "unknown_column" || tables.length === 1 || only) throw error;
        const { longitude, latitude, geometry, crs, types, missing, fillDown, ...reading } =
          job.reading;
        return readTable(table, { ...job, reading });
      });
      results.push({ ...result, part: tables.length > 1 ? table.part : undefined });
    }
    // A sheet of notes should not take the file's name from the data that follows it.
    const isProse = ({ width, reading }: ReadTable) =>
      Number(width === 1 && "headerRow" in reading);
    const [main, ...others] = results.sort((a, b) => isProse(a) - isProse(b));
    if (!main) throw unreadable(`${file.name} is empty.`);
    return [main, ...others];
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
