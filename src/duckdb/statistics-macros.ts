import { Z_95 } from "../statistics/distributions.ts";

/** For a tool's description. */
export const STATISTICS_SIGNATURES =
  "A rate's 95% limits: rate_low(count,base), rate_high(count,base)";

export const MARGIN_SIGNATURES =
  "moe_sum(x,x_moe) over rows, moe_add([x,y],[x_moe,y_moe]) for x+y or x-y, moe_share(part,part_moe,whole,whole_moe), moe_ratio(x,x_moe,y,y_moe)";

const Z = `${Z_95}::DOUBLE`;

function limits(side: "low" | "high", sign: "-" | "+"): string {
  return `
CREATE MACRO rate_${side}(events, base) AS CASE
  WHEN events::DOUBLE < 0 OR base::DOUBLE < 0 THEN error('rate_${side} needs a count and a base of 0 or more.')
  ELSE _poisson_${side}(events::DOUBLE) / nullif(base::DOUBLE, 0) END;
CREATE MACRO share_${side}(part, whole) AS CASE
  WHEN part::DOUBLE < 0 OR part::DOUBLE > whole::DOUBLE THEN error('share_${side} needs a part from 0 up to the whole.')
  WHEN part IS NULL OR coalesce(whole::DOUBLE, 0) = 0 THEN NULL
  WHEN part::DOUBLE = ${side === "low" ? "0 THEN 0" : "whole::DOUBLE THEN 1"}
  ELSE (part::DOUBLE + ${Z} ** 2 / 2 ${sign} ${Z} * sqrt(part::DOUBLE * (1 - part::DOUBLE / whole::DOUBLE) + ${Z} ** 2 / 4))
    / (whole::DOUBLE + ${Z} ** 2) END;`;
}

/**
 * The Census Bureau's rule for a sum, as an aggregate. Of the estimates that are zero only the widest
 * margin counts, and one margin that is unknown makes the sum's unknown.
 */
export function marginOfSum(estimate: string, margin: string): string {
  return `CASE WHEN count(${estimate}) > 0 AND NOT bool_or(${estimate} IS NOT NULL AND ${margin} IS NULL) THEN sqrt(
    coalesce(fsum(${margin}::DOUBLE ** 2) FILTER (${estimate} <> 0), 0)
    + coalesce(max(${margin}::DOUBLE ** 2) FILTER (${estimate} = 0), 0)) END`;
}

const MARGINS = `
CREATE MACRO moe_sum(x, x_moe) AS ${marginOfSum("x", "x_moe")};
CREATE MACRO moe_add(xs, moes) AS CASE
  WHEN len(xs) <> len(moes) THEN error('moe_add needs as many margins as estimates.')
  WHEN list_count(xs) = len(xs) AND list_count(moes) = len(moes) THEN sqrt(
    coalesce(list_sum([_term[2]::DOUBLE ** 2 FOR _term IN list_zip(xs, moes) IF _term[1] <> 0]), 0)
    + coalesce(list_max([_term[2]::DOUBLE ** 2 FOR _term IN list_zip(xs, moes) IF _term[1] = 0]), 0)) END;
CREATE MACRO _carried(x, y, y_moe) AS (x::DOUBLE / nullif(y::DOUBLE, 0) * y_moe::DOUBLE) ** 2;
CREATE MACRO moe_ratio(x, x_moe, y, y_moe) AS sqrt(x_moe::DOUBLE ** 2 + _carried(x, y, y_moe)) / abs(y::DOUBLE);
CREATE MACRO moe_share(x, x_moe, y, y_moe) AS CASE
  WHEN x_moe::DOUBLE ** 2 < _carried(x, y, y_moe) THEN moe_ratio(x, x_moe, y, y_moe)
  ELSE sqrt(x_moe::DOUBLE ** 2 - _carried(x, y, y_moe)) / abs(y::DOUBLE) END;`;

/** Exact Poisson limits for a rate, Wilson's for a share, and margins of error combined. */
export const STATISTICS_MACROS = [limits("low", "-"), limits("high", "+"), MARGINS].join("\n");
