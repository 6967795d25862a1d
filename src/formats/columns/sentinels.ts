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

/** Numbers such as -9999 that stand for no data: those far beyond all of the column's others. */
export async function sentinelsIn(
  column: ColumnSummary,
  select: string,
  job: ImportJob,
): Promise<Verdict | undefined> {
  const { name, min, max } = column;
  const cell = identifier(name);
  const without = (marks: number[]) =>
    `if(${cell} IN (${marks.map((mark) => `'${mark}'::DOUBLE`)}), NULL, ${cell})`;
  const given = forColumn(job.reading.missing, name);
  if (given)
    return given.length
      ? { sql: without(given), notes: [`Read ${given.join(", ")} as missing`] }
      : {};
  if (typeof min !== "number" || typeof max !== "number" || namesIdentifier(name)) return undefined;
  if (!looksMadeUp(min) && !looksMadeUp(max) && !(min <= -1000 && -min > 10 * Math.abs(max)))
    return undefined;

  const [{ low = [], high = [] } = {}] = await job.engine.rows<Record<"low" | "high", Extreme[]>>(
    `SELECT arg_min(one, one.value, ${MAX_MARKS + 1}) AS low, arg_max(one, one.value, ${MAX_MARKS + 1}) AS high
     FROM (SELECT {value: ${cell}::DOUBLE, cells: count(*)} AS one FROM (${select}) WHERE isfinite(${cell}::DOUBLE) GROUP BY ${cell})`,
    { signal: job.signal },
  );
  const { sure, doubtful } = judge(low, high);
  const listed = (marks: Extreme[]) => marks.map(({ value }) => value);
  if (doubtful.length) {
    const marks = listed([...sure, ...doubtful]);
    const examples = marks.slice(0, 3).map(String);
    return {
      sql: `${cell}::VARCHAR`,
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
  if (sure.length === 0) return undefined;
  return {
    sql: without(listed(sure)),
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
