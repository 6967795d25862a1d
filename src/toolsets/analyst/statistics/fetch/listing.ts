import { cut } from "../../../../base/text.ts";
import type { Publisher, StatisticsJob } from "../../../../sources/statistics/publisher.ts";
import { searchIndicators } from "../../../../sources/statistics/search.ts";

const LISTED_IN_ALL = 24;
const MAX_PHRASES = 8;

/** The indicators that fit each phrase, as a message. */
export async function listIndicators(
  publisher: Publisher,
  given: string[],
  year: number | undefined,
  job: StatisticsJob,
): Promise<string> {
  const phrases = given.slice(0, MAX_PHRASES);
  const limit = Math.min(Math.floor(LISTED_IN_ALL / phrases.length), 15);
  const { found, failure } = await searchIndicators(publisher, { phrases, year, limit }, job);
  const lists = [...found].flatMap(([phrase, entries]) => {
    const quoted = JSON.stringify(cut(phrase, 80));
    if (entries.length === 0) return `Nothing from ${publisher.name} fits ${quoted}.`;
    return [`For ${quoted}:`, ...entries.map(({ code, label }) => `${code}: ${cut(label, 200)}`)];
  });
  return [
    "No figures were fetched: that takes codes.",
    ...lists,
    given.length > MAX_PHRASES && `Only the first ${MAX_PHRASES} phrases were looked up.`,
    failure && `Only the most used indicators were searched. ${failure.message}`,
  ]
    .filter(Boolean)
    .join("\n");
}
