import { writeFile } from "node:fs/promises";
import { Problem } from "../base/problem.ts";
import { importFile } from "../formats/import.ts";
import { type LocalFile, tidyFileName } from "../formats/reading/read.ts";
import { hashOf } from "../state/blobs.ts";
import { Draft } from "../state/drafts.ts";
import { copyOfVersion } from "../state/library-copies.ts";
import { aliasOf, parseAlias } from "../state/library-names.ts";
import type { Version } from "../state/library-rows.ts";
import { byUser } from "../state/lineage.ts";
import { readingSchema } from "../wire/reading.ts";
import type { Output, RecipeStep } from "../wire/recipes.ts";
import { compareColumns } from "./columns/compare.ts";
import { fitColumns } from "./columns/fit.ts";
import { mappingFor } from "./columns/mapping.ts";
import { readOther } from "./other-file.ts";
import { draftOf, type Outcome, type RemakeJob, restore, store } from "./remake.ts";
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
  if (output.renamed || file.isOther) return readOther(file, step, output, job);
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
  const comparison = await compareColumns(read, output, columns, job);
  const { draft, renamed, remark } = await fitColumns(read, output, comparison, job);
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

async function findFile(
  { file }: RecipeStep,
  name: string,
  { files, scratch }: RemakeJob,
): Promise<(LocalFile & { isOther?: boolean }) | undefined> {
  if (!file) return undefined;
  if (file.text !== undefined || file.base64 !== undefined) {
    const path = await scratch("upload");
    await writeFile(path, file.text ?? Buffer.from(file.base64 ?? "", "base64"));
    return { path, name };
  }
  const saved = await files(uploadPath(file.sha256, name));
  const path = saved ?? (name.startsWith(".") ? undefined : await files(name));
  return path ? { path, name, isOther: !saved && (await hashOf(path)) !== file.sha256 } : undefined;
}
