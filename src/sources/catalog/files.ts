import { hash } from "node:crypto";
import { stat } from "node:fs/promises";
import { basename, join, resolve } from "node:path";
import { glob } from "tinyglobby";
import { writeAtomically } from "../../base/files.ts";
import { Problem } from "../../base/problem.ts";
import { withScratch } from "../../base/scratch.ts";
import type { FileSourceConfig } from "../../config/file.ts";
import type { Config } from "../../config/index.ts";
import type { Engine } from "../../duckdb/engine.ts";
import { copyToParquet, readParquet } from "../../duckdb/sql.ts";
import { type ReadTable, readToParquet, sentencesOf } from "../../formats/reading/read.ts";
import type { Reading } from "../../wire/reading.ts";
import type { CachedFiles } from "../cached-files.ts";
import type { CatalogSource, Described } from "./source.ts";

const PARQUET = /\.(geo)?parquet$/i;
const CSV = /\.(csv|tsv)$/i;

export interface FileServices {
  config: Config;
  engine: Engine;
  cache: CachedFiles;
}

interface Remarks {
  notes: string[];
  doubts: string[];
}

export const isDataFile = (path: string): boolean => PARQUET.test(path) || CSV.test(path);

/** Parquet is read where it lies. CSV is read as an upload would be: once, and again when it changes. */
export function fileSource(
  described: Described,
  { path, reading = {} }: FileSourceConfig,
  services: FileServices,
): CatalogSource {
  const { name, source } = described;
  return {
    ...described,
    async open({ signal }) {
      const found = await filesAt(resolve(services.config.file.folder, path));
      const sharedFiles = found.filter((file) => PARQUET.test(file));
      if (sharedFiles.length > 0) return { table: { name, sharedFiles }, source };
      const texts = found.filter((file) => CSV.test(file));
      if (texts.length > 0) {
        const { file, ...remarks } = await converted(texts, reading, services, signal);
        return { table: { name, file }, source, ...remarks };
      }
      throw new Problem(
        "unavailable",
        `The source ${name} has no Parquet or CSV file. Check its path under "sources" in the config file.`,
      );
    },
  };
}

async function filesAt(path: string): Promise<string[]> {
  const facts = await stat(path).catch(() => undefined);
  if (!facts?.isDirectory()) return facts ? [path] : [];
  return (await glob("**/*", { cwd: path, absolute: true })).sort();
}

async function converted(
  texts: string[],
  reading: Reading,
  { config, engine, cache }: FileServices,
  signal?: AbortSignal,
): Promise<Remarks & { file: string }> {
  const versions = await Promise.all(
    texts.map(async (path) => stat(path).then(({ size, mtimeMs }) => [path, size, mtimeMs])),
  );
  const stem = join(
    config.cacheDir,
    "declared",
    hash("sha256", JSON.stringify([versions, reading])),
  );
  const convert = (file: string, stop: AbortSignal) =>
    withScratch(config.cacheDir, async (scratch): Promise<Remarks> => {
      const job = { config, engine, scratch, signal: stop, reading };
      const selects: string[] = [];
      const remarks: Remarks[] = [];
      for (const path of texts) {
        const [table] = await readToParquet({ path, name: basename(path) }, job);
        selects.push(`FROM ${readParquet(table.file)}`);
        remarks.push(remarksOn(basename(path), table));
      }
      await engine.run(copyToParquet(selects.join(" UNION ALL BY NAME "), file), { signal: stop });
      return {
        notes: remarks.flatMap(({ notes }) => notes),
        doubts: remarks.flatMap(({ doubts }) => doubts),
      };
    });
  // One reading makes both files, but either may be evicted without the other.
  const remarks = await cache.json(`${stem}.json`, signal, (stop) =>
    writeAtomically(`${stem}.parquet`, (file) => convert(file, stop)),
  );
  return { ...remarks, file: await cache.ensure(`${stem}.parquet`, signal, convert) };
}

/** No user can read a declared file again, so its questions are for whoever declared it. */
function remarksOn(fileName: string, table: ReadTable): Remarks {
  const settling = table.questions.map(({ text, choices }) => {
    const ways = choices.map(({ corrections }) => JSON.stringify(corrections));
    return `${text} The source's "reading" in the config file settles it: ${ways.join(" or ")}.`;
  });
  const named = (sentence: string) => `${fileName}: ${sentence}`;
  return {
    notes: [...table.notes, ...settling].map(named),
    doubts: sentencesOf(table).doubts.map(named),
  };
}
