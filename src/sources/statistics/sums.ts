import type { Engine } from "../../duckdb/engine.ts";
import { invalidQuery, nodes, type SqlNode, walkSql } from "../../duckdb/parse.ts";
import { MARGIN_SIGNATURES } from "../../duckdb/statistics-macros.ts";
import type { ThreadValues } from "../../state/values.ts";
import type { Measure, Value } from "../../wire/values.ts";
import { columnBehind, MARGIN_SUFFIX, type MeasureOf, measuresOf } from "./measures.ts";

export const SURVEY = "American Community Survey, 5-year estimates";

const SUMS = /^(sum|fsum|kahan_sum|sumkahan)$/;
const INTERVALS = /^(rate|share)_(low|high)$/;
const AVERAGES = /^(avg|mean|favg|weighted_avg|wavg|median)$/;

const REFUSALS = {
  median: ["a median, and medians do not add up.", "Fetch it at the level of the larger area."],
  rate: ["a rate, and rates do not add up.", "Add up its count and its base, then divide."],
  margin: ["a margin of error, and margins do not add up.", `Use ${MARGIN_SIGNATURES}.`],
};

/** Refuses a column that its publisher gave as a median, a rate or a margin. */
export function refuseSum(column: string, measureOf: MeasureOf): void {
  const { measure, isPublished } = measureOf(column);
  if (!isPublished || measure === "count") return;
  const [what, instead] = REFUSALS[measure];
  throw invalidQuery(`${column} is ${what}`, instead);
}

/** Refuses a query's sums of what does not add up, and gives doubts of what comes near that. */
export async function checkSums(
  tree: SqlNode,
  tables: Value[],
  stores: { values: ThreadValues; engine: Engine },
): Promise<string[]> {
  const measureOf = await measuresOf(tables, stores, tree);
  const isPublished = (column: string | undefined, as: Measure) =>
    column !== undefined && measureOf(column).isPublished && measureOf(column).measure === as;

  const doubts = new Set<string>();
  walkSql(tree, (call) => {
    const name = String(call.function_name).toLowerCase();
    const [first, second] = nodes(call.children).map(columnBehind);
    const addsMargins =
      name === "+" && isPublished(first, "margin") && isPublished(second, "margin");
    if (first && (SUMS.test(name) || addsMargins)) refuseSum(first, measureOf);
    if (AVERAGES.test(name) && isPublished(first, "rate") && !second) {
      doubts.add(
        `The ${name} of ${first} counts each area alike, whatever its size, so it is not the figure for the areas together.`,
      );
    }
    if (INTERVALS.test(name) && isPublished(first + MARGIN_SUFFIX, "margin")) {
      doubts.add(
        `${first} is a survey's estimate and no count of events, so the interval of ${name} is too narrow. Its margin of error is the measure of doubt.`,
      );
    }
    if (!SUMS.test(name) && !AVERAGES.test(name)) return;
    for (const column of factorsOf(nodes(call.children)[0]).map(columnBehind)) {
      if (!column || measureOf(column).measure !== "median") continue;
      doubts.add(
        `${column} is ${isPublished(column, "median") ? "" : "named as "}a median, and no sum or average of medians is the median of the whole.`,
      );
    }
  });
  const sources = tables.flatMap(({ origin }) => origin.sources);
  const ends = new Set(sources.flatMap(({ name, release }) => (name === SURVEY && release) || []));
  if (ends.size > 1) doubts.add(periodsDoubt([...ends].sort()));
  return [...doubts];
}

/** The terms of arithmetic, such as a median and its weight. */
function factorsOf(expression: SqlNode | undefined): SqlNode[] {
  if (!expression) return [];
  const isArithmetic = /^[*/+-]$/.test(String(expression.function_name));
  return isArithmetic ? nodes(expression.children).flatMap(factorsOf) : [expression];
}

function periodsDoubt(periods: string[]): string {
  const ends = periods.map((period) => Number(period.slice(-4)));
  const overlap = ends.some((end, at) => end - (ends[at - 1] ?? 0) < 5);
  return overlap
    ? `The surveys of ${periods.join(" and ")} share part of their sample, so a difference between them does not measure change.`
    : `The surveys of ${periods.join(" and ")} each have their own year's dollars and boundaries.`;
}
