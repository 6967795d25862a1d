import { type Job, selectToParquet } from "../../../../duckdb/parquet.ts";
import { literal, readParquet } from "../../../../duckdb/sql.ts";
import { ROW } from "../../../../duckdb/stored-table.ts";
import { foldSql } from "../../../../sources/gazetteer/fold.ts";
import type { Boundaries } from "./schemes.ts";

/** Past this, names are not also known together with their parents'. */
const MAX_COMPOUNDED_ROWS = 100_000;
const SHORT_FORMS = Object.entries({
  saint: "st",
  sainte: "ste",
  fort: "ft",
  mount: "mt",
  "islands?": "is",
  republic: "rep",
  democratic: "dem",
  "federa(l|ted)": "fed",
  states: "sts",
});

/**
 * SQL that adds to rows with a `text` the forms that it is compared in:
 * - `folded`, without case, accents or punctuation. 6001, "06001" and "0500000US06001" agree.
 * - `short`, abbreviated. "Saint Mary Parish" and "St. Mary Parish" agree.
 * - `bare`, also without its kind: "St. Mary".
 */
export function withForms(rows: string, { kinds }: Boundaries): string {
  // "Washington Co." is not in Colorado.
  const spelt = String.raw`regexp_replace(regexp_replace(text, '^(?:\d{7}US|860Z\d00US)?0*(\d+)(?:\.0+)?$', '\1'), '([^,]) (Co\b|(CO|co)\.)', '\1 County')`;
  const short = SHORT_FORMS.reduce(
    (sql, [long, brief]) => String.raw`regexp_replace(${sql}, '\b${long}\b', '${brief}', 'g')`,
    String.raw`trim(regexp_replace(folded, '\b(the|of|and)\b ?', '', 'g'))`,
  );
  const needsShortening = `regexp_matches(folded, '${["the", "of", "and", ...SHORT_FORMS.map(([long]) => long)].join("|")}')`;
  const bare = kinds.length
    ? String.raw`trim(regexp_replace(short, '(^| )(${kinds.join("|")})\b', '', 'g'))`
    : "short";
  return `(SELECT * EXCLUDE (spelt), ${bare} AS bare FROM (
    SELECT *, if(${needsShortening}, ${short}, folded) AS short FROM (
      SELECT *, ${foldSql("spelt")} AS folded FROM (SELECT *, ${spelt} AS spelt FROM ${rows}))))`;
}

/** SQL for one `key` at each `tier`, from the strictest. In the last, "Korea, Rep." is "Republic of Korea". */
export function byTier(rowsWithForms: string): string {
  const sorted = String.raw`if(regexp_matches(bare, '\d'), NULL, array_to_string(list_sort(string_split(bare, ' ')), ' '))`;
  return `(FROM (SELECT * EXCLUDE (folded, short, bare), unnest([1, 2, 3, 4, 5]) AS tier,
      unnest([text, folded, replace(short, ' ', ''), replace(bare, ' ', ''), ${sorted}]) AS key FROM ${rowsWithForms})
    WHERE key <> '')`;
}

/** The tier that leaves out the kind, and so is the one to look for near matches in. */
export const BARE_TIER = 4;

/** Lists each `boundary` under every `scheme`, `tier` and `key` that stands for it. Gives SQL. */
export async function boundaryKeys(boundaries: Boundaries, job: Job): Promise<string> {
  const { schemes, listing, rows } = boundaries;
  const texts = schemes.map(
    ({ name, texts }) =>
      `SELECT ${ROW} AS boundary, ${literal(name)} AS scheme, unnest(${texts}) AS text FROM listing`,
  );
  const ofRole = (role: string) =>
    [
      "NULL",
      ...schemes.filter((scheme) => scheme.role === role).map(({ name }) => literal(name)),
    ].join(", ");
  const together = (form: string) => `own.${form} || ' ' || parent.${form} AS ${form}`;
  const { derive = (select) => selectToParquet(select, job) } = boundaries;
  const file = await derive(
    String.raw`WITH listing AS MATERIALIZED (SELECT * EXCLUDE (geometry) FROM ${listing}),
       texts AS MATERIALIZED (FROM (${texts.join(" UNION ALL ")}) WHERE text IS NOT NULL),
       forms AS MATERIALIZED (FROM texts JOIN ${withForms("(SELECT DISTINCT text FROM texts)", boundaries)} USING (text)),
       -- "Cook County, Illinois", in one cell.
       compounds AS (
         SELECT boundary, own.scheme, NULL AS text, ${["folded", "short", "bare"].map(together).join(", ")}
         FROM forms AS own JOIN forms AS parent USING (boundary)
         WHERE ${rows <= MAX_COMPOUNDED_ROWS} AND own.scheme IN (${ofRole("name")}) AND parent.scheme IN (${ofRole("parent")})
           AND NOT regexp_matches(parent.text, '\d|^US-'))
     SELECT DISTINCT boundary, scheme, tier, key FROM ${byTier("(FROM forms UNION ALL BY NAME FROM compounds)")}`,
  );
  return readParquet(file);
}
