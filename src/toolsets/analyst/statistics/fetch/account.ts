import { count, cut } from "../../../../base/text.ts";
import { identifier, readParquet } from "../../../../duckdb/sql.ts";
import type { Figures } from "../../../../sources/statistics/publisher.ts";
import type { ToolContext } from "../../../../tools/tool.ts";
import { counted, oneRow } from "../layers.ts";
import { type Named, SLIVER } from "./layer.ts";

/** A 90% margin of half the estimate is a coefficient of variation of 30%, the usual limit of trust. */
const SHAKY = 0.5;
const NAMES_TOLD = 3;

interface Tally {
  known: number;
  shaky: number;
  years: [number, number] | [null, null];
  flagged: number;
  flags: string[] | null;
}

export interface Account {
  rows: number;
  /** For each indicator. */
  tallies: Tally[];
  shapeless: string[] | null;
  partly: number;
}

export function accountFor(
  file: string,
  { parts, outlines, idColumn }: Figures,
  { named, isCut }: { named: Named[]; isCut: boolean },
  context: ToolContext,
): Promise<Account> {
  const tallies = named.map(({ column }) => {
    const value = identifier(column);
    const [moe, year, flag] = (["moe", "year", "flag"] as const).map((part) =>
      parts.includes(part) ? identifier(`${column}_${part}`) : "NULL::INTEGER",
    );
    return `{known: count(${value}), shaky: count(*) FILTER (${value} <> 0 AND ${moe} > ${SHAKY} * abs(${value})),
      years: [min(${year}), max(${year})], flagged: count(${flag}),
      flags: list(DISTINCT ${flag} ORDER BY ${flag}) FILTER (${flag} IS NOT NULL)}`;
  });
  // Tracts of open water have no shape, and nobody in them.
  const hasFigure = named.map(({ column }) => `${identifier(column)} <> 0`).join(" OR ");
  const isShapeless = outlines ? `geometry IS NULL AND (${hasFigure})` : "false";
  return oneRow(
    `SELECT count(*) AS rows, [${tallies}] AS tallies,
       list(coalesce(name, ${idColumn}) ORDER BY ${idColumn}) FILTER (${isShapeless}) AS shapeless,
       count(*) FILTER (${isCut ? `inside < ${1 - 5 * SLIVER}` : "false"}) AS partly
     FROM ${readParquet(file)}`,
    context,
  );
}

/** "2024", or "2011 to 2024". */
export function yearsOf(tallies: Tally[]): string {
  const years = tallies.flatMap(({ years }) => years.flatMap((year) => year ?? []));
  return [...new Set([Math.min(...years), Math.max(...years)])].join(" to ");
}

export function doubtsOf({ rows, tallies, shapeless, partly }: Account, named: Named[]): string[] {
  /** One sentence, however many columns it is true of. */
  const about = (amountOf: (tally: Tally) => number, say: (where: string) => string) => {
    const where = tallies.flatMap((tally, at) =>
      amountOf(tally) > 0 ? `${named[at]?.column} in ${count(amountOf(tally), "area")}` : [],
    );
    return where.length > 0 && say(some(where));
  };
  const flags = [...new Set(tallies.flatMap((tally) => tally.flags ?? []))].join("; ");
  const years = yearsOf(tallies);
  return [
    about(
      ({ known }) => rows - known,
      (where) => `There is no figure for ${where}.`,
    ),
    about(
      ({ shaky }) => shaky,
      (where) => `The margin of error is over half the estimate for ${where}.`,
    ),
    about(
      ({ flagged }) => flagged,
      (where) => `The publisher flags ${where}: ${flags}.`,
    ),
    tallies.some(({ years }) => years[0] !== null) &&
      years.includes(" to ") &&
      `The figures are of different years, from ${years}.`,
    shapeless &&
      `${counted(shapeless.length, "area", "has", "have")} figures but no shape, so no map shows them: ${some(shapeless)}.`,
    partly > 0 &&
      `${counted(partly, "area", "lies", "lie")} partly outside the place that was asked for, and figures are for whole areas, so their sum is too high for it.`,
  ].filter((doubt) => typeof doubt === "string");
}

function some(items: string[]): string {
  const more = items.length - NAMES_TOLD;
  const told = items.slice(0, NAMES_TOLD).map((item) => cut(item, 80));
  return told.join(", ") + (more > 0 ? ` and ${more.toLocaleString("en-US")} more` : "");
}
