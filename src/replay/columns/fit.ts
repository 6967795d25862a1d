import { selectToParquet } from "../../duckdb/parquet.ts";
import { identifier, readParquet } from "../../duckdb/sql.ts";
import { typeOf } from "../../duckdb/stored-table.ts";
import { columnNames } from "../../formats/columns/names.ts";
import { someNames } from "../../formats/reading/table.ts";
import { Draft } from "../../state/drafts.ts";
import type { Output } from "../../wire/recipes.ts";
import type { Comparison } from "./compare.ts";
import { ColumnsChanged, type QuestionJob, questionOn } from "./question.ts";

export interface Fitted {
  draft: Draft;
  /** What the new table called each column that it gave another name. */
  renamed?: Record<string, string>;
  /** What was done, for the report. */
  remark?: string;
}

/** The new table under the earlier one's column names, in their order. Throws `ColumnsChanged`. */
export async function fitColumns(
  draft: Draft,
  output: Output,
  comparison: Comparison | undefined,
  job: QuestionJob,
): Promise<Fitted> {
  if (!comparison) return { draft };
  const question = await questionOn(draft, output, comparison, job);
  if (question) throw new ColumnsChanged(question);

  const { columns, hasMoved } = arrange(output, comparison);
  const changed = columns.filter(({ name, source }) => name !== source);
  const codes = comparison.codes.map(({ was }) => was.name);
  if (changed.length + codes.length === 0 && !hasMoved) return { draft };
  const list = columns.map(
    ({ name, source }) =>
      `${identifier(source)}${codes.includes(name) ? "::VARCHAR" : ""} AS ${identifier(name)}`,
  );
  const file = await selectToParquet(
    `SELECT ${list} FROM ${readParquet(comparison.table.file)}`,
    job,
  );

  const { notes = [], doubts = [] } = draft.options;
  const readAs = changed.map(({ name, source }) => `“${source}” as “${name}”`).join(", ");
  const done = [
    ...(readAs ? [`Read ${readAs}.`] : []),
    ...(hasMoved ? ["Its columns came in another order, and were put back by name."] : []),
  ];
  const doubted =
    codes.length > 0
      ? [
          `${someNames(codes)} held text, and came as whole numbers. A code may have lost its leading zeros.`,
        ]
      : [];
  const said = { notes: [...notes, ...done, ...doubted], doubts: [...doubts, ...doubted] };
  return {
    draft: Draft.parquet(file, { ...draft.options, ...said }),
    renamed: readAs ? Object.fromEntries(changed.map((it) => [it.name, it.source])) : undefined,
    remark: [...done, ...doubted].join(" "),
  };
}

/** The earlier columns that are still there, then the new ones. */
function arrange({ columns: recorded = [] }: Output, { settled, table, earlier }: Comparison) {
  const shapes = table.columns.filter((it) => typeOf(it) === "shape").map(({ name }) => name);
  const kept = recorded.flatMap((name) => {
    const source = settled.get(name) ?? shapes.find((shape) => shape === name);
    return source ? { name, source } : [];
  });
  const sources = new Set(kept.map(({ source }) => source));
  const names = table.columns.map(({ name }) => name);
  const [order, others] = [
    names.filter((it) => sources.has(it)),
    names.filter((it) => !sources.has(it)),
  ];
  // A new column must not pass for an earlier one that is gone.
  const free = columnNames(
    others,
    earlier.map(({ name }) => name.toLowerCase()),
  );
  return {
    columns: [...kept, ...others.map((source, at) => ({ source, name: free[at] ?? source }))],
    hasMoved: kept.some(({ source }, at) => source !== order[at]),
  };
}
