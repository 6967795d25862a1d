import { count } from "../../../../base/text.ts";
import { identifier, readParquet } from "../../../../duckdb/sql.ts";
import type { ToolContext } from "../../../../tools/tool.ts";
import { counted, finite, oneRow } from "../layers.ts";
import type { Sharing } from "./results.ts";

/** Outlines that were drawn apart miss each other by about this share. */
const LEEWAY = 0.01;
const TOTALS_TOLD = 4;

interface Totals {
  /** For each amount, in their order. */
  totals: (number | null)[];
  empty: number[];
}

interface Shapes {
  split: number;
  repeated: number;
  nested: number;
  withArea: number;
  reached: number;
  partly: number;
}

/** Where each amount went, and the reasons to be careful with that. */
export async function accountFor(
  sharing: Sharing,
  files: { apportioned: string; leftOut: string },
  by: "area" | "population",
  context: ToolContext,
): Promise<{ message: string; doubts: string[] }> {
  const { from, to, amounts, sources, pieces, outside } = sharing;
  const totalsIn = (rows: string) =>
    oneRow<Totals>(
      `SELECT [${amounts.map(({ column }) => `fsum(${finite(column)})`)}] AS totals,
         [${amounts.map(({ column }) => `count(*) - count(${identifier(column)})`)}] AS empty FROM ${rows}`,
      context,
    );
  const [given, placed, rest, shapes] = await Promise.all([
    totalsIn(readParquet(from.file)),
    totalsIn(readParquet(files.apportioned)),
    totalsIn(readParquet(files.leftOut)),
    oneRow<Shapes>(
      `WITH by_source AS (
         SELECT bool_or(share < 1) AS is_split, sum(share) AS used FROM (
           SELECT source, share FROM ${pieces} UNION ALL SELECT source, share FROM ${outside}) GROUP BY source),
       inner_points AS MATERIALIZED (SELECT id, ST_PointOnSurface(shape) AS point FROM ${sources} SEMI JOIN ${pieces} ON source = id)
       SELECT * FROM
         (SELECT count(*) FILTER (is_split) AS split, count(*) FILTER (used > ${1 + LEEWAY}) AS repeated FROM by_source),
         (SELECT count(*) AS withArea FROM ${sources}),
         (SELECT count(*) AS nested FROM (
           SELECT p.id FROM inner_points p JOIN ${sources} s ON ST_Within(p.point, s.shape) GROUP BY p.id HAVING count(*) > 1)),
         (SELECT count(DISTINCT target) AS reached FROM ${pieces}),
         (SELECT count(*) AS partly FROM ${readParquet(files.apportioned)} WHERE covered_share > 0 AND covered_share < ${1 - LEEWAY})`,
      context,
    ),
  ]);

  const whole = (total?: number | null) =>
    (total ?? 0).toLocaleString("en-US", { maximumFractionDigits: 1 });
  const missed = to.rows - shapes.reached;
  const unknownAt = (at: number) => (placed.empty[at] ?? 0) - missed;
  const totals = amounts.slice(0, TOTALS_TOLD).map(({ column }, at) => {
    const [all, inside, outside] = [given, placed, rest].map(({ totals }) => whole(totals[at]));
    return (
      unknownAt(at) === 0 &&
      `${column}: of ${all}, the rows of ${to.name} got ${inside}, and ${outside} fell outside.`
    );
  });
  const message = [
    `Shared out by ${by}, from ${count(from.rows, "row")} to ${count(to.rows, "row")}.`,
    ...totals,
    missed > 0 &&
      `${counted(missed, "row", "overlaps", "overlap")} nothing in ${from.name}, and got no value.`,
  ];
  const spread = by === "area" ? "evenly over its land and water" : "as its people are";
  const doubts = [
    shapes.split > 0 &&
      `Figures that were shared out are estimates: they take the count in each area of ${from.name} to be spread ${spread}${amounts.some(({ margin }) => margin) ? ", and the margins of error do not allow for that" : ""}.`,
    shapes.repeated > 0 &&
      `Areas of ${to.name} overlap, so adding up their rows counts some things more than once.`,
    shapes.nested > 0 &&
      `${counted(shapes.nested, "area", "lies", "lie")} on others in ${from.name}, and all were added. If they count the same things, the figures are too high.`,
    shapes.partly > 0 &&
      `${counted(shapes.partly, "area", "reaches", "reach")} beyond ${from.name}, and nothing was counted for the part beyond. covered_share says how much is within.`,
    shapes.withArea < from.rows &&
      `${counted(from.rows - shapes.withArea, "row", "has", "have")} no area in ${from.name}, and could not be shared out.`,
    ...amounts.map(({ column }, at) => {
      const unknown = unknownAt(at);
      return (
        unknown > 0 &&
        `${column} is empty in ${count(given.empty[at] ?? 0, "row")} of ${from.name}, so it is unknown in ${count(unknown, "row")} that they overlap.`
      );
    }),
  ];
  return {
    message: message.filter(Boolean).join(" "),
    doubts: doubts.filter((doubt) => typeof doubt === "string"),
  };
}
