import { Problem } from "../../../base/problem.ts";
import { type Job, selectToParquet } from "../../../duckdb/parquet.ts";
import { literal, readParquet } from "../../../duckdb/sql.ts";
import { numbered, ROW, type StoredTable } from "../../../duckdb/stored-table.ts";
import type { Boundaries } from "./boundaries.ts";
import { boundaryTexts, choosePair, foldedKey, looseKey } from "./keys.ts";
import { cellText, type Links, labels } from "./links.ts";

/** Each is compared with every boundary, so only so many get near matches. */
const MAX_SUGGESTED_VALUES = 500;
const MIN_SIMILARITY = 0.82;

export interface KeyRequest {
  /** A key, and perhaps a column that tells namesakes apart. */
  on: string[];
  boundaryOn: string[];
  /** "Cok=Cook". */
  fixes: string[];
}

/** The strictest comparison that finds a boundary wins. A near match is never applied. */
export async function matchKeys(
  table: StoredTable,
  boundaries: Boundaries,
  { on, boundaryOn, fixes }: KeyRequest,
  job: Job,
): Promise<Links> {
  const sides = { table, boundaries };
  const key = await choosePair(sides, { own: on[0], theirs: boundaryOn[0] }, job);
  const qualifier = on[1]
    ? await choosePair(sides, { own: on[1], theirs: boundaryOn[1], qualifier: true }, job)
    : undefined;
  const rows = `(SELECT ${ROW} AS row, ${cellText(key.own)} AS text, ${qualifier ? cellText(qualifier.own) : "NULL::VARCHAR"} AS qualifier
    FROM ${numbered(table)})`;
  const keys = (text: string) => `${foldedKey(text)} AS folded, ${looseKey(text)} AS loose`;
  const sameQualifier = qualifier ? "wanted.within = known.within" : "true";
  const tier = (number: number, column: string) =>
    `SELECT id, boundary, ${number} AS tier FROM wanted JOIN known ON wanted.${column} = known.${column} AND ${sameQualifier}`;

  const answers = await selectToParquet(
    `WITH wanted AS MATERIALIZED (
         SELECT row_number() OVER (ORDER BY first) AS id, text, qualifier, concat_ws(', ', text, qualifier) AS value,
           ${keys("text")}, ${looseKey("qualifier")} AS within
         FROM (SELECT text, qualifier, min(row) AS first FROM ${rows} WHERE text IS NOT NULL GROUP BY ALL)),
       known AS MATERIALIZED (
         SELECT boundary, text, ${keys("text")}, ${looseKey("qualifier")} AS within
         FROM ${boundaryTexts(boundaries, key.theirs)}
         JOIN (SELECT ${ROW} AS boundary, ${qualifier ? cellText(qualifier.theirs) : "NULL::VARCHAR"} AS qualifier FROM ${numbered(boundaries)}) USING (boundary)),
       fixed AS (
         SELECT id, boundary, 0 AS tier
         FROM ${fixesTable(fixes)} JOIN wanted ON lower(cell) IN (lower(wanted.value), lower(wanted.text))
         CROSS JOIN (known JOIN ${labels(boundaries)} USING (boundary))
         WHERE lower(choice) = lower(label) OR contains(label, '(' || choice || ')') OR (${foldedKey("choice")} = known.folded AND ${sameQualifier})),
       found AS MATERIALIZED (
         SELECT id, list(DISTINCT boundary ORDER BY boundary) AS matches FROM (
           FROM (FROM fixed UNION ALL ${tier(1, "text")} UNION ALL ${tier(2, "folded")} UNION ALL ${tier(3, "loose")})
           QUALIFY tier = min(tier) OVER (PARTITION BY id))
         GROUP BY id),
       -- A code that is one digit out is another place, not a near match.
       lost AS (FROM wanted ANTI JOIN found USING (id) WHERE regexp_matches(loose, '\\D') ORDER BY id LIMIT ${MAX_SUGGESTED_VALUES}),
       alike AS (
         SELECT id, boundary, max(jaro_winkler_similarity(lost.loose, known.loose) + coalesce(lost.within = known.within, false)::INT) AS score
         FROM lost, known WHERE jaro_winkler_similarity(lost.loose, known.loose) >= ${MIN_SIMILARITY} GROUP BY ALL),
       near AS (SELECT id, list(boundary ORDER BY score DESC, boundary)[:3] AS near_matches FROM alike GROUP BY id)
     SELECT text, qualifier, value, matches, near_matches FROM wanted LEFT JOIN found USING (id) LEFT JOIN near USING (id)`,
    job,
  );
  const file = await selectToParquet(
    `SELECT row, value, false AS near_edge, coalesce(matches, []) AS matches, coalesce(near_matches, []) AS near_matches
     FROM ${rows} AS given LEFT JOIN ${readParquet(answers)} AS answer
       ON given.text = answer.text AND given.qualifier IS NOT DISTINCT FROM answer.qualifier`,
    job,
  );
  const pairs = [key, ...(qualifier ? [qualifier] : [])].map(
    ({ own, theirs }) => `${own} = ${theirs}`,
  );
  return { file, by: "key", description: `on ${pairs.join(" and ")}`, notes: [] };
}

function fixesTable(fixes: string[]): string {
  const pairs = fixes.map((fix) => {
    const [, cell, choice] = /^(.+)=(.+)$/s.exec(fix) ?? [];
    if (cell && choice) return `(${literal(cell.trim())}, ${literal(choice.trim())})`;
    throw new Problem(
      "invalid_arguments",
      'Write each of fixes as "value=boundary", such as "Cok=Cook".',
    );
  });
  return `(FROM (VALUES ${["(NULL::VARCHAR, NULL::VARCHAR)", ...pairs].join(", ")}) AS fixes(cell, choice) WHERE cell IS NOT NULL)`;
}
