import { messageOf } from "../base/problem.ts";
import { count, cut } from "../base/text.ts";
import { CitedTables } from "../citations/tables.ts";
import { describeTable } from "../duckdb/parquet.ts";
import { storedTable } from "../duckdb/stored-table.ts";
import { isOutside } from "../tools/outside.ts";
import type { ToolEntry } from "../tools/toolbox.ts";
import type {
  FigureReport,
  Output,
  RecipeStep,
  ReplayReport,
  ResultChange,
  StepReport,
} from "../wire/recipes.ts";
import type { Value } from "../wire/values.ts";
import { checkAllowed, type Leave } from "./allowed.ts";
import { compareTables } from "./compare.ts";
import { type Results, recheckFigure } from "./figures.ts";
import { fingerprintOf } from "./fingerprint.ts";
import { call, give, originOf, type RemakeJob, restore, select, upload } from "./remake.ts";
import { resultPath } from "./saved-files.ts";
import { type GivenSecrets, RecipeSecrets } from "./secrets.ts";

export interface Replay extends RemakeJob, Leave {
  secrets?: GivenSecrets;
}

/** What has been made so far, by short name, and whether it is as it was. */
type Made = Map<string, { value: Value; isSame: boolean }>;

type Outcome = Pick<StepReport, "status" | "reason"> & { message?: string };

/** Runs a recipe's steps in order, with no model, and says how the results differ from its own. */
export async function replay(job: Replay): Promise<ReplayReport> {
  const made: Made = new Map();
  const messages = new Map<number, string>();
  const steps: StepReport[] = [];
  const secrets = new RecipeSecrets(job.recipe.steps);
  for (const [index, step] of job.recipe.steps.entries()) {
    const { tool, outputs } = step;
    const entry = { step: index + 1, tool, outputs: outputs.map(({ name }) => name) };
    try {
      const { message, status, reason } = await run(step, made, secrets, job);
      if (message) messages.set(entry.step, message);
      const changes = await compare(step, made, status === "same", job);
      steps.push({ ...entry, status: changes.length > 0 ? "changed" : status, reason, changes });
    } catch (error) {
      job.signal.throwIfAborted();
      steps.push({ ...entry, status: "failed", reason: cut(messageOf(error), 1500), changes: [] });
    }
  }

  const results: Results = {
    messages,
    isSame: (name) => made.get(name)?.isSame ?? false,
    isMade: (name) => made.has(name),
    tables: new CitedTables({ ...job, values: job.thread.values }),
  };
  const figures: FigureReport[] = [];
  for (const { turn, question, figures: recorded } of job.recipe.answers) {
    for (const figure of recorded) {
      figures.push({ turn, question, ...(await recheckFigure(figure, results)) });
    }
  }
  const same = [...steps, ...figures].every(
    ({ status }) => !["changed", "failed", "moved"].includes(status),
  );
  const releases = changedReleases(job.recipe.steps, made);
  return { same, summary: summarise(same, steps, figures), steps, figures, releases };
}

async function run(
  step: RecipeStep,
  made: Made,
  secrets: RecipeSecrets,
  job: Replay,
): Promise<Outcome> {
  const inputs = Object.keys(step.inputs);
  const missing = inputs.find((name) => !made.has(name));
  if (missing) return { status: "skipped", reason: `It needs ${missing}, which was not made.` };

  const [output] = step.outputs;
  // A saved result says nothing about other inputs.
  const isAsBefore =
    inputs.every((name) => made.get(name)?.isSame) && !job.swaps?.has(output?.name ?? "");
  const restored = async () => isAsBefore && (await restore(step, job));
  const entry = job.toolbox.find(step.tool);
  const refusal = entry && reasonToSkip(entry, job.allowed);
  if (refusal) {
    const reason = (await restored()) ? `${refusal} Its saved result stands in.` : refusal;
    return { status: "skipped", reason };
  }
  if (step.saved === "result" && (await restored())) {
    return {
      status: "restored",
      reason: "Its data is from outside, so its saved result stands in.",
    };
  }

  const remake = output && byUser(step, output, job);
  if (remake) return remake(step, output, job).then(() => ({ status: "same" }));
  if (entry) {
    checkAllowed(step, entry, job, secrets.missingFrom(job.secrets));
    const filled = { ...step, arguments: secrets.fill(step, job.secrets) };
    return { status: "same", message: await call(filled, entry, job) };
  }
  if (await restored()) {
    return { status: "restored", reason: "It cannot be run here, so its saved result stands in." };
  }
  if (!output || originOf(output) !== "selection") throw job.toolbox.unknown(step.tool);
  const reason =
    "Too many rows were picked by hand to find again. Only a download, on the same data, has them.";
  return { status: "failed", reason };
}

/** The way to do again what the user did, if it was the user. */
function byUser({ given, arguments: { picked } }: RecipeStep, output: Output, { recipe }: Replay) {
  if (given !== undefined) return give;
  const origin = originOf(output);
  if (origin === "upload") return upload;
  return origin === "selection" && (!picked || output.name in recipe.rowMarks) ? select : undefined;
}

function reasonToSkip({ toolset, tool }: ToolEntry, allowed: readonly string[] = []) {
  if (tool.usesModel) return "It needs a model.";
  if (!isOutside(toolset) || allowed.includes(tool.name)) return undefined;
  return `It calls the outside server ${toolset.name}, which may charge or change something.`;
}

/** Notes what the step made, and gives the differences. */
async function compare(
  step: RecipeStep,
  made: Made,
  isExpected: boolean,
  job: Replay,
): Promise<ResultChange[]> {
  const changes: ResultChange[] = [];
  // On the same inputs, a new column is one that the tool has gained, and no change in the data.
  const tool = job.toolbox.find(step.tool)?.tool;
  const mayHaveGrown =
    tool && !tool.bringsFiles && Object.keys(step.inputs).every((name) => made.get(name)?.isSame);
  for (const output of step.outputs) {
    const { name } = output;
    const found = await job.thread.values.find(name);
    const value = found && mayHaveGrown ? withColumns(found, output) : found;
    if (value?.name !== name) {
      if (isExpected) changes.push({ name, display: "no longer made", examples: [] });
      continue;
    }
    // What retention had removed has no fingerprint, and only its size can be compared.
    const isSame = output.fingerprint
      ? output.fingerprint === (await fingerprintOf(job.thread.values, value, job))
      : output.rows === value.table?.rows;
    made.set(name, { value: found ?? value, isSame });
    if (!isSame) changes.push(await describeChange(output, value, job));
  }
  return changes;
}

function withColumns(value: Value, { columns: recorded }: Output): Value {
  const { table } = value;
  const columns = table?.columns.filter(({ name }) => recorded?.includes(name));
  return table && columns && columns.length === recorded?.length
    ? { ...value, table: { ...table, columns } }
    : value;
}

async function describeChange(output: Output, value: Value, job: Replay): Promise<ResultChange> {
  const { name } = output;
  if (!value.table || output.rows === undefined) {
    return { name, display: value.image ? "another picture" : "other content", examples: [] };
  }
  const file = await job.files(resultPath(output));
  const saved = file ? await describeTable(file, job) : undefined;
  const earlier = {
    table: saved && { ...saved.facts, name, file: saved.file },
    marks: job.recipe.rowMarks[name],
  };
  return compareTables(output, earlier, await storedTable(job.thread.values, value), job);
}

function changedReleases(steps: RecipeStep[], made: Made): ReplayReport["releases"] {
  const changes = steps.flatMap(({ outputs, sources }) => {
    const present = made.get(outputs[0]?.name ?? "")?.value.origin.sources ?? [];
    return sources.flatMap(({ name, release: was }) => {
      const releases = present.flatMap((source) => (source.name === name && source.release) || []);
      const [now] = releases;
      return was && now && !releases.includes(was) ? [{ name, was, now }] : [];
    });
  });
  return [...new Map(changes.map((change) => [JSON.stringify(change), change])).values()];
}

function summarise(same: boolean, steps: StepReport[], figures: FigureReport[]): string {
  const tally = (items: { status: string }[], words: Record<string, string>) =>
    Object.entries(words).flatMap(([status, word]) => {
      const amount = items.filter((item) => item.status === status).length;
      return amount > 0 ? `${amount} ${word}` : [];
    });
  const ofSteps = tally(steps, {
    same: "the same",
    changed: "changed",
    failed: "failed",
    skipped: "skipped",
    restored: "taken from saved results",
  });
  const ofFigures = tally(figures, {
    same: "still true",
    moved: "no longer true",
    unsure: "to check",
  });
  return [
    same ? "Nothing changed." : "The results differ.",
    steps.length > 0 && `${count(steps.length, "step")}: ${ofSteps.join(", ")}.`,
    figures.length > 0 && `${count(figures.length, "figure")}: ${ofFigures.join(", ")}.`,
  ]
    .filter(Boolean)
    .join(" ");
}
