import type { Engine } from "../../duckdb/engine.ts";
import { invalidQuery, nodes, type SqlNode, walkSql } from "../../duckdb/parse.ts";
import { MARGIN_SIGNATURES } from "../../duckdb/statistics-macros.ts";
import type { ThreadValues } from "../../state/values.ts";
import type { Value } from "../../wire/values.ts";
import { columnBehind, measuresOf } from "./measures.ts";

export const SURVEY = "American Community Survey, 5-year estimates";

const SUMS = /^(sum|fsum|kahan_sum|sumkahan)$/;
const AVERAGES = /^(avg|mean|favg|weighted_avg|wavg|median)$/;

const REFUSALS = {
  median: ["a median, and medians do not add up.", "Fetch it at the level of the larger area."],
  rate: ["a rate, and rates do not add up.", "Add up its count and its base, then divide."],
  margin: ["a margin of error, and margins do not add up.", `Use ${MARGIN_SIGNATURES}.`],
};

/** Refuses to add up published medians, rates and margins, and gives doubts of what is nearly that. */
export async function checkSums(
  tree: SqlNode,
  tables: Value[],
  stores: { values: ThreadValues; engine: Engine },
): Promise<string[]> {
  const sources = tables.flatMap(({ origin }) => origin.sources);
  if (!sources.some(({ measures }) => measures)) return [];
  const measureOf = await measuresOf(tables, stores, tree);
  const published = (expression: SqlNode | undefined) => {
    const column = expression && columnBehind(expression);
    const known = column ? measureOf(column) : undefined;
    return { column, measure: known?.isPublished ? known.measure : "count" };
  };
  const refuse = ({ column, measure }: ReturnType<typeof published>) => {
    if (measure === "count") return;
    const [what, instead] = REFUSALS[measure];
    throw invalidQuery(`${column} is ${what}`, instead);
  };

  const doubts = new Set<string>();
  walkSql(tree, (call) => {
    const name = String(call.function_name).toLowerCase();
    const [first, second] = nodes(call.children).map(published);
    if (!first) return;
    if (SUMS.test(name)) refuse(first);
    if (name === "+" && first.measure === "margin" && second?.measure === "margin") refuse(first);
    if (AVERAGES.test(name) && first.measure === "rate" && !second) {
      doubts.add(
        `The ${name} of ${first.column} counts each area alike, whatever its size, so it is not the figure for the areas together.`,
      );
    }
    if (!SUMS.test(name) && !AVERAGES.test(name)) return;
    for (const { column, measure } of factorsOf(nodes(call.children)[0]).map(published)) {
      if (measure === "median")
        doubts.add(
          `${column} is a median, and no average of medians is the median of the areas together.`,
        );
    }
  });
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
