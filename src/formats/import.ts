import { Problem } from "../base/problem.ts";
import { withScratch } from "../base/scratch.ts";
import type { Config } from "../config/index.ts";
import type { Engine } from "../duckdb/engine.ts";
import { byUser, lineageFrom } from "../state/lineage.ts";
import { sqlName } from "../state/names.ts";
import { publish } from "../state/publish.ts";
import type { Thread } from "../state/threads.ts";
import { type Imported, type Reading, readingSchema, type UploadReply } from "../wire/files.ts";
import type { Source, Value } from "../wire/values.ts";
import { type LocalFile, readFile, tidyFileName } from "./reading/read.ts";

export interface ImportServices {
  config: Config;
  engine: Engine;
}

export interface ImportOptions {
  /** Corrections of what would be guessed. */
  reading?: Reading;
  /** Only this sheet or layer. */
  part?: string;
  /** The short name to start from. Default: the file's. */
  name?: string;
  /** Where the file came from. Default: the user. */
  sources?: Source[];
  signal?: AbortSignal;
}

/** Stores every sheet or layer of a file in a thread, and puts those with a place on its map. */
export function importFile(
  { config, engine }: ImportServices,
  thread: Thread,
  given: LocalFile,
  options: ImportOptions = {},
): Promise<UploadReply> {
  const file = { ...given, name: tidyFileName(given.name) };
  const { reading = {}, signal, sources = [{ name: file.name, note: "Your file" }] } = options;
  return withScratch(config.cacheDir, async (scratch) => {
    const parts = await readFile(file, { config, engine, scratch, signal, reading }, options.part);
    const imported: Imported[] = [];
    for (const { draft, part, reading: used } of parts) {
      if (options.name && imported.length === 0) draft.options.name = options.name;
      const field = sqlName(draft.options.name ?? "", new Set());
      const lineage = lineageFrom([], {
        arguments: { file: file.name, part, ...reading },
        sources,
      });
      const { value } = await publish(thread, draft, byUser("upload", field, lineage), signal);
      const { key, name, kind, notes, table } = value;
      imported.push({
        key,
        name,
        kind,
        rows: table?.rows ?? 0,
        columns: table?.columns ?? [],
        notes,
        part,
        reading: used,
      });
    }
    const [first, ...others] = imported as [Imported, ...Imported[]];
    return { ...first, others };
  });
}

/** Reads an upload again with corrections. The new value takes the old one's place on the map. */
export async function rereadFile(
  services: ImportServices,
  thread: Thread,
  value: Value,
  corrections: Reading,
  signal?: AbortSignal,
): Promise<UploadReply> {
  const { file, part, ...earlier } = value.origin.arguments;
  if (value.origin.type !== "upload" || typeof file !== "string") {
    throw new Problem(
      "wrong_kind",
      `${value.name} is not an upload, so there is no file to read again.`,
    );
  }
  const reading = readingSchema.parse(earlier);
  // Naming one kind of location withdraws an earlier choice of the other.
  if (corrections.longitude || corrections.latitude) delete reading.geometry;
  else if (corrections.geometry) reading.longitude = reading.latitude = undefined;

  const path = await thread.values.originalFile(value);
  const reply = await importFile(
    services,
    thread,
    { path, name: file },
    {
      reading: { ...reading, ...corrections },
      part: typeof part === "string" ? part : undefined,
      name: value.key.split("/").at(-1),
      sources: value.origin.sources,
      signal,
    },
  );
  await thread.map.update((intent) => ({
    ...intent,
    "plumbline:layers": intent["plumbline:layers"].filter(({ id }) => id !== value.name),
  }));
  return reply;
}
