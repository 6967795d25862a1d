import { isUtf8 } from "node:buffer";
import { readFile, stat } from "node:fs/promises";
import { withoutSecrets } from "../base/addresses.ts";
import { VERSION } from "../base/package.ts";
import { Problem } from "../base/problem.ts";
import { count } from "../base/text.ts";
import { CitedTables } from "../citations/tables.ts";
import type { Job } from "../duckdb/parquet.ts";
import { storedTable } from "../duckdb/stored-table.ts";
import { LAYERS } from "../map/edits.ts";
import type { ThreadValues } from "../state/values.ts";
import {
  MAX_RECIPE_STEPS,
  type Output,
  RECIPE_FORMAT,
  RECIPE_VERSION,
  type Recipe,
  type RecipeStep,
  type RecipeTurn,
} from "../wire/recipes.ts";
import type { Value } from "../wire/values.ts";
import { recordAnswer } from "./answers/record.ts";
import { sketchColumns } from "./columns/sketch.ts";
import { findRowKey, fingerprintOf, writeMarks } from "./fingerprint.ts";
import { secretMarker } from "./secrets.ts";
import type { Action, RecipeServices, Work } from "./work.ts";

const MAX_MARKED_ROWS = 200;
const MAX_PICKED_ROWS = 10_000;
const MAX_WRITTEN_BYTES = 64_000;

export async function writeRecipe(
  services: RecipeServices,
  work: Work,
  job: Required<Job>,
): Promise<Recipe> {
  const { thread, actions } = work;
  if (actions.length > MAX_RECIPE_STEPS) {
    const detail = `A recipe holds ${count(MAX_RECIPE_STEPS, "step")} at most. Branch the thread at an earlier turn.`;
    throw new Problem("too_large", detail);
  }
  const outputs = new Map<string, Output>();
  const rowMarks = new Map<string, string>();
  const brought = new Set(actions.flatMap((action) => (bringsIn(action) ? action.values : [])));
  for (const value of work.values.values()) {
    const output = await outputOf(thread.values, value, job);
    outputs.set(value.name, output);
    if (!value.table || !value.hash) continue;
    const table = await storedTable(thread.values, value);
    if (brought.has(value)) output.sketches = await sketchColumns(table, job);
    // Rows picked by hand are found again by what they are in the table that they came from.
    const parent = isPicked(value) ? outputs.get(value.origin.inputs[0] ?? "") : undefined;
    output.rowKey = parent ? parent.rowKey : await findRowKey(table, job);
    if (table.rows <= (parent ? MAX_PICKED_ROWS : MAX_MARKED_ROWS)) {
      rowMarks.set(value.name, await writeMarks(table, output.rowKey, job));
    }
  }

  const steps: RecipeStep[] = [];
  for (const action of actions) steps.push(await stepOf(action, outputs, thread.values));
  const answers: Recipe["answers"] = [];
  const known = new CitedTables({
    ...job,
    services,
    values: thread.values,
    toolbox: services.profiles.everything,
  });
  for (const answer of work.answers) {
    const recorded = await recordAnswer(work, answer, known);
    if (recorded) answers.push(recorded);
  }
  return {
    format: RECIPE_FORMAT,
    version: RECIPE_VERSION,
    title: thread.title,
    madeBy: `Plumbline ${VERSION}`,
    madeAt: new Date().toISOString(),
    steps,
    answers,
    turns: await turnsOf(work, new Set([...steps, ...answers].map(({ turn }) => turn))),
    rowMarks: Object.fromEntries(rowMarks),
  };
}

/** The file as it is handed out. An upload's own text must stay as it is. */
export function recipeText(recipe: Recipe): string {
  const uploads = new Set<unknown>(recipe.steps.map(({ file }) => file));
  const marked = secretMarker();
  function shareable(this: unknown, _key: string, item: unknown): unknown {
    return typeof item === "string" && !uploads.has(this) ? marked(item) : item;
  }
  return `${JSON.stringify(recipe, shareable, 2)}\n`;
}

/** The last has the map as it is now, with what the user has done to it since. */
async function turnsOf({ thread, answers }: Work, wanted: Set<number>): Promise<RecipeTurn[]> {
  const told = answers.filter(({ turn }) => wanted.has(turn));
  const turns: RecipeTurn[] = [];
  for (const [index, { turn, question }] of told.entries()) {
    const { intent } = await thread.map.read(index < told.length - 1 ? turn : undefined);
    turns.push({ turn, question: withoutSecrets(question), layers: intent[LAYERS] });
  }
  return turns;
}

function bringsIn({ type, traits }: Action): boolean {
  return type === "upload" || type === "library" || Boolean(traits.bringsFiles);
}

function isPicked({ origin }: Value): boolean {
  return origin.type === "selection" && "rowNumbers" in origin.arguments;
}

async function outputOf(values: ThreadValues, value: Value, job: Job): Promise<Output> {
  const { name, key, kind, title, table, image, origin } = value;
  const fingerprint = value.hash && (await fingerprintOf(values, value, job));
  const columns = table?.columns.map((column) => column.name);
  const { longitude, latitude } = value.file?.reading ?? {};
  return {
    name,
    key,
    kind,
    title,
    fingerprint,
    rows: table?.rows,
    columns,
    single: table?.single,
    image,
    doubts: origin.doubts.length > 0 ? origin.doubts : undefined,
    part: value.file?.part,
    renamed: origin.renamed,
    location: longitude && latitude ? { longitude, latitude } : undefined,
  };
}

async function stepOf(
  action: Action,
  outputs: Map<string, Output>,
  values: ThreadValues,
): Promise<RecipeStep> {
  const [first] = action.values;
  const step: RecipeStep = {
    turn: action.turn,
    tool: action.tool,
    arguments: action.arguments,
    inputs: Object.fromEntries(
      action.inputs.map((name) => [name, outputs.get(name)?.fingerprint ?? null]),
    ),
    outputs: action.values.flatMap(({ name }) => outputs.get(name) ?? []),
    sources: first?.origin.sources ?? [],
  };
  if (!first) return step;
  if (isPicked(first))
    return { ...step, arguments: { table: action.arguments.table, picked: true } };
  if (first.originalHash && action.type === "upload") {
    const content = await smallContent(await values.originalFile(first));
    return { ...step, file: { sha256: first.originalHash, ...content } };
  }
  if (first.hash && first.table && action.type === "library") {
    const content = await smallContent(await values.file(first));
    return { ...step, file: { sha256: first.hash, ...content } };
  }
  return first.hash && isGiven(action) ? { ...step, given: await values.read(first) } : step;
}

/** What was drawn or sent by a client, and the map as the user had arranged it. */
function isGiven({ type, traits, arguments: given, values }: Action): boolean {
  if (type === "call") return traits.readsScreen?.(given) ?? false;
  return type !== "selection" && type !== "library" && !values[0]?.image;
}

async function smallContent(file: string): Promise<{ text?: string; base64?: string }> {
  if ((await stat(file)).size > MAX_WRITTEN_BYTES) return {};
  const bytes = await readFile(file);
  return isUtf8(bytes) ? { text: bytes.toString() } : { base64: bytes.toString("base64") };
}
