import { Problem } from "../../../base/problem.ts";
import type { Job } from "../../../duckdb/parquet.ts";
import { literal } from "../../../duckdb/sql.ts";
import {
  findColumn,
  numbered,
  ROW,
  type StoredTable,
  typeOf,
} from "../../../duckdb/stored-table.ts";
import { namesCode } from "../../../formats/columns/names.ts";
import { foldSql } from "../../../sources/gazetteer/fold.ts";
import type { Column } from "../../../wire/values.ts";
import type { Boundaries } from "./boundaries.ts";
import { cellText } from "./links.ts";

const MAX_TRIED_COLUMNS = 40;
const SAMPLE_ROWS = 20_000;
const KINDS_OF_PLACE =
  "county|parish|city and borough|borough|census area|municipio|municipality|province|district|state of|the";

/** Without case, accents or punctuation. 6001, "06001", "6001.0" and "0500000US06001" agree. */
export function foldedKey(text: string): string {
  return foldSql(String.raw`regexp_replace(${text}, '^(?:\d{7}US)?0*(\d+)(?:\.0+)?$', '\1')`);
}

/** Also without words such as "County": "Saint Mary Parish" and "St. Mary" agree. */
export function looseKey(text: string): string {
  const shortened = String.raw`regexp_replace(${foldedKey(text)}, '\bsaint(e?)\b', 'st\1', 'g')`;
  return String.raw`nullif(regexp_replace(${shortened}, '\b(${KINDS_OF_PLACE})\b| ', '', 'g'), '')`;
}

/** SQL for each `boundary` and every `text` that stands for it in a column. */
export function boundaryTexts(boundaries: Boundaries, name: string): string {
  const others = (name === "name" && boundaries.otherNames) || "[]";
  return `(SELECT ${ROW} AS boundary, unnest(list_prepend(${cellText(name)}, ${others})) AS text FROM ${numbered(boundaries)})`;
}

export interface KeyPair {
  own: string;
  theirs: string;
}

const isKeyLike = (column: Column) =>
  typeOf(column) === "text" ||
  (typeOf(column) === "number" &&
    (namesCode(column.name) || /(^|[_ ])id$|county|state|region|district|ward/i.test(column.name)));

/**
 * The pair of columns that matches the most rows, within what was asked for. A `qualifier`, such as
 * a county's state, is shared by many boundaries, which a key is not.
 */
export async function choosePair(
  { table, boundaries }: { table: StoredTable; boundaries: Boundaries },
  asked: Partial<KeyPair> & { qualifier?: boolean },
  { engine, signal }: Job,
): Promise<KeyPair> {
  const candidates = (of: StoredTable, name?: string) =>
    (name ? [findColumn(of, name)] : of.columns.filter(isKeyLike).slice(0, MAX_TRIED_COLUMNS)).map(
      (column) => column.name,
    );
  const [owns, theirs] = [candidates(table, asked.own), candidates(boundaries, asked.theirs)];
  const tagged = (names: string[], texts: (name: string) => string) =>
    names
      .map(
        (name, place) =>
          `SELECT ${literal(name)} AS name, ${place} AS place, * FROM ${texts(name)}`,
      )
      .join(" UNION ALL ");
  const sample = (name: string) =>
    `(SELECT text, count(*) AS rows FROM (SELECT ${cellText(name)} AS text FROM ${numbered(table)} LIMIT ${SAMPLE_ROWS}) GROUP BY text)`;
  const [best] =
    owns.length && theirs.length
      ? await engine.rows<KeyPair>(
          `WITH own AS (SELECT *, ${looseKey("text")} AS key FROM (${tagged(owns, sample)})),
             keyed AS (SELECT *, ${looseKey("text")} AS key FROM (${tagged(theirs, (name) => boundaryTexts(boundaries, name))})),
             theirs AS (SELECT name, place, key, count(DISTINCT boundary) AS sharing FROM keyed GROUP BY ALL)
           SELECT own.name AS own, theirs.name AS theirs FROM own JOIN theirs USING (key)
           GROUP BY own.name, own.place, theirs.name, theirs.place
           ORDER BY sum(${asked.qualifier ? "rows" : "rows / sharing"}) DESC, own.place, theirs.place LIMIT 1`,
          { signal },
        )
      : [];
  if (best) return best;
  // Nothing matches yet, but near matches may still help.
  const [own] = asked.own ? owns : [];
  const fallback = asked.theirs ? theirs[0] : theirs.find((name) => /name/i.test(name));
  if (own && fallback && !asked.qualifier) return { own, theirs: fallback };
  throw new Problem(
    "no_match",
    `No value of ${table.name} (${owns.join(", ") || "no text columns"}) is in ${boundaries.name} (${theirs.join(", ") || "no text columns"}). Give on and boundary_on, or use other boundaries.`,
  );
}
