import { isNamedBy } from "./columns.ts";
import type { Group } from "./mentions.ts";
import type { Statement } from "./prose.ts";
import { agrees, significantDigits } from "./rounding.ts";
import { type NumericColumn, numberIn, type Sheet, type Summary, summarise } from "./sheets.ts";
import { MAX_LISTED_ROWS, type Trace } from "./trace.ts";

export const SAYS_TOTAL =
  /\b(total(s|l?ing)?|sum|together|combined|altogether|overall|in all|across|between them|all|add up|insgesamt|au total|samen|totaal)\b/i;

/** A column has five of these, so the words must say which one is meant. */
const AGGREGATES = [
  { step: "sum", called: "total of", cue: SAYS_TOTAL },
  { step: "mean", called: "mean of", cue: /\b(average[sd]?|averaging|mean|typical(ly)?)\b/i },
  { step: "median", called: "median of", cue: /\b(median|typical(ly)?|half)\b/i },
  { step: "min", called: "lowest", cue: /\Best\b|\b(min(imum)?|least|rang\w+|from|between)\b/i },
  {
    step: "max",
    called: "highest",
    cue: /\Best\b|\b(max(imum)?|most|rang\w+|to|between|peak\w*|top|all)\b/i,
  },
] as const;

/** A column's total, mean, median or extreme, over a group's rows or else over all. */
export function traceAggregate(
  sheet: Sheet,
  statement: Statement,
  columns: NumericColumn[],
  group?: Group,
): Trace | undefined {
  const { figure, wording } = statement;
  const { name } = sheet.value;
  for (const column of columns) {
    const cellOf = (row: number) => sheet.rows.get(row)?.[column.name];
    const summary: Summary | undefined = group
      ? summarise(group.rows.map(cellOf))
      : sheet.summaries.get(column.name);
    const impliesSum = isNamedBy(column, statement) || significantDigits(figure) > 2;
    for (const { step, called, cue } of AGGREGATES) {
      const value = summary?.[step];
      if (value === undefined || !agrees(figure, value, column)) continue;
      if (!cue.test(wording) && !(step === "sum" && impliesSum)) continue;
      const isOneCell = step === "min" || step === "max";
      const rows = isOneCell
        ? (group?.rows ?? [...sheet.rows.keys()]).filter((row) => numberIn(cellOf(row)) === value)
        : group?.rows;
      return {
        status: isOneCell ? "supported" : "derived",
        measure: column,
        source: {
          name,
          column: column.name,
          ...(rows?.length && { rows: rows.slice(0, MAX_LISTED_ROWS) }),
          how: `the ${called} ${column.name}${group ? ` for ${group.label}` : ""} in ${name}`,
          reading: { step, subset: group?.subset, value },
        },
      };
    }
  }
  return undefined;
}
