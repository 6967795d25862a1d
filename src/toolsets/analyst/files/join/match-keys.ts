import { Problem } from "../../../../base/problem.ts";
import { type Job, selectToParquet } from "../../../../duckdb/parquet.ts";
import { literal, readParquet } from "../../../../duckdb/sql.ts";
import { findColumn, numbered, ROW, type StoredTable } from "../../../../duckdb/stored-table.ts";
import type { KeyRequest, Sides } from "./fits.ts";
import { BARE_TIER, boundaryKeys, byTier, withForms } from "./keys.ts";
import { withoutOtherLevels } from "./levels.ts";
import { type Links, labels, status } from "./links.ts";
import { type Plan, planJoin } from "./plan.ts";
import { type Boundaries, columnScheme, SUCCESSORS } from "./schemes.ts";

/** Each is compared with every boundary, so only so many get near matches. */
const MAX_SUGGESTED_VALUES = 500;
const MIN_SIMILARITY = 0.82;

export interface MatchRequest extends KeyRequest {
  /** "Cok=Cook". */
  fixes: string[];
  /** What becomes of several rows on one boundary. */
  sharing: "added up" | "kept" | "a fault";
}

/** The strictest comparison that finds a boundary wins. A near match is never applied. */
export async function matchKeys(
  table: StoredTable,
  given: Boundaries,
  request: MatchRequest,
  job: Job,
): Promise<Links & { named: string }> {
  const fixes = fixesTable(request.fixes);
  const { boundaries, boundaryOn } = withSchemes(given, request.boundaryOn);
  const sides = { table, boundaries, keys: await boundaryKeys(boundaries, job) };
  const plan = await planJoin(sides, { on: request.on, boundaryOn }, job);
  const { key, witnesses, doubts } = plan;
  const said = witnesses.map(({ reading }) => reading.sql).join(", ");
  const rows = `(SELECT ${ROW} AS row, ${key.reading.sql} AS text, [${said}]::VARCHAR[] AS said FROM ${numbered(table)})`;
  const answers = readParquet(await selectToParquet(resolve(rows, sides, plan, fixes), job));
  const matched = `(SELECT row, answer.* FROM ${rows} AS given LEFT JOIN ${answers} AS answer
    ON given.text = answer.text AND given.said IS NOT DISTINCT FROM answer.said)`;
  const settled = readParquet(
    await selectToParquet(withoutOtherLevels(matched, sides, key.scheme), job),
  );

  const isShared = {
    "a fault": `WHEN count(*) OVER (PARTITION BY boundary) > 1 THEN ${status("shares a boundary")}`,
    // "Utah" may be more than "Utah County".
    "added up": `WHEN NOT has_kind AND bool_or(has_kind) OVER (PARTITION BY boundary) THEN ${status("may be a total")}`,
    kept: "",
  }[request.sharing];
  const compared = [key, ...witnesses]
    .filter(({ reading }) => reading.columns.length > 0)
    .map(
      ({ reading, scheme }) =>
        `${reading.columns.join(" + ")} = ${scheme.name}${reading.how ? ` (${reading.how})` : ""}`,
    );
  return {
    pairs: `(SELECT row, boundary FROM ${settled} WHERE boundary IS NOT NULL)`,
    flags: `(FROM (SELECT row, value, candidates, CASE WHEN boundary IS NULL THEN status ${isShared}
      WHEN may_be_total THEN ${status("may be a total")} END AS status FROM ${settled})
      WHERE status IS NOT NULL)`,
    named: `SELECT coalesce(boundary, former) FROM ${answers}`,
    by: "key",
    description: `on ${compared.join(" and ")}`,
    notes: [],
    doubts,
  };
}

/** `boundary_on` may name a scheme, or any column. A key is a key, however many share its values. */
function withSchemes(boundaries: Boundaries, asked: string[]) {
  let { schemes } = boundaries;
  const boundaryOn = asked.map((wanted, at) => {
    const known = schemes.find(({ name }) => name.toLowerCase() === wanted.toLowerCase());
    if (known && (at > 0 || known.role === "name" || known.role === "code")) return known.name;
    const added = known
      ? { ...known, role: "code" as const }
      : columnScheme(findColumn(boundaries, wanted).name, at > 0 ? "group" : "code");
    schemes = [...schemes.filter((scheme) => scheme !== known), added];
    return added.name;
  });
  if (schemes.length === 0)
    throw new Problem(
      "no_match",
      `${boundaries.name} has no names or codes. boundary_on names the column to compare.`,
    );
  return { boundaries: { ...boundaries, schemes }, boundaryOn };
}

/** SQL that settles each different `text` and `said`: a `boundary`, or a `status` and `candidates`. */
function resolve(
  rows: string,
  { boundaries, keys }: Sides,
  { key, witnesses }: Plan,
  fixes: string,
): string {
  const known = (scheme: string) => `(FROM ${keys} WHERE scheme = ${literal(scheme)})`;
  const hits = (texts: string, scheme: string) =>
    `${byTier(withForms(texts, boundaries))} JOIN ${known(scheme)} USING (tier, key)`;
  const heard = witnesses.map(
    ({ scheme }, at) =>
      `heard_${at} AS MATERIALIZED (SELECT DISTINCT text, boundary FROM ${hits(`(SELECT DISTINCT said[${at + 1}] AS text FROM wanted)`, scheme.name)}),`,
  );
  const allows = witnesses.map(({ isStrict }, at) => {
    const said = `said[${at + 1}]`;
    const isUnknown = isStrict
      ? `${said} IS NULL`
      : `NOT EXISTS (FROM heard_${at} AS heard WHERE heard.text = ${said})`;
    return `(${isUnknown} OR EXISTS (FROM heard_${at} AS heard WHERE heard.text = ${said} AND heard.boundary = possible.boundary))`;
  });
  const nameAt = witnesses.findIndex(({ scheme }) => scheme.role === "name");
  const told = witnesses.flatMap(({ reading }, at) =>
    reading.columns.length > 0 ? [`said[${at + 1}]`] : [],
  );
  return String.raw`WITH wanted AS MATERIALIZED (
      FROM ${withForms(`(SELECT text, said, min(row) AS id, concat_ws(', ', ${["text", ...told].join(", ")}) AS value FROM ${rows} WHERE text IS NOT NULL GROUP BY text, said)`, boundaries)}),
    ${heard.join("\n")}
    fixed AS (
      SELECT id, boundary, 0 AS tier, said, lower(choice) = lower(label) OR ends_with(label, '(' || code || ')') AS is_chosen
      FROM ${withForms(fixes, boundaries)} AS fix JOIN wanted ON lower(cell) IN (lower(wanted.value), lower(wanted.text))
      CROSS JOIN ${labels(boundaries)} AS labelled
      WHERE is_chosen OR EXISTS (FROM ${known(key.scheme.name)} AS own WHERE own.boundary = labelled.boundary AND tier = 2 AND key = fix.folded)),
    possible AS (
      FROM fixed UNION ALL
      SELECT id, boundary, tier, said, false FROM ${byTier("wanted")} JOIN ${known(key.scheme.name)} USING (tier, key)),
    judged AS MATERIALIZED (SELECT id, boundary, tier, is_chosen OR (${allows.join(" AND ") || "true"}) AS is_allowed FROM possible),
    found AS MATERIALIZED (
      SELECT id, any_value(is_allowed) AS is_allowed, min(tier) = 0 AS is_fixed, list(DISTINCT boundary ORDER BY boundary) AS matches
      FROM (FROM judged QUALIFY rank() OVER (PARTITION BY id ORDER BY is_allowed DESC, tier) = 1) GROUP BY id),
    -- A code that is one digit out is another place, not a near match.
    lost AS (SELECT id, said, replace(bare, ' ', '') AS key FROM wanted ANTI JOIN found USING (id)
      WHERE regexp_matches(bare, '\D') ORDER BY id LIMIT ${MAX_SUGGESTED_VALUES}),
    alike AS (
      SELECT id, said, boundary, max(jaro_winkler_similarity(lost.key, known.key)) AS likeness
      FROM lost, ${known(key.scheme.name)} AS known
      WHERE tier = ${BARE_TIER} AND boundary < ${boundaries.rows} AND jaro_winkler_similarity(lost.key, known.key) >= ${MIN_SIMILARITY} GROUP BY ALL),
    near AS (
      SELECT id, list(boundary ORDER BY is_allowed DESC, likeness DESC, boundary)[:3] AS alike
      FROM (SELECT *, ${allows.join(" AND ") || "true"} AS is_allowed FROM alike AS possible) GROUP BY id),
    by_name AS (${nameAt < 0 ? "SELECT NULL::VARCHAR AS name, []::BIGINT[] AS named" : `SELECT text AS name, list(boundary ORDER BY boundary) AS named FROM heard_${nameAt} GROUP BY text`}),
    former AS (SELECT ${ROW} AS former, ${SUCCESSORS} AS successors FROM ${boundaries.listing} WHERE ${SUCCESSORS} IS NOT NULL)
    SELECT text, said, value, folded, bare, former, is_fixed, short <> bare AS has_kind,
      CASE WHEN matches IS NULL THEN ${status("unmatched")} WHEN NOT is_allowed THEN ${status("names disagree")}
        WHEN len(matches) > 1 THEN ${status("several boundaries")} WHEN former IS NOT NULL THEN ${status("retired")} END AS status,
      if(status IS NULL, matches[1], NULL) AS boundary,
      CASE WHEN NOT is_allowed THEN matches || coalesce(named, []) ELSE coalesce(successors, matches, alike, named, []) END AS candidates
    FROM wanted LEFT JOIN found USING (id) LEFT JOIN near USING (id)
    LEFT JOIN by_name ON name = said[${nameAt + 1}]
    LEFT JOIN former ON former = if(is_allowed AND len(matches) = 1, matches[1], NULL)`;
}

/** A choice is a label, the code in one, or a name. */
function fixesTable(fixes: string[]): string {
  const rows = fixes.map((fix) => {
    const [, cell, choice] = /^\s*(.+?)\s*=\s*([^=]+?)\s*$/s.exec(fix) ?? [];
    if (!cell || !choice)
      throw new Problem(
        "invalid_arguments",
        'Each of fixes is "value=boundary", such as "Cok=Cook".',
      );
    const code = /\(([^()]*\d[^()]*)\)$/.exec(choice)?.[1] ?? choice;
    return `(${[cell, choice, choice, code].map(literal).join(", ")})`;
  });
  return `(FROM (VALUES ${["(NULL::VARCHAR, NULL::VARCHAR, NULL::VARCHAR, NULL::VARCHAR)", ...rows].join(", ")})
    AS fixes(cell, choice, text, code) WHERE cell IS NOT NULL)`;
}
