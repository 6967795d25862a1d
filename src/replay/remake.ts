import { readFile } from "node:fs/promises";
import { selectChosen } from "../duckdb/paging.ts";
import { type Job, selectToParquet } from "../duckdb/parquet.ts";
import { numbered, ROW, storedTable } from "../duckdb/stored-table.ts";
import type { LocalFile } from "../formats/reading/read.ts";
import { Draft } from "../state/drafts.ts";
import type { Library } from "../state/library.ts";
import type { Version } from "../state/library-rows.ts";
import { type Authorship, byUser } from "../state/lineage.ts";
import { publish } from "../state/publish.ts";
import type { Thread } from "../state/threads.ts";
import { TABULAR } from "../state/values.ts";
import type { Toolbox } from "../tools/toolbox.ts";
import type { Reading } from "../wire/reading.ts";
import type { Output, Recipe, RecipeStep } from "../wire/recipes.ts";
import type { Mapping, StepReport } from "../wire/replays.ts";
import { rowChoiceSchema } from "../wire/rows.ts";
import { type Origin, USER_ORIGINS, type UserOrigin } from "../wire/values.ts";
import { marksOf, readMarks } from "./fingerprint.ts";
import { resultPath, type SavedFiles } from "./saved-files.ts";
import type { RecipeServices } from "./work.ts";

/** A file, with the sheet and the corrections that were chosen for it. */
export type FileSwap = LocalFile & { part?: string; reading?: Reading };

/** What can be read in an input's place. */
export type Swap = FileSwap | Version;

export type Outcome = Pick<StepReport, "status" | "reason"> & { message?: string };

/** What making a step's outputs again takes. Each is stored under its recorded name, which SQL relies on. */
export interface RemakeJob extends Job {
  services: RecipeServices;
  toolbox: Toolbox;
  signal: AbortSignal;
  recipe: Recipe;
  files: SavedFiles;
  /** An empty thread, for the new results. */
  thread: Thread;
  /** By the input's short name. */
  swaps?: Map<string, Swap>;
  mapping?: Mapping;
  /** Only for a thread's own work. A recipe from elsewhere reads nobody's library. */
  library?: Library;
  /** The caller's, for toolsets that take credentials. */
  headers?: Headers;
}

/** A recipe keeps a value's key, which starts with its maker. */
export function originOf({ key }: Output): Origin["type"] {
  const types = Object.keys(USER_ORIGINS) as UserOrigin[];
  return types.find((type) => key.startsWith(`${USER_ORIGINS[type]}/`)) ?? "call";
}

/** Applies a selection's filters again, or finds the rows that were picked by hand. */
export async function select(step: RecipeStep, output: Output, job: RemakeJob): Promise<Outcome> {
  const { values } = job.thread;
  const table = await storedTable(values, await values.get(String(step.arguments.table), TABULAR));
  const marks = readMarks(job.recipe.rowMarks[output.name] ?? "");
  const sql = step.arguments.picked
    ? `SELECT * EXCLUDE (${ROW}) FROM ${numbered(table)} WHERE ${ROW} IN (
         SELECT number FROM ${marksOf(table, output.rowKey)} AS now SEMI JOIN ${marks} AS picked USING (identity))
       ORDER BY ${ROW}`
    : selectChosen(table, rowChoiceSchema.parse(step.arguments));
  await store(Draft.parquet(await selectToParquet(sql, job), { show: false }), step, output, job);
  return { status: "same" };
}

export async function give(step: RecipeStep, output: Output, job: RemakeJob): Promise<Outcome> {
  const draft = output.kind === "json" ? Draft.json(step.given) : Draft.from(step.given);
  await store(draft, step, output, job);
  return { status: "same" };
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

export async function draftOf(
  file: string,
  { kind, image, single }: Pick<Output, "kind" | "image" | "single">,
): Promise<Draft> {
  if (image) return Draft.image(await readFile(file), image);
  if (kind === "json") return Draft.json(JSON.parse(await readFile(file, "utf8")));
  return Draft.parquet(file, { single });
}

export async function store(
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
  const lineage = {
    arguments: given,
    inputs: Object.keys(inputs),
    sources,
    doubts,
    renamed: output.renamed,
  };
  const type = originOf(output);
  if (type !== "call") return byUser(type, field, lineage);
  const role = toolbox.find(tool)?.tool.roles?.[field];
  const callId = `step-${recipe.steps.indexOf(step) + 1}`;
  return { toolset, tool, field, role, origin: { type, callId, ...lineage } };
}
