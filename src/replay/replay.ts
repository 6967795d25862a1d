import type { Message } from "@ag-ui/core";
import { messageOf } from "../base/problem.ts";
import { count, cut } from "../base/text.ts";
import { CitedTables } from "../citations/tables.ts";
import { describeTable } from "../duckdb/parquet.ts";
import { storedTable } from "../duckdb/stored-table.ts";
import type { CitedValue } from "../wire/claims.ts";
import type { Output, RecipeStep } from "../wire/recipes.ts";
import type { ColumnQuestion, ReplayReport, ResultChange, StepReport } from "../wire/replays.ts";
import type { Value } from "../wire/values.ts";
import { type Results, recheckFigures, reportOn } from "./answers/figures.ts";
import { judgeSentences, reportSentences } from "./answers/sentences.ts";
import { ColumnsChanged } from "./columns/question.ts";
import { compareTables } from "./compare.ts";
import { fingerprintOf } from "./fingerprint.ts";
import { Retelling } from "./retell.ts";
import { resultPath } from "./saved-files.ts";
import { RecipeSecrets } from "./secrets.ts";
import { isInput, type Made, type Progress, type Replay, runStep } from "./step.ts";

type Findings = Pick<ReplayReport, "steps" | "figures" | "answers" | "questions">;

/** Runs a recipe's steps in order, with no model, and says how the results differ from its own. */
export async function replay(job: Replay): Promise<ReplayReport> {
  const { steps, answers, turns = [] } = job.recipe;
  job.thread.values.library.detach();
  const made: Made = new Map();
  const secrets = new RecipeSecrets(steps);
  const results: Results = {
    messages: new Map(),
    isSame: (name) => made.get(name)?.isSame ?? false,
    isMade: (name) => made.has(name),
    tables: new CitedTables({ ...job, values: job.thread.values }),
  };
  const found: Findings = { steps: [], figures: [], answers: [], questions: [] };
  const outdated = new Set<CitedValue>();
  const history: Message[][] = [];

  const numbers = new Set([...steps, ...answers, ...turns].map(({ turn }) => turn));
  for (const turn of [...numbers].sort((a, b) => a - b)) {
    const told = turns.find((each) => each.turn === turn);
    const retelling = told && new Retelling(job, told, history);
    for (const step of steps.slice(found.steps.length)) {
      if (step.turn > turn) break;
      const number = found.steps.length + 1;
      const { message, ...outcome } = await attempt(
        step,
        { made, secrets, retelling },
        found.questions,
        job,
      );
      if (message) results.messages.set(number, message);
      found.steps.push({
        step: number,
        tool: step.tool,
        outputs: step.outputs.map(({ name }) => name),
        ...outcome,
      });
    }
    if (found.questions.length > 0) continue;

    const answer = answers.find((each) => each.turn === turn);
    const findings = await recheckFigures(answer?.figures ?? [], results);
    for (const { status, was } of findings)
      if (status === "moved" && was !== undefined) outdated.add(was);
    const sentences = answer ? await judgeSentences(answer, findings, results, outdated) : [];
    if (answer) {
      const asked = { turn, question: answer.question };
      found.figures.push(...findings.map((finding) => ({ ...asked, ...reportOn(finding) })));
      if (sentences.length > 0)
        found.answers.push({ ...asked, sentences: reportSentences(answer, sentences) });
    }
    await retelling?.end(answer?.text ?? "", sentences);
  }

  const same = [...found.steps, ...found.figures].every(
    ({ status }) => !["changed", "failed", "moved"].includes(status),
  );
  return {
    same,
    summary: summarise(same, found),
    ...found,
    releases: changedReleases(steps, made),
  };
}

/** Once there is a question, only the other inputs are read, so that all is asked at once. */
async function attempt(
  step: RecipeStep,
  progress: Progress,
  questions: ColumnQuestion[],
  job: Replay,
): Promise<Pick<StepReport, "status" | "reason" | "changes"> & { message?: string }> {
  if (questions.length > 0 && !isInput(step, job))
    return { status: "skipped", reason: "It waits for the columns to be matched.", changes: [] };
  try {
    const outcome = await runStep(step, progress, job);
    const changes = await compare(step, progress.made, outcome.status === "same", job);
    return { ...outcome, status: changes.length > 0 ? "changed" : outcome.status, changes };
  } catch (error) {
    job.signal.throwIfAborted();
    if (error instanceof ColumnsChanged) questions.push(error.asks);
    return { status: "failed", reason: cut(messageOf(error), 1500), changes: [] };
  }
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

function summarise(same: boolean, { steps, figures, answers, questions }: Findings): string {
  if (questions.length > 0)
    return "The columns have changed, and must be matched before the work can go on.";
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
  const sentences = answers.flatMap((it) => it.sentences).filter((it) => it.status !== "words");
  const [said, ofSaid] =
    sentences.length > 0
      ? [
          count(sentences.length, "sentence"),
          tally(sentences, {
            holds: "still true",
            updated: "updated",
            false: "no longer true",
            check: "to check",
          }),
        ]
      : [
          count(figures.length, "figure"),
          tally(figures, { same: "still true", moved: "no longer true", unsure: "to check" }),
        ];
  return [
    same ? "Nothing changed." : "The results differ.",
    steps.length > 0 && `${count(steps.length, "step")}: ${ofSteps.join(", ")}.`,
    figures.length > 0 && `${said}: ${ofSaid.join(", ")}.`,
  ]
    .filter(Boolean)
    .join(" ");
}
