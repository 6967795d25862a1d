import { readFile, writeFile } from "node:fs/promises";
import { newCallId } from "../base/ids.ts";
import { Problem } from "../base/problem.ts";
import { selectChosen } from "../duckdb/paging.ts";
import { type Job, selectToParquet } from "../duckdb/parquet.ts";
import { numbered, ROW, storedTable } from "../duckdb/stored-table.ts";
import { importFile } from "../formats/import.ts";
import { type LocalFile, tidyFileName } from "../formats/reading/read.ts";
import { Draft } from "../state/drafts.ts";
import { type Authorship, byUser } from "../state/lineage.ts";
import { publish } from "../state/publish.ts";
import type { Thread } from "../state/threads.ts";
import { TABULAR } from "../state/values.ts";
import { invoke } from "../tools/invoke.ts";
import type { ToolServices } from "../tools/services.ts";
import type { Tool } from "../tools/tool.ts";
import type { Toolbox, ToolEntry } from "../tools/toolbox.ts";
import { readingSchema } from "../wire/reading.ts";
import type { Output, Recipe, RecipeStep } from "../wire/recipes.ts";
import { rowChoiceSchema } from "../wire/rows.ts";
import { type Origin, USER_ORIGINS, type UserOrigin } from "../wire/values.ts";
import { marksOf, readMarks } from "./fingerprint.ts";
import { resultPath, type SavedFiles, uploadPath } from "./saved-files.ts";

/** What making a step's outputs again takes. Each is stored under its recorded name, which SQL relies on. */
export interface RemakeJob extends Job {
  services: ToolServices;
  toolbox: Toolbox;
  signal: AbortSignal;
  recipe: Recipe;
  files: SavedFiles;
  /** An empty thread, for the new results. */
  thread: Thread;
  /** Files to read in place of uploads, by the upload's short name. */
  swaps?: Map<string, LocalFile>;
  /** The caller's, for toolsets that take credentials. */
  headers?: Headers;
}

/** A recipe keeps a value's key, which starts with its maker. */
export function originOf({ key }: Output): Origin["type"] {
  const types = Object.keys(USER_ORIGINS) as UserOrigin[];
  return types.find((type) => key.startsWith(`${USER_ORIGINS[type]}/`)) ?? "call";
}

/** Gives the tool's message. */
export async function call(
  step: RecipeStep,
  { toolset, tool }: ToolEntry,
  job: RemakeJob,
): Promise<string> {
  const { thread, signal, headers } = job;
  const result = await invoke(job.services, {
    toolset,
    tool: withNames(tool, step.outputs),
    arguments: step.arguments,
    callId: newCallId(),
    thread,
    signal,
    headers,
  });
  if (result.failure) throw new Problem(result.failure.error, result.failure.detail);
  return result.message;
}

function withNames(tool: Tool, outputs: Output[]): Tool {
  const named = (field: string, content: unknown): unknown => {
    if (content === undefined) return undefined;
    if (typeof content === "function") return (stored: unknown) => named(field, content(stored));
    const draft = Draft.from(content);
    // A field that the first run lacked must not take a name that a later step is counting on.
    draft.options.name =
      outputs.find(({ key }) => key.endsWith(`/${field}`))?.name ?? `new_${field}`;
    // A correction may have been undone, so later steps may rest on either reading.
    draft.options.replaces = undefined;
    return draft;
  };
  return {
    ...tool,
    async run(input, context) {
      const output = await tool.run(input, { ...context, isReplay: true });
      if (!("message" in output)) return output;
      const { message, ...fields } = output;
      const renamed = Object.entries(fields).map(([field, content]) => [
        field,
        named(field, content),
      ]);
      return { ...Object.fromEntries(renamed), message };
    },
  };
}

export async function upload(step: RecipeStep, { name }: Output, job: RemakeJob): Promise<void> {
  const { file: fileName, part, ...given } = step.arguments;
  const file =
    job.swaps?.get(name) ?? (await findUpload(step, tidyFileName(String(fileName)), job));
  if (!file) {
    const detail = `${fileName} is not in the recipe. Put it beside the recipe, or give it with --input ${name}=FILE.`;
    throw new Problem("not_found", detail);
  }
  const options = { name, part: typeof part === "string" ? part : undefined, signal: job.signal };
  const reading = readingSchema.parse(given);
  await importFile(job.services, job.thread, file, { ...options, reading }).catch((error) => {
    // Columns that the user named may have been in another of the file's sheets.
    if (!options.part || error.kind !== "unknown_column") throw error;
    return importFile(job.services, job.thread, file, options);
  });
}

async function findUpload(
  { file }: RecipeStep,
  name: string,
  { files, scratch }: RemakeJob,
): Promise<LocalFile | undefined> {
  if (!file) return undefined;
  if (file.text !== undefined || file.base64 !== undefined) {
    const path = await scratch("upload");
    await writeFile(path, file.text ?? Buffer.from(file.base64 ?? "", "base64"));
    return { path, name };
  }
  const saved = await files(uploadPath(file.sha256, name));
  const path = saved ?? (name.startsWith(".") ? undefined : await files(name));
  return path ? { path, name } : undefined;
}

/** Applies a selection's filters again, or finds the rows that were picked by hand. */
export async function select(step: RecipeStep, output: Output, job: RemakeJob): Promise<void> {
  const { values } = job.thread;
  const table = await storedTable(values, await values.get(String(step.arguments.table), TABULAR));
  const marks = readMarks(job.recipe.rowMarks[output.name] ?? "");
  const sql = step.arguments.picked
    ? `SELECT * EXCLUDE (${ROW}) FROM ${numbered(table)} WHERE ${ROW} IN (
         SELECT number FROM ${marksOf(table, output.rowKey)} AS now SEMI JOIN ${marks} AS picked USING (identity))
       ORDER BY ${ROW}`
    : selectChosen(table, rowChoiceSchema.parse(step.arguments));
  await store(Draft.parquet(await selectToParquet(sql, job), { show: false }), step, output, job);
}

export function give(step: RecipeStep, output: Output, job: RemakeJob): Promise<void> {
  return store(
    output.kind === "json" ? Draft.json(step.given) : Draft.from(step.given),
    step,
    output,
    job,
  );
}

/** Stores the saved results in the step's place. False, with nothing stored, if one is missing. */
export async function restore(step: RecipeStep, job: RemakeJob): Promise<boolean> {
  const drafts = new Map<Output, Draft>();
  for (const output of step.outputs) {
    const file = await job.files(resultPath(output));
    if (!file) return false;
    drafts.set(output, await draftOf(file, output));
  }
  for (const [output, draft] of drafts) await store(draft, step, output, job);
  return drafts.size > 0;
}

async function draftOf(file: string, { kind, image, single }: Output): Promise<Draft> {
  if (image) return Draft.image(await readFile(file), image);
  if (kind === "json") return Draft.json(JSON.parse(await readFile(file, "utf8")));
  return Draft.parquet(file, { single });
}

async function store(
  draft: Draft,
  step: RecipeStep,
  output: Output,
  job: RemakeJob,
): Promise<void> {
  Object.assign(draft.options, { name: output.name, title: output.title });
  await publish(job.thread, draft, authorshipOf(step, output, job), job.signal);
}

function authorshipOf(
  step: RecipeStep,
  output: Output,
  { recipe, toolbox }: RemakeJob,
): Authorship {
  const [toolset = "", tool = "", ...rest] = output.key.split("/");
  const field = rest.join("/");
  const { arguments: given, inputs, sources } = step;
  const doubts = output.doubts ?? [];
  const lineage = { arguments: given, inputs: Object.keys(inputs), sources, doubts };
  const type = originOf(output);
  if (type !== "call") return byUser(type, field, lineage);
  const role = toolbox.find(tool)?.tool.roles?.[field];
  const callId = `step-${recipe.steps.indexOf(step) + 1}`;
  return { toolset, tool, field, role, origin: { type, callId, ...lineage } };
}
