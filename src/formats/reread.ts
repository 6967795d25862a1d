import { Problem } from "../base/problem.ts";
import { withScratch } from "../base/scratch.ts";
import { describeTable } from "../duckdb/parquet.ts";
import { readParquet } from "../duckdb/sql.ts";
import { showLayer } from "../state/publish.ts";
import { replace } from "../state/replacements.ts";
import type { Thread } from "../state/threads.ts";
import type { ReadingPreview, UploadReply } from "../wire/files.ts";
import { type Reading, readingSchema } from "../wire/reading.ts";
import type { Value } from "../wire/values.ts";
import { type ImportServices, importFile, replyFor } from "./import.ts";
import { type LocalFile, readToParquet, sentencesOf } from "./reading/read.ts";

const PREVIEW_ROWS = 6;

/** What it takes to read a value's file again. */
export interface Rereading {
  file: LocalFile;
  part?: string;
  /** The earlier corrections, with the new ones over them. */
  reading: Reading;
  /** The short name to start from. */
  name: string;
}

export async function rereading(
  { values }: Thread,
  value: Value,
  corrections: Reading,
): Promise<Rereading> {
  // An image's only record of its file is in its origin.
  const {
    file: uploaded,
    part: sheet,
    ...given
  } = value.origin.type === "upload" ? value.origin.arguments : {};
  const {
    name = uploaded,
    part = sheet,
    corrections: earlier = readingSchema.parse(given),
  } = value.file ?? {};
  if (typeof name !== "string" || value.kind === "json") {
    throw new Problem(
      "wrong_kind",
      `${value.name} was not read from a file, so it cannot be read again.`,
    );
  }
  const first = value.replaces ? await firstReading(values, value) : value;
  return {
    file: { path: await values.originalFile(value), name },
    part: typeof part === "string" ? part : undefined,
    reading: corrected(earlier, corrections),
    name: first.name,
  };
}

async function firstReading(values: Thread["values"], value: Value): Promise<Value> {
  return value.replaces ? firstReading(values, await values.get(value.replaces)) : value;
}

function corrected(earlier: Reading, corrections: Reading): Reading {
  const reading = { ...earlier };
  // Naming one kind of location withdraws an earlier choice of the other.
  if (corrections.longitude || corrections.latitude) reading.geometry = undefined;
  else if (corrections.geometry) reading.longitude = reading.latitude = undefined;
  const byColumn = <Choice>(before?: Record<string, Choice>, now?: Record<string, Choice>) =>
    before || now ? { ...before, ...now } : undefined;
  const all = {
    ...reading,
    ...corrections,
    types: byColumn(earlier.types, corrections.types),
    missing: byColumn(earlier.missing, corrections.missing),
  };
  return Object.fromEntries(Object.entries(all).filter(([, choice]) => choice !== undefined));
}

/** Reads a file again with corrections. The new value takes the place of the reading in use. */
export async function rereadFile(
  services: ImportServices,
  thread: Thread,
  value: Value,
  corrections: Reading,
  signal?: AbortSignal,
): Promise<UploadReply> {
  const { file, ...options } = await rereading(thread, value, corrections);
  const { sources } = value.origin;
  const replaces = value.replacedBy ?? value.name;
  return importFile(services, thread, file, { ...options, replaces, sources, signal });
}

/** Goes back to the reading that `value` replaced. Both values stay. */
export async function undoReread(thread: Thread, value: Value): Promise<UploadReply> {
  if (!value.replaces || value.replacedBy) {
    const why = value.replacedBy
      ? `${value.replacedBy} is the reading in use`
      : "it is no correction";
    throw new Problem("invalid_request", `${value.name} cannot be undone: ${why}.`, {
      status: 409,
    });
  }
  const former = await thread.values.get(value.replaces);
  await replace(thread, former, value.name);
  if (former.kind === "layer") {
    const layer = { id: former.name, visible: true, title: former.title };
    await thread.map.update((intent) => showLayer(intent, layer, former.table?.bbox));
  }
  return { ...replyFor(former), others: [] };
}

/** What reading a file again would give. Nothing is stored. */
export async function previewReading(
  { config, engine }: ImportServices,
  thread: Thread,
  value: Value,
  corrections: Reading,
  signal?: AbortSignal,
): Promise<ReadingPreview> {
  const { file, part, reading } = await rereading(thread, value, corrections);
  return withScratch(config.cacheDir, async (scratch) => {
    const job = { config, engine, scratch, signal, reading };
    const [table] = await readToParquet(file, job, part);
    const { facts } = await describeTable(table.file, job);
    const rows = await engine.rows<Record<string, string | null>>(
      `SELECT left(COLUMNS(*)::VARCHAR, 120) FROM ${readParquet(table.file)} LIMIT ${PREVIEW_ROWS}`,
      { signal },
    );
    return {
      kind: facts.geometryTypes ? "layer" : "table",
      rows: facts.rows,
      columns: facts.columns,
      cells: rows.map((row) => facts.columns.map(({ name }) => row[name] ?? null)),
      ...sentencesOf(table),
      questions: table.questions,
      setAside: table.setAside,
      reading: { ...reading, ...table.reading },
      part,
    };
  });
}
