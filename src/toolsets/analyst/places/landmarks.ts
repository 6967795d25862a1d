import { literal } from "../../../duckdb/sql.ts";
import type { LonLat } from "../../../geometry/ellipsoid.ts";
import type { Bbox } from "../../../wire/values.ts";
import type { Found, SearchContext } from "./found.ts";

export interface Landmark extends Found {
  /** 1 for the very name; less for one that holds it, or is a letter or two off. */
  likeness: number;
}

interface Candidate {
  id: string;
  name: string;
  category: string | null;
  confidence: number | null;
  websites: string[] | null;
  address: string | null;
  locality: string | null;
  country: string | null;
  centre: LonLat;
  likeness: number;
}

/** With a limit of 50 or less, DuckDB plans a second scan, which costs more than it saves. */
const MAX_CANDIDATES = 64;

/** A sure place that holds the name may not beat a doubtful one that has exactly that name. */
const SCORE = "likeness + 0.1 * coalesce(confidence, 0.5)";
/** Scripts that put no spaces between words. */
const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}]/u;

function likenessTo(key: string): string {
  const [text, asWords] = [literal(key), literal(UNSPACED.test(key) ? key : ` ${key} `)];
  // In "Pier 39", one character is the difference between two places.
  const slips = /\d/.test(key) ? 0 : Math.min(2, Math.floor(key.length / 8));
  const misspelt = `WHEN abs(strlen(name_key) - strlen(${text})) <= ${slips} AND jaro_similarity(name_key, ${text}) > 0.85
      THEN if(damerau_levenshtein(name_key, ${text}) <= ${slips}, 0.8, NULL)`;
  return `CASE
    WHEN name_key IN (${text}, ${literal(`the ${key}`)}) OR list_contains(other_keys, ${text}) THEN 1
    WHEN contains(name_key, ${text}) AND contains(concat(' ', name_key, ' '), ${asWords})
      THEN if(starts_with(name_key, ${text}), 0.68, 0.65) + ${[...key].length} / (5 * length(name_key))
    ${slips > 0 ? misspelt : ""}
    END`;
}

/** The Overture place that best answers to a folded name. Of equals, the surest, then the nearest. */
export async function findLandmark(
  { overture, engine, signal, progress, cachedOnly }: SearchContext,
  folded: string,
  boxes: Bbox[] | undefined,
  near?: LonLat,
): Promise<Landmark | undefined> {
  const likenessSql = likenessTo(folded.replace(/^the /, ""));
  const where = `${likenessSql} IS NOT NULL`;
  const { sql, source } = await overture.select("places", boxes, {
    where,
    signal,
    progress,
    cachedOnly,
  });
  const remoteness = near
    ? `(longitude - (${near[0]})) ** 2 + (latitude - (${near[1]})) ** 2,`
    : "";
  const [best, ...rivals] = await engine.rows<Candidate>(
    `SELECT id, name, category, confidence, websites, address, locality, country,
       [longitude, latitude] AS centre, (${likenessSql})::DOUBLE AS likeness
     FROM ${sql} WHERE longitude IS NOT NULL
     ORDER BY ${SCORE} DESC, ${remoteness} id LIMIT ${MAX_CANDIDATES}`,
    { signal },
  );
  if (!best) return undefined;

  const { id, name, category, confidence, websites, address, centre, likeness } = best;

  const label = labelOf(best);
  return {
    overtureId: id,
    name,
    label,
    category,
    confidence,
    websites,
    address,
    centre,
    likeness,
    sources: [source],
    notes: [],
    doubts:
      likeness < 1 ? [`No place has exactly the name asked for; ${name} is the closest.`] : [],
    others: rivals.map((rival) => ({ label: labelOf(rival), centre: rival.centre })),
  };
}

function labelOf({ name, address, locality, country }: Candidate): string {
  return [name, address, locality, country].filter(Boolean).join(", ");
}
