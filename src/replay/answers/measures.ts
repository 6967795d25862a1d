// Marks and recipes that were stored before citations have a measure or a quotation in a query's place.
import { identifier, literal } from "../../duckdb/sql.ts";
import type { ClaimSource } from "../../wire/claims.ts";
import { type Figure, measureSchema } from "../../wire/recipes.ts";
import type { FigureReport } from "../../wire/replays.ts";
import type { Value } from "../../wire/values.ts";

const NUMBER = /\d+(?:[.,]\d+)*/g;

/** Undefined for a figure that was not read from one table, or from rows that no label names. */
export function measureOf(
  { reading, column, rows }: ClaimSource,
  value?: Value,
): Figure["measure"] {
  const { data: take } = measureSchema.shape.take.safeParse(reading?.step);
  if (!take || !reading || !value?.table) return undefined;
  const where = reading.subset && { column: reading.subset.column, equals: reading.subset.label };
  const isUnnamed = !where && rows && value.table.rows > 1 && (take === "cell" || take === "count");
  return isUnnamed ? undefined : { take, column, where, was: reading.value };
}

export function citationOf({ measure, from: [table] }: Figure): Figure["citation"] {
  if (!measure || !table) return undefined;
  const { take, column = "", where, was } = measure;
  const cell = `TRY_CAST(${identifier(column)} AS DOUBLE)`;
  const taken = { count: "count(*)", cell }[String(take)] ?? `${take}(${cell})`;
  const condition = where
    ? `${identifier(where.column)}::VARCHAR = ${literal(where.equals)}`
    : "true";
  return { sql: `SELECT ${taken} FROM ${identifier(table)} WHERE ${condition}`, value: was };
}

/** Looks for the same words round other numbers. */
export function findInMessage(
  figure: string,
  words: string,
  message: string,
): Pick<FigureReport, "status" | "was" | "now"> {
  if (message.includes(words)) return { status: "same" };
  const pattern = words
    .split(NUMBER)
    .map((between) => between.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"))
    .join(String.raw`(?<!\d)(${NUMBER.source})(?!\d)`);
  const found = new RegExp(pattern).exec(message);
  if (!found) return { status: "unsure" };
  const numbers: string[] = words.match(NUMBER) ?? [];
  const position = numbers.indexOf(figure.match(NUMBER)?.[0] ?? "");
  const [was, now] = position < 0 ? [words, found[0]] : [numbers[position], found[position + 1]];
  return { status: was === now ? "same" : "moved", was, now };
}
