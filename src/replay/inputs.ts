import { writeFile } from "node:fs/promises";
import { dequal } from "dequal";
import { Problem } from "../base/problem.ts";
import { importFile } from "../formats/import.ts";
import { type LocalFile, type Part, readFile, tidyFileName } from "../formats/reading/read.ts";
import { someNames } from "../formats/reading/table.ts";
import { hashOf } from "../state/blobs.ts";
import { Draft } from "../state/drafts.ts";
import { copyOfVersion } from "../state/library-copies.ts";
import { aliasOf, parseAlias } from "../state/library-names.ts";
import type { Version } from "../state/library-rows.ts";
import { byUser, lineageFrom } from "../state/lineage.ts";
import { publish } from "../state/publish.ts";
import { type Reading, readingSchema } from "../wire/reading.ts";
import type { Output, RecipeStep } from "../wire/recipes.ts";
import { compareColumns, fitColumns } from "./columns/fit.ts";
import { carryReading, lostCorrections, mappingFor } from "./columns/mapping.ts";
import { draftOf, type FileSwap, type Outcome, type RemakeJob, restore, store } from "./remake.ts";
import { uploadPath } from "./saved-files.ts";

/** Reads an upload again, or what has been given in its place. */
export async function upload(step: RecipeStep, output: Output, job: RemakeJob): Promise<Outcome> {
  const { name } = output;
  const swap = job.swaps?.get(name);
  if (swap)
    return "path" in swap ? readOther(swap, step, output, job) : keptAs(swap, step, output, job);

  const { file: fileName, part, ...given } = step.arguments;
  const file = await findFile(step, tidyFileName(String(fileName)), job);
  if (!file) {
    const detail = `${fileName} is not in the recipe. Put it beside the recipe, or give it with --input ${name}=FILE.`;
    throw new Problem("not_found", detail);
  }
  // One that was found beside the recipe goes by its name alone, and may be a later month's.
  if (output.renamed || file.isBeside) return readOther(file, step, output, job);
  const options = { name, part: typeof part === "string" ? part : undefined, signal: job.signal };
  const reading = readingSchema.parse(given);
  await importFile(job.services, job.thread, file, { ...options, reading }).catch((error) => {
    // Columns that the user named may have been in another of the file's sheets.
    if (!options.part || error.kind !== "unknown_column") throw error;
    return importFile(job.services, job.thread, file, options);
  });
  return { status: "same" };
}

/** Takes the library's newest version, unless the work named one. */
export async function take(step: RecipeStep, output: Output, job: RemakeJob): Promise<Outcome> {
  if (job.swaps?.has(output.name)) return upload(step, output, job);
  const name = String(step.arguments.name);
  const isFixed = parseAlias(aliasOf(output.name) ?? "").version !== undefined;
  const newest = isFixed ? undefined : await job.library?.find(name);
  if (newest) return keptAs(newest, step, output, job);

  if (!(await restore(step, job))) {
    const file = await findFile(step, "", job);
    if (!file) {
      const detail = `${name} is from a library, and too large for a recipe. Replay the download, or give it with --input ${name}=FILE.`;
      throw new Problem("not_found", detail);
    }
    await store(Draft.parquet(file.path, { single: output.single }), step, output, job);
  }
  const reason = `${name} is not in a library here, so the version that was read stands in.`;
  return isFixed ? { status: "same" } : { status: "restored", reason };
}

async function keptAs(
  kept: Version,
  step: RecipeStep,
  output: Output,
  job: RemakeJob,
): Promise<Outcome> {
  const { values } = job.thread;
  const field = aliasOf(output.name) ?? output.name;
  const { origin, role, title, notes } = copyOfVersion(kept, field);
  const { blobs } = job.services.threads.storage;
  const read = await draftOf(await blobs.file(kept.hash), { ...kept, single: kept.table?.single });
  const originalFile = kept.originalHash ? await blobs.file(kept.originalHash) : undefined;
  Object.assign(read.options, { name: output.name, title, notes, originalFile });

  const { columns } = mappingFor(step, output, job.mapping);
  const { draft, renamed, remark } = await fitColumns(
    read,
    output,
    await compareColumns(read, output, columns, job),
    job,
  );
  // What was typed is known by its column's name.
  const alsoTyped = Object.entries(renamed ?? {}).filter(([, source]) =>
    kept.typed.includes(source.toLowerCase()),
  );
  if (alsoTyped.length > 0)
    origin.arguments.typed = [...kept.typed, ...alsoTyped.map(([name]) => name)];
  await values.add(
    draft,
    { ...byUser("library", field), role, origin: { ...origin, renamed } },
    job.signal,
  );
  return { status: "same", reason: remark };
}

/** Reads a file that may differ from the recorded one, with that one's corrections and column names. */
async function readOther(
  swap: FileSwap,
  step: RecipeStep,
  output: Output,
  job: RemakeJob,
): Promise<Outcome> {
  const file = { path: swap.path, name: tidyFileName(swap.name) };
  const mapping = mappingFor(step, output, job.mapping);
  const { data: earlier = {} } = readingSchema.safeParse(step.arguments);
  const isSameFile = (await hashOf(file.path)) === step.file?.sha256;
  const carried = (nameNow: Parameters<typeof carryReading>[1], recorded = earlier): Reading => ({
    ...(isSameFile ? earlier : carryReading(recorded, nameNow)),
    ...swap.reading,
    ...mapping.reading,
  });
  const wanted = mapping.part ?? swap.part ?? step.arguments.part;
  const read = async (reading: Reading) => {
    const parts = await readFile(file, { ...job, config: job.services.config, reading });
    const { draft, part } = choose(parts, wanted, file.name);
    return {
      draft,
      part,
      reading,
      comparison: await compareColumns(draft, output, mapping.columns, job),
    };
  };

  const first = await read(carried((name) => name)).catch((error) => {
    if (error.kind !== "unknown_column") throw error;
    return read(carried(() => undefined));
  });
  const earlierNames = new Map(
    Object.entries(output.renamed ?? {}).map(([name, source]) => [source.toLowerCase(), name]),
  );
  const settled = new Map(
    [...(first.comparison?.settled ?? [])].map(([name, source]) => [name.toLowerCase(), source]),
  );
  const nameNow = (name: string) =>
    settled.get((earlierNames.get(name.toLowerCase()) ?? name).toLowerCase());
  // Coordinates were known by their names, and new names may say nothing.
  const { longitude, latitude } = first.draft.options.file?.reading ?? {};
  const located = carryReading({ ...output.location }, nameNow);
  const isLost =
    located.longitude && (located.longitude !== longitude || located.latitude !== latitude);
  const reading = carried(nameNow, { ...earlier, ...(isLost && output.location) });
  const last = dequal(reading, first.reading) ? first : await read(reading);

  const { draft, renamed, remark } = await fitColumns(last.draft, output, last.comparison, job);
  draft.options.name = output.name;
  const doubts = isSameFile ? [] : lostCorrections(earlier);
  draft.options.doubts = [...(draft.options.doubts ?? []), ...doubts];
  const lineage = lineageFrom([], {
    arguments: { file: file.name, part: last.part, ...reading },
    sources: [{ name: file.name, note: "Your file" }],
  });
  const field = aliasOf(output.name) ?? output.key.split("/").at(-1) ?? output.name;
  await publish(job.thread, draft, byUser("upload", field, { ...lineage, renamed }), job.signal);
  return { status: "same", reason: [remark ?? [], doubts].flat().join(" ") || undefined };
}

function choose(parts: Part[], wanted: unknown, file: string): Part {
  const chosen =
    parts.length === 1 || !wanted ? parts[0] : parts.find(({ part }) => part === wanted);
  if (chosen) return chosen;
  const names = someNames(
    parts.map(({ part }) => part ?? ""),
    20,
  );
  throw new Problem(
    "not_found",
    `${file} has no sheet or layer “${wanted}”. It has ${names}. Choose one, as the mapping's "part".`,
  );
}

async function findFile(
  { file }: RecipeStep,
  name: string,
  { files, scratch }: RemakeJob,
): Promise<(LocalFile & { isBeside?: boolean }) | undefined> {
  if (!file) return undefined;
  if (file.text !== undefined || file.base64 !== undefined) {
    const path = await scratch("upload");
    await writeFile(path, file.text ?? Buffer.from(file.base64 ?? "", "base64"));
    return { path, name };
  }
  const saved = await files(uploadPath(file.sha256, name));
  const path = saved ?? (name.startsWith(".") ? undefined : await files(name));
  return path
    ? { path, name, isBeside: !saved && (await hashOf(path)) !== file.sha256 }
    : undefined;
}
