import { Problem } from "../base/problem.ts";
import { cut } from "../base/text.ts";
import { needsSpatial } from "./extensions.ts";
import { MACRO_NAMES, MACRO_SIGNATURES } from "./macros.ts";
import { QUOTING_HINT } from "./sql.ts";

const HINTS: [RegExp, string][] = [
  [/`/, QUOTING_HINT],
  [
    /geography|st_setsrid|st_\w+_(spheroid|sphere)/i,
    `Shapes are in longitude and latitude. In metres: ${MACRO_SIGNATURES}.`,
  ],
  [
    /More than one row returned by a subquery/,
    "Join the table instead, or merge its shapes: (SELECT ST_Union_Agg(geometry) FROM t).",
  ],
  [/TopologyException/, "A shape is invalid. Wrap it in ST_MakeValid."],
  [/^Conversion Error/, "TRY_CAST gives NULL for values that do not convert."],
];

/** DuckDB's own words, which name the place and the candidates, and a next move where one is known. */
export function explainFailure(message: string, { spatial }: { spatial: boolean }): Problem {
  const [headline = ""] = message.split("\n");
  const lacksFunction = /^Catalog Error/.test(headline);
  if (
    !spatial &&
    lacksFunction &&
    (/\bst_|spatial/i.test(headline) || MACRO_NAMES.test(headline))
  ) {
    return needsSpatial("This SQL");
  }
  const detail = cut(message.replace(/\n\s*\^\s*$/, "").replace(/\s*\n\s*/g, " "), 700);
  return new Problem("query_failed", detail, {
    fixHint: HINTS.find(([sign]) => sign.test(headline))?.[1],
  });
}
