import { LRUCache } from "lru-cache";
import { fold } from "../../sources/gazetteer/fold.ts";

export interface Span {
  start: number;
  end: number;
}

export interface Token extends Span {
  /** Folded and singular, so that "Cafés" meets `cafe`. */
  word: string;
}

const WORD = /[\p{L}\p{M}]+|\p{N}+/u;
const WORDS = new RegExp(WORD, "gu");

const FILLER = new Set(
  `a an the of in on at to for from by with and or but is are was were be been has have had it its
   this that these those there their they them as than which who what where into over under about
   around only also all each both any no not so more less most least you your we i our my per`
    .split(/\s+/)
    .map(singular),
);

/** Words that the same measure goes by, in an answer and in a column's name. */
const SYNONYMS = new Map(
  [
    "population pop people resident inhabitant",
    "distance dist away",
    "average avg mean",
    "percent pct percentage share",
    "count n num number",
    "minimum min",
    "maximum max",
    "magnitude mag",
  ].flatMap((line) => {
    const [first = "", ...others] = line.split(" ");
    return others.map((other) => [other, first] as const);
  }),
);

function singular(word: string): string {
  if (word.length < 4) return word;
  return word
    .replace(/ies$/, "y")
    .replace(/(ch|sh|ss|x)es$/, "$1")
    .replace(/([^su])s$/, "$1");
}

const stems = new LRUCache<string, string>({
  maxSize: 200_000,
  sizeCalculation: (_stem, word) => word.length,
  memoMethod: (word) => singular(fold(word)),
});

export function tokenise(text: string): Token[] {
  return [...text.matchAll(WORDS)].map(({ 0: found, index }) => ({
    word: stems.memo(found),
    start: index,
    end: index + found.length,
  }));
}

/** A text in which to find phrases, whatever their case, accents and number. */
export class WordIndex {
  readonly #tokens: Token[];
  readonly #positions = new Map<string, number[]>();

  constructor(text: string) {
    this.#tokens = tokenise(text);
    for (const [position, { word }] of this.#tokens.entries()) {
      const positions = this.#positions.get(word) ?? [];
      positions.push(position);
      this.#positions.set(word, positions);
    }
  }

  find(phrase: string): Span[] {
    const [opening = ""] = WORD.exec(phrase) ?? [];
    const positions = opening && this.#positions.get(stems.memo(opening));
    if (!positions) return [];
    const words = tokenise(phrase).map(({ word }) => word);
    return positions.flatMap((position) => {
      const run = this.#tokens.slice(position, position + words.length);
      const [first, last] = [run[0], run[words.length - 1]];
      const isSame = first && last && run.every(({ word }, offset) => word === words[offset]);
      return isSame ? { start: first.start, end: last.end } : [];
    });
  }
}

export function isFiller(word: string): boolean {
  return FILLER.has(word);
}

/** The words that say what a text is about. `medianIncome` and `median_income` give the same. */
export function keywords(text: string): string[] {
  return tokenise(text.replace(/(\p{Ll})(\p{Lu})/gu, "$1 $2"))
    .map(({ word }) => SYNONYMS.get(word) ?? word)
    .filter((word) => !FILLER.has(word) && (!/^\d+$/.test(word) || isYear(Number(word))));
}

export function isYear(number: number): boolean {
  return Number.isInteger(number) && number >= 1900 && number <= 2100;
}

export function overlaps(a: Span, b: Span): boolean {
  return a.start < b.end && b.start < a.end;
}

export function contains(outer: Span, inner: Span): boolean {
  return outer.start <= inner.start && inner.end <= outer.end;
}

export function spansOf(text: string, pattern: RegExp): Span[] {
  return [...text.matchAll(pattern)].map(({ 0: found, index }) => ({
    start: index,
    end: index + found.length,
  }));
}
