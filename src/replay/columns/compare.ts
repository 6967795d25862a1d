import { describeTable, type Job } from "../../duckdb/parquet.ts";
import type { StoredTable } from "../../duckdb/stored-table.ts";
import type { Draft } from "../../state/drafts.ts";
import type { ColumnSketch, Output } from "../../wire/recipes.ts";
import { type Match, matchColumns } from "./match.ts";
import { sketchColumns } from "./sketch.ts";

/** A column that was matched, and holds another type than it did. */
export interface Retyped {
  was: ColumnSketch;
  now: ColumnSketch;
}

/** A new table beside the one that a recipe recorded. */
export interface Comparison extends Match {
  table: Pick<StoredTable, "file" | "columns">;
  earlier: ColumnSketch[];
  present: ColumnSketch[];
  /** Text that is whole numbers now, as codes are when none starts with a zero. */
  codes: Retyped[];
  misfits: Retyped[];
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
  // A recipe of version 1 has only the names.
  const named = output.columns.filter((name) => output.kind !== "layer" || name !== "geometry");
  const earlier: ColumnSketch[] = output.sketches ?? named.map((name) => ({ name }));
  const present = await sketchColumns(table, job);
  const match = matchColumns(earlier, present, {
    given: new Map(Object.entries(given ?? {})),
    lastTime: new Map(Object.entries(output.renamed ?? {})),
  });

  const sketches = new Map(present.map((sketch) => [sketch.name, sketch]));
  const retyped = earlier.flatMap((was) => {
    const now = sketches.get(match.settled.get(was.name) ?? "");
    return was.type && now?.type && was.type !== now.type ? { was, now } : [];
  });
  const whole = new Set(
    table.columns.flatMap(({ name, type }) => (type.includes("INT") ? name : [])),
  );
  const isCode = ({ was, now }: Retyped) => was.type === "text" && whole.has(now.name);
  const [codes, misfits] = [retyped.filter(isCode), retyped.filter((each) => !isCode(each))];
  return { ...match, table, earlier, present, codes, misfits };
}
