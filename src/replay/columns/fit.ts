import { Problem } from "../../base/problem.ts";
import { describeTable, type Job, selectToParquet } from "../../duckdb/parquet.ts";
import { identifier, readParquet } from "../../duckdb/sql.ts";
import { type StoredTable, typeOf } from "../../duckdb/stored-table.ts";
import { columnNames } from "../../formats/columns/names.ts";
import { someNames } from "../../formats/reading/table.ts";
import { Draft } from "../../state/drafts.ts";
import type { ColumnSketch, Output, Recipe } from "../../wire/recipes.ts";
import type { ColumnQuestion } from "../../wire/replays.ts";
import { resultPath, type SavedFiles } from "../saved-files.ts";
import { type Match, matchColumns, type Proposal, propose } from "./match.ts";
import { examplesOf, sketchColumns } from "./sketch.ts";

const HOLDS = {
  number: "numbers",
  time: "dates",
  boolean: "true or false",
  text: "text",
  shape: "shapes",
  other: "lists",
};

export interface FitJob extends Job {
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

/** A new table beside the one that a recipe recorded. */
export interface Comparison extends Match {
  table: Pick<StoredTable, "file" | "columns">;
  earlier: ColumnSketch[];
  present: ColumnSketch[];
}

export interface Fitted {
  draft: Draft;
  renamed?: Record<string, string>;
  /** What was done, for the report. */
  remark?: string;
}

/** Undefined unless both are tables. `given` is what a person has said of its columns. */
export async function compareColumns(
  { content }: Draft,
  output: Output,
  given: Record<string, string | null> | undefined,
  job: Job,
): Promise<Comparison | undefined> {
  if (content.type !== "parquet" || !output.columns) return undefined;
  const { file, facts } = await describeTable(content.file, job);
  const table = { file, columns: facts.columns };
  const named = output.columns.filter((name) => output.kind !== "layer" || name !== "geometry");
  const earlier = output.sketches ?? named.map((name) => ({ name }));
  const present = await sketchColumns(table, job);
  const answered = {
    given: new Map(Object.entries(given ?? {})),
    lastTime: new Map(Object.entries(output.renamed ?? {})),
  };
  return { ...matchColumns(earlier, present, answered), table, earlier, present };
}

/** The new table under the earlier one's column names, in their order. Throws `ColumnsChanged`. */
export async function fitColumns(
  draft: Draft,
  output: Output,
  comparison: Comparison | undefined,
  job: FitJob,
): Promise<Fitted> {
  if (!comparison) return { draft };
  const { settled, open, left, table, earlier, present } = comparison;
  const isNamed = namedIn(job.recipe);
  const columns = new Map(table.columns.map((column) => [column.name, column]));
  const sketches = new Map(present.map((sketch) => [sketch.name, sketch]));
  const retyped = earlier.flatMap((was) => {
    const now = sketches.get(settled.get(was.name) ?? "");
    return was.type && now?.type && was.type !== now.type
      ? { was: was.name, from: was.type, now, to: now.type }
      : [];
  });
  // Codes with no leading zero this time were read as numbers, and lose nothing as text.
  const codes = retyped.filter(
    ({ from, now }) => from === "text" && columns.get(now.name)?.type.includes("INT"),
  );
  // The highest of "9" and "10" would be "9".
  const misfits = retyped.filter((each) => !codes.includes(each) && isNamed(each.was));
  const missing = open.filter(({ name }) => left.length > 0 || isNamed(name));
  if (missing.length + misfits.length > 0) {
    const proposals = propose(comparison, earlier, present);
    const doubted = new Map<string, Proposal>();
    for (const { name } of missing)
      doubted.set(
        name,
        proposals.get(name) ?? { proposed: null, why: "No new column looks like it." },
      );
    for (const { was, from, now, to } of misfits) {
      const why = `It held ${HOLDS[from]}, and “${now.name}” holds ${HOLDS[to]}. Correct the file or its reading, or choose another column.`;
      doubted.set(was, { proposed: null, why });
    }
    const candidates = [...left, ...misfits.map(({ now }) => now)].map(({ name }) => name);
    throw new ColumnsChanged(await questionOn(draft, output, table, doubted, candidates, job));
  }

  const kept = (output.columns ?? []).flatMap((name) => {
    const shape = columns.get(name);
    const source = settled.get(name) ?? (shape && typeOf(shape) === "shape" ? name : undefined);
    return source ? { name, source } : [];
  });
  const sources = new Set(kept.map(({ source }) => source));
  const others = table.columns.map(({ name }) => name).filter((name) => !sources.has(name));
  // A new column must not pass for an earlier one that is gone.
  const free = columnNames(
    others,
    earlier.map(({ name }) => name.toLowerCase()),
  );
  const all = [...kept, ...others.map((source, at) => ({ source, name: free[at] ?? source }))];
  const changed = all.filter(({ name, source }) => name !== source);
  const order = table.columns.filter(({ name }) => sources.has(name));
  const hasMoved = kept.some(({ source }, at) => source !== order[at]?.name);
  if (changed.length + codes.length === 0 && !hasMoved) return { draft };

  const asText = new Set(codes.map(({ was }) => was));
  const list = all.map(
    ({ name, source }) =>
      `${identifier(source)}${asText.has(name) ? "::VARCHAR" : ""} AS ${identifier(name)}`,
  );
  const file = await selectToParquet(`SELECT ${list} FROM ${readParquet(table.file)}`, job);
  const remark = [
    changed.length > 0 &&
      `Read ${changed.map(({ name, source }) => `“${source}” as “${name}”`).join(", ")}.`,
    hasMoved && "Its columns came in another order, and were put back by name.",
  ]
    .filter(Boolean)
    .join(" ");
  const notes = [...(draft.options.notes ?? []), ...(remark ? [remark] : [])];
  return {
    draft: Draft.parquet(file, { ...draft.options, notes }),
    renamed:
      changed.length > 0
        ? Object.fromEntries(changed.map((it) => [it.name, it.source]))
        : undefined,
    remark: remark || undefined,
  };
}

/** Whether any step or citation may name a column. It errs towards yes. */
function namedIn({ steps, answers }: Recipe): (column: string) => boolean {
  const citations = answers.flatMap(({ figures }) =>
    figures.map((it) => [it.citation?.sql, it.measure]),
  );
  const written = JSON.stringify([
    steps.map((step) => Object.values(step.arguments)),
    citations,
  ]).toLowerCase();
  return (column) => /["\\]/.test(column) || written.includes(column.toLowerCase());
}

async function questionOn(
  { options }: Draft,
  output: Output,
  table: Comparison["table"],
  doubted: Map<string, Proposal>,
  candidates: string[],
  job: FitJob,
): Promise<ColumnQuestion> {
  const saved = await job.files(resultPath(output));
  const before = saved ? await describeTable(saved, job) : undefined;
  const then =
    before && (await examplesOf({ ...before, ...before.facts }, [...doubted.keys()], job));
  const now = await examplesOf(table, candidates, job);
  return {
    input: output.name,
    title: options.title ?? output.name,
    columns: [...doubted].map(([name, proposal]) => ({
      name,
      examples: then?.get(name) ?? [],
      ...proposal,
    })),
    candidates: candidates.map((name) => ({ name, examples: now.get(name) ?? [] })),
    readings: options.file?.questions ?? [],
  };
}
