import { Problem } from "../../base/problem.ts";
import { literal, readParquet } from "../../duckdb/sql.ts";
import { fold, foldSql } from "../gazetteer/fold.ts";
import { orProblem } from "./documents.ts";
import type { Entry, Publisher, StatisticsJob } from "./publisher.ts";

const MAX_WORDS = 12;
const FILLER = new Set("a an and are by for how in is many number of the to who with".split(" "));

export interface Search {
  found: Map<string, Entry[]>;
  /** Why only the common indicators were searched. */
  failure?: Problem;
}

/** For each phrase, the indicators that have most of its words: common ones first, then the plainest. */
export async function searchIndicators(
  publisher: Publisher,
  { phrases, year, limit }: { phrases: string[]; year?: number; limit: number },
  job: StatisticsJob,
): Promise<Search> {
  const catalogue = await orProblem(publisher.catalogue(year, job));
  const common = publisher.common.map(
    ({ code, label, words = "" }) => `(${[code, label, words].map(literal)}, true)`,
  );
  const others =
    catalogue instanceof Problem
      ? ""
      : `UNION ALL SELECT code, label, '', false FROM ${readParquet(catalogue)} ANTI JOIN common USING (code)`;
  const found = new Map<string, Entry[]>();
  for (const phrase of phrases) {
    const stems = stemsOf(phrase);
    const matches = stems.map((stem) => `contains(text, ${literal(` ${stem}`)})::INTEGER`);
    const entries = await job.engine.rows<Entry>(
      `WITH common(code, label, words, is_common) AS (VALUES ${common}),
       texts AS (SELECT *, ' ' || ${foldSql("concat_ws(' ', code, label, words)")} AS text FROM (FROM common ${others}))
       SELECT code, label FROM (SELECT *, ${[0, ...matches].join(" + ")} AS matches FROM texts)
       WHERE matches > 0 AND 2 * matches >= ${stems.length}
       QUALIFY matches = max(matches) OVER () OR (is_common AND 2 * matches > ${stems.length})
       ORDER BY matches + is_common::INTEGER DESC, is_common DESC, length(label), code LIMIT ${limit}`,
      { signal: job.signal },
    );
    found.set(phrase, entries);
  }
  return { found, failure: catalogue instanceof Problem ? catalogue : undefined };
}

/** "Renters" finds "renter", and "families" finds "family". */
function stemsOf(phrase: string): string[] {
  const words = fold(phrase)
    .split(" ")
    .filter((word) => word && !FILLER.has(word));
  const stems = words.map((word) =>
    word.replace(/(?<=\p{L}{4})(ies|y|ed|ment)$|(?<=\p{L}{3})s$/u, ""),
  );
  return [...new Set(stems)].slice(0, MAX_WORDS);
}
