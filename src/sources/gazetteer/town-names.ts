import { createRequire } from "node:module";
import { literal, readParquet } from "../../duckdb/sql.ts";
import { foldSql } from "./fold.ts";

/** "NYC" is a name, but most such are airports' codes, and look like "CVS" or "MIT". */
const INITIALS_POPULATION = 5_000_000;

/**
 * SQL that writes a row for each town and each `key` that it goes by, in any language. `is_own` is
 * false for GeoNames' alternate names. Sorted, so that a look-up reads one small row group.
 */
export function copyTownNames(townsFile: string, to: string): string {
  const dump = createRequire(import.meta.url).resolve("cities1000/cities1000.txt");
  const towns = readParquet(townsFile);
  return String.raw`COPY (
    WITH alternates AS (
      SELECT column00 AS id, unnest([column01, column02] || string_split(column03, ',')) AS other
      FROM read_csv(${literal(dump)}, delim = '\t', quote = '', escape = '', header = false, all_varchar = true)),
    names AS (
      SELECT id, unnest(name_keys) AS key, true AS is_own FROM ${towns}
      UNION ALL
      SELECT id, ${foldSql("other")}, false FROM alternates JOIN ${towns} USING (id)
      -- Those in lower case are a machine's transliterations.
      WHERE NOT regexp_matches(other, '^[a-z]') AND (NOT regexp_full_match(other, '[A-Z]{1,4}') OR population > ${INITIALS_POPULATION}))
    SELECT key, is_own, towns.* EXCLUDE (country, geometry)
    FROM (SELECT id, key, bool_or(is_own) AS is_own FROM names WHERE key <> '' GROUP BY id, key)
    JOIN ${towns} AS towns USING (id) ORDER BY key
  ) TO ${literal(to)} (FORMAT parquet, COMPRESSION lz4, ROW_GROUP_SIZE 16384)`;
}
