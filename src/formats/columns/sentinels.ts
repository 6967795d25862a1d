import { identifier } from "../../duckdb/sql.ts";
import type { ColumnSummary } from "../../wire/reading.ts";
import type { ImportJob } from "../reading/job.ts";
import { namesIdentifier } from "./names.ts";
import { forColumn, type Verdict } from "./verdict.ts";

interface Extreme {
  value: number;
  cells: number;
}

/** How many different marks one column may have at one end. */
const MAX_MARKS = 6;
const LIMITS = [-32768, -32767, 32767, 65535, -2147483648, -2147483647, 2147483647, 4294967295];

/** One digit over and over, or the end of what some type of number can hold. */
function looksMadeUp(value: number): boolean {
  const repeated = value < 0 ? /^-(9{2,}(\.9+)?|(\d)\3{3,})$/ : /^9{3,}(\.9+)?$/;
  return repeated.test(String(value)) || LIMITS.includes(value) || Math.abs(value) >= 1e30;
}

function isSuspect({ name, min, max }: ColumnSummary): boolean {
  if (typeof min !== "number" || typeof max !== "number" || namesIdentifier(name)) return false;
  return looksMadeUp(min) || looksMadeUp(max) || (min <= -1000 && -min > 10 * Math.abs(max));
}

function without(name: string, marks: number[]): string {
  const others = marks.map((mark) => `${identifier(name)} <> ${mark.toExponential()}`);
  return `CASE WHEN ${others.join(" AND ")} THEN ${identifier(name)} END`;
}

/** Numbers such as -9999 that stand for no data: those far beyond all of their column's others. */
export async function sentinelsIn(
  columns: ColumnSummary[],
  select: string,
  { engine, signal, reading }: ImportJob,
): Promise<Map<string, Verdict>> {
  const verdicts = new Map<string, Verdict>();
  for (const { name } of columns) {
    const given = forColumn(reading.missing, name);
    if (given?.length)
      verdicts.set(name, {
        sql: without(name, given),
        notes: [`Read ${given.join(", ")} as missing`],
      });
  }
  const suspects = columns.filter(
    (column) => !forColumn(reading.missing, column.name) && isSuspect(column),
  );
  if (suspects.length === 0) return verdicts;
  const numbers = suspects.map(({ name }, at) => `${identifier(name)}::DOUBLE AS "${at}"`);
  const ends = await engine.rows<{ place: number; low: Extreme[]; high: Extreme[] }>(
    `SELECT place::INT AS place, arg_min(one, one.value, ${MAX_MARKS + 1}) AS low,
       arg_max(one, one.value, ${MAX_MARKS + 1}) AS high
     FROM (SELECT place, {value: number, cells: count(*)} AS one
       FROM (UNPIVOT (SELECT ${numbers} FROM (${select})) ON COLUMNS(*) INTO NAME place VALUE number)
       WHERE isfinite(number) GROUP BY place, number)
     GROUP BY ALL ORDER BY 1`,
    { signal },
  );
  for (const { place, low, high } of ends) {
    const name = suspects[place]?.name ?? "";
    verdicts.set(name, verdictOn(name, low, high));
  }
  return verdicts;
}

function verdictOn(name: string, low: Extreme[], high: Extreme[]): Verdict {
  const { sure, doubtful } = judge(low, high);
  const listed = (marks: Extreme[]) => marks.map(({ value }) => value);
  if (doubtful.length) {
    const marks = listed([...sure, ...doubtful]);
    const examples = marks.slice(0, 3).map(String);
    return {
      sql: `${identifier(name)}::VARCHAR`,
      question: {
        text: `${examples.join(" and ")}, far from all other values, may stand for no data. Does it?`,
        examples,
        choices: [
          {
            label: "It means no data",
            preview: examples.map(() => "(missing)"),
            corrections: { missing: { [name]: marks } },
          },
          {
            label: "It is a real value",
            preview: examples,
            corrections: { missing: { [name]: [] } },
          },
        ],
      },
    };
  }
  if (sure.length === 0) return {};
  return {
    sql: without(name, listed(sure)),
    reading: { missing: { [name]: listed(sure) } },
    doubts: [`Read ${listed(sure).join(", ")} as missing, taking it for a mark of no data`],
  };
}

/** `low` and `high` are the column's most extreme values, the furthest out first. */
function judge(low: Extreme[], high: Extreme[]): Record<"sure" | "doubtful", Extreme[]> {
  const leading = (end: Extreme[], sign: number) => {
    const stop = end.findIndex(({ value }) => !looksMadeUp(value) || Math.sign(value) !== sign);
    return stop < 0 ? end : end.slice(0, stop);
  };
  const madeUp = [...leading(low, -1), ...leading(high, 1)];
  const [lowest] = low;
  const suspects = madeUp.length || !lowest || lowest.cells < 2 ? madeUp : [lowest];
  const others = [...low, ...high]
    .map(({ value }) => value)
    .filter((value) => !suspects.some((suspect) => suspect.value === value));
  const reach = Math.max(0, ...others.map(Math.abs));
  const depth = -Math.min(0, ...others);

  const sure = madeUp.filter(({ value, cells }) => {
    const size = Math.abs(value);
    if (value > 0) return others.length > 0 && size >= 9999 && size >= 100 * reach;
    if (size < 999) return depth === 0 && others.length > 0 && (cells > 1 || size > 2 * reach);
    return depth === 0 || size >= 10 * (size < 9999 ? reach : depth);
  });
  const doubtful = suspects.filter(({ value, cells }) => {
    if (sure.some((mark) => mark.value === value) || others.length < 2) return false;
    if (value > 0) return value >= (cells > 1 ? 5 : 20) * reach;
    return madeUp.length === 0 ? depth === 0 : -value >= (cells > 1 ? 2 : 5) * reach;
  });
  return { sure, doubtful };
}
