import { Problem } from "../../base/problem.ts";
import { describeTable, type Job } from "../../duckdb/parquet.ts";
import { someNames } from "../../formats/reading/table.ts";
import type { Draft } from "../../state/drafts.ts";
import type { Output, Recipe } from "../../wire/recipes.ts";
import type { ColumnQuestion } from "../../wire/replays.ts";
import { resultPath, type SavedFiles } from "../saved-files.ts";
import type { Comparison, Retyped } from "./compare.ts";
import { propose } from "./match.ts";
import { examplesOf } from "./sketch.ts";

const HOLDS = {
  number: "numbers",
  time: "dates",
  boolean: "true or false",
  text: "text",
  shape: "shapes",
  other: "lists",
};

export interface QuestionJob extends Job {
  recipe: Recipe;
  files: SavedFiles;
}

/** Stops a step until a person has said which column is which. */
export class ColumnsChanged extends Problem {
  readonly asks: ColumnQuestion;

  constructor(asks: ColumnQuestion) {
    const names = someNames(asks.columns.map(({ name }) => name));
    super("columns_changed", `Say which columns of ${asks.title} stand for ${names}.`);
    this.asks = asks;
  }
}

/** What a person must settle before the new table can stand in, if anything. */
export async function questionOn(
  { options }: Draft,
  output: Output,
  comparison: Comparison,
  job: QuestionJob,
): Promise<ColumnQuestion | undefined> {
  const { open, left, table, earlier, present } = comparison;
  const isNamed = namedIn(job.recipe);
  const missing = open.filter(({ name }) => left.length > 0 || isNamed(name));
  // As text, the highest of 9 and 10 would be 9.
  const misfits = comparison.misfits.filter(({ was }) => isNamed(was.name));
  if (missing.length + misfits.length === 0) return undefined;

  const proposals = propose(comparison, earlier, present);
  const unknown = { proposed: null, why: "No new column looks like it." };
  const doubted = [
    ...missing.map(({ name }) => ({ name, ...(proposals.get(name) ?? unknown) })),
    ...misfits.map((each) => ({ name: each.was.name, proposed: null, why: describeMisfit(each) })),
  ];
  const candidates = [...left, ...misfits.map(({ now }) => now)].map(({ name }) => name);
  const then = await earlierExamples(
    output,
    doubted.map(({ name }) => name),
    job,
  );
  const now = await examplesOf(table, candidates, job);
  return {
    input: output.name,
    title: options.title ?? output.name,
    columns: doubted.map((column) => ({ ...column, examples: then?.get(column.name) ?? [] })),
    candidates: candidates.map((name) => ({ name, examples: now.get(name) ?? [] })),
    readings: options.file?.questions ?? [],
  };
}

function describeMisfit({ was, now }: Retyped): string {
  const [before, after] = [was, now].map(({ type = "other" }) => HOLDS[type]);
  return `It held ${before}, and “${now.name}” holds ${after}. Correct the file or its reading, or choose another column.`;
}

/** Whether any step or citation may name a column. It errs towards yes. */
function namedIn({ steps, answers }: Recipe): (column: string) => boolean {
  const given = steps.map((step) => Object.values(step.arguments));
  const cited = answers.flatMap(({ figures }) =>
    figures.map((it) => [it.citation?.sql, it.measure]),
  );
  const written = JSON.stringify([given, cited]).toLowerCase();
  return (column) => /["\\]/.test(column) || written.includes(column.toLowerCase());
}

/** A bare recipe has no rows to take them from. */
async function earlierExamples(output: Output, names: string[], job: QuestionJob) {
  const saved = await job.files(resultPath(output));
  if (!saved) return undefined;
  const { file, facts } = await describeTable(saved, job);
  return examplesOf({ file, columns: facts.columns }, names, job);
}
