import { withScratch } from "../base/scratch.ts";
import { sameShapefile, shapefilePart } from "../base/shapefile.ts";
import type { Config } from "../config/index.ts";
import type { Engine } from "../duckdb/engine.ts";
import { Draft } from "../state/drafts.ts";
import { byUser, lineageFrom } from "../state/lineage.ts";
import { sqlName } from "../state/names.ts";
import { publish } from "../state/publish.ts";
import { replace } from "../state/replacements.ts";
import type { Thread } from "../state/threads.ts";
import type { Imported, UploadReply } from "../wire/files.ts";
import type { Reading } from "../wire/reading.ts";
import type { Source, Value } from "../wire/values.ts";
import { unzip } from "./archive.ts";
import type { ImportJob } from "./reading/job.ts";
import { type LocalFile, type Part, readFile, tidyFileName } from "./reading/read.ts";
import { missingParts, zipParts } from "./shapefile-parts.ts";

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
  /** The earlier reading of the same file, whose place it takes. */
  replaces?: string;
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
  const { reading = {}, signal } = options;
  return withScratch(config.cacheDir, async (scratch) => {
    const tidy = { ...given, name: tidyFileName(given.name) };
    const job = { config, engine, scratch, signal, reading };
    const { file, waiting, replaces = options.replaces } = await gathered(tidy, thread, job);
    const { sources = [{ name: file.name, note: "Your file" }] } = options;
    const read = () => readFile(file, job, options.part);
    const parts = waiting ? [waiting] : await thread.values.storingWhile(file.path, read, signal);
    const imported: Imported[] = [];
    for (const { draft, part } of parts) {
      if (imported.length === 0)
        Object.assign(draft.options, options.name && { name: options.name }, { replaces });
      const field = sqlName(draft.options.name ?? "", new Set());
      const lineage = lineageFrom([], {
        arguments: { file: file.name, part, ...reading },
        sources,
      });
      const { value } = await publish(thread, draft, byUser("upload", field, lineage), signal);
      if (value.replaces) await replace(thread, value, value.replaces);
      imported.push(replyFor(value));
    }
    const [first, ...others] = imported as [Imported, ...Imported[]];
    return { ...first, others };
  });
}

export function replyFor({ key, name, kind, table, notes, origin, file }: Value): Imported {
  const { part, reading = {}, questions = [], setAside = { total: 0, rows: [] } } = file ?? {};
  const { rows = 0, columns = [] } = table ?? {};
  const { doubts } = origin;
  return { key, name, kind, rows, columns, notes, doubts, questions, setAside, part, reading };
}

/**
 * A shapefile's parts may come one by one, in any order. Each waits in the thread as a value of its
 * own until there are enough. A .prj or .cpg that comes later has the shapefile read again.
 */
async function gathered(
  file: LocalFile,
  { values }: Thread,
  job: ImportJob,
): Promise<{ file: LocalFile; waiting?: Part; replaces?: string }> {
  const part = shapefilePart(file.name);
  if (!part) return { file };
  const uploads = (await values.list()).filter(({ origin }) => origin.type === "upload");
  const nameOf = ({ origin }: Value) => String(origin.arguments.file);
  const read = uploads.findLast(
    (value) => nameOf(value) === `${part.stem}.zip` && !value.replacedBy,
  );
  const isLate = read !== undefined && ["prj", "cpg"].includes(part.ending);
  const held = uploads.filter(
    (value) => value.seq > (read?.seq ?? 0) && sameShapefile(nameOf(value), file.name),
  );
  const parts = [file];
  for (const value of held.toReversed())
    parts.unshift({ name: nameOf(value), path: await values.originalFile(value) });

  const missing = missingParts(parts.map(({ name }) => name));
  if (missing.length === 0) return { file: await zipParts(parts, job.scratch) };
  if (isLate && missing.length === 3) {
    const { members } = await unzip(await values.originalFile(read), /./, job);
    const earlier = [...members].map(([name, path]) => ({ name, path }));
    return { file: await zipParts([...earlier, ...parts], job.scratch), replaces: read.name };
  }
  const note = `This is one part of a shapefile, which will be read once its ${missing.join(" and ")} ${missing.length > 1 ? "are" : "is"} here too.`;
  const draft = Draft.json(
    { waitingFor: missing },
    {
      name: `${part.stem} ${part.ending}`,
      title: file.name,
      notes: [note],
      originalFile: file.path,
    },
  );
  return { file, waiting: { draft } };
}
