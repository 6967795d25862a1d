import { fold } from "../../sources/gazetteer/fold.ts";

export interface Span {
  start: number;
  end: number;
}

export interface Token extends Span {
  /** Folded and singular, so that "Cafés" meets `cafe`. */
  word: string;
}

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

export function tokenise(text: string): Token[] {
  return [...text.matchAll(/[\p{L}\p{M}]+|\p{N}+/gu)].map(({ 0: found, index }) => ({
    word: singular(fold(found)),
    start: index,
    end: index + found.length,
  }));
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
