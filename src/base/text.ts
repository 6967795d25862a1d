import { distance } from "fastest-levenshtein";

const UNSTORABLE = /[\0\p{Surrogate}]/gu;

/** Drops NUL and replaces lone surrogates, which Postgres and most providers refuse. */
export function cleanText(text: string): string {
  return text.replace(UNSTORABLE, (found) => (found === "\0" ? "" : "\uFFFD"));
}

/** JSON whose strings are all clean. */
export function cleanJson(value: unknown): string {
  const json = JSON.stringify(value);
  // Both come out as escapes, and a replacer makes every other document several times slower.
  if (!/\\u(0000|d[89a-f])/.test(json)) return json;
  return JSON.stringify(value, (_key, item) => (typeof item === "string" ? cleanText(item) : item));
}

/** The start of a number, which would read as another number. */
const OPEN_NUMBER = /(?<![\w.,])[-+]?\d[\d.,]{0,30}(e[-+]?\d*)?$/i;

/** At most `length` UTF-16 units, never ending in half a code point or part of a number. */
export function cut(text: string, length: number): string {
  if (text.length <= length) return text;
  const kept = text.slice(0, length - 1).replace(/[\uD800-\uDBFF]$/, "");
  const goesOn = /^([.,]?|e?[-+]?)\d/i.test(text.slice(kept.length, kept.length + 3));
  return `${goesOn ? kept.replace(OPEN_NUMBER, "") : kept}…`;
}

/** "1 row", "1,204 rows". */
export function count(amount: number, noun: string, plural = `${noun}s`): string {
  return `${amount.toLocaleString("en-US")} ${amount === 1 ? noun : plural}`;
}

/** A number with every digit that means something: 0.1 + 0.2 is 0.3, and no cent is lost. */
export function withoutNoise(number: number): number {
  return Math.abs(number) < 1e12 ? Number(number.toPrecision(15)) : number;
}

/** The candidates closest in spelling, best first; those that are nothing like it are left out. */
export function nearest(word: string, candidates: Iterable<string>, limit = 3): string[] {
  const wanted = word.toLowerCase();
  return [...candidates]
    .map((candidate) => {
      const other = candidate.toLowerCase();
      const gap = distance(wanted, other) / Math.max(wanted.length, other.length, 1);
      return { candidate, gap: other.includes(wanted) ? gap / 2 : gap };
    })
    .filter(({ gap }) => gap < 0.5)
    .sort((a, b) => a.gap - b.gap)
    .slice(0, limit)
    .map(({ candidate }) => candidate);
}
