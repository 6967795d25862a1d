import { distanceMeters, formatDistance, type LonLat } from "../../../geometry/sphere.ts";
import { foldSql } from "../../../sources/gazetteer/fold.ts";
import type { Bbox } from "../../../wire/values.ts";
import type { Finder, Found } from "./found.ts";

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

const MOST_RIVALS = 3;

/** A sure place that holds the name may not beat a doubtful one that has exactly that name. */
const SCORE = "likeness + 0.1 * coalesce(confidence, 0.5)";
const LIKENESS = `CASE
  WHEN name_key IN ($key, 'the ' || $key) THEN 1
  WHEN other_names IS NOT NULL
    AND list_contains(list_transform(other_names, lambda other: ${foldSql("other")}), $key) THEN 1
  WHEN contains(name_key, $key) AND ($unspaced OR contains(' ' || name_key || ' ', ' ' || $key || ' '))
    THEN 0.65 + 0.2 * length($key) / length(name_key) + 0.03 * starts_with(name_key, $key)::INTEGER
  WHEN abs(strlen(name_key) - strlen($key)) <= $slips AND jaro_similarity(name_key, $key) > 0.85
    THEN if(damerau_levenshtein(name_key, $key) <= $slips, 0.8, NULL)
  END`;

/** Scripts that put no spaces between words. */
const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}]/u;

/** The Overture place that best answers to a folded name. Of equals, the surest, then the nearest. */
export async function findLandmark(
  { overture, engine, signal, progress }: Finder,
  folded: string,
  boxes: Bbox[] | undefined,
  near?: LonLat,
): Promise<Landmark | undefined> {
  const key = folded.replace(/^the /, "");
  // In "Pier 39", one character is the difference between two places.
  const slips = /\d/.test(key) ? 0 : Math.min(2, Math.floor(key.length / 8));
  const { sql, source } = await overture.select("places", boxes, { signal, progress });
  const remoteness = near
    ? `(longitude - (${near[0]})) ** 2 + (latitude - (${near[1]})) ** 2,`
    : "";
  const [best, ...rivals] = await engine.rows<Candidate>(
    `SELECT id, name, category, confidence, websites, address, locality, country,
       [longitude, latitude] AS centre, (${LIKENESS})::DOUBLE AS likeness
     FROM ${sql} WHERE likeness IS NOT NULL AND longitude IS NOT NULL
     ORDER BY ${SCORE} DESC, ${remoteness} id LIMIT ${MOST_RIVALS + 2}`,
    { parameters: { key, slips, unspaced: UNSPACED.test(key) }, signal },
  );
  if (!best) return undefined;

  const { id, name, category, confidence, websites, address, centre, likeness } = best;

  const listed = rivals.slice(0, MOST_RIVALS).map((rival) => {
    const away = formatDistance(Math.round(distanceMeters(centre, rival.centre)));
    return `${labelOf(rival)} (${away} away)`;
  });
  const more = rivals.length > listed.length ? "; and more" : "";
  const notes = [
    likeness < 1 && "No place has exactly the name asked for; this is the closest.",
    listed.length > 0 && `Other matches: ${listed.join("; ")}${more}.`,
  ].filter((note) => note !== false);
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
    notes,
  };
}

function labelOf({ name, address, locality, country }: Candidate): string {
  return [name, address, locality, country].filter(Boolean).join(", ");
}
