import {
  type DecimalMark,
  decimalMarkOf,
  JOINED,
  NUMERAL,
  type Reading,
  readNumeral,
  readScale,
} from "./numerals.ts";
import { readDenominator, readUnit, type Unit } from "./units.ts";
import { isFiller, keywords, type Span, spansOf, tokenise } from "./words.ts";

/** A number in a text, with what the words around it say of it. The span includes its unit. */
export interface Figure extends Span {
  readings: Reading[];
  unit?: Unit;
  /** A rate's denominator. */
  per?: number;
  /** "about 50", "over 50", "nearly 50". */
  hedge?: "about" | "over" | "under";
  /** Which values it takes in, if it is a limit: "exceed 50", "50 or less". */
  bound?: keyof typeof BOUNDS;
  isSpelt: boolean;
  /** Written with "million" or the like, so rounded by nature. */
  isScaled: boolean;
  /** What it counts: the keywords of "14 coffee shops". */
  noun: string[];
}

/** Of one text. Those past it are left unmarked. */
const MAX_FIGURES = 600;

const MONTH = "(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]{0,6}\\.?";
const DAY = "\\d{1,2}(?:st|nd|rd|th)?";
const DATE = new RegExp(
  `\\b(?:\\d{4}-\\d\\d(?:-\\d\\d(?:\\.\\d+|T[\\d:.]+Z?)?)?(?!\\d)|${DAY} ${MONTH},? \\d{4}|${MONTH} ${DAY},? \\d{4})`,
  "g",
);

export const CODE_BLOCK = /```[\s\S]*?(```|$)/g;

/** Where digits are not a statement about data. */
const NOT_FIGURES = [
  CODE_BLOCK,
  /https?:\/\/[^\s)]+|@state:\S+/g,
  /^[ \t>#*]{0,12}\(?\d{1,3}[.)](?=[\s*])/gm,
  /\b\d{1,2}:\d\d(:\d\d)?\b|\b24\/7\b|#\d+|\bEPSG:? ?\d+/g,
  new RegExp(`\\b(${DAY} ${MONTH}|${MONTH} ${DAY})(?![\\p{L}\\d])`, "gu"),
  // Sentinel-2, CDLA-Permissive-2.0, PM2.5, and 7-Eleven.
  /\p{Lu}\p{L}{0,30}-\d[\d.]*|[A-Za-z]\d+\.\d+|\b\d+-\p{Lu}\p{L}+/gu,
  /\bper 1[0,. ]{0,12}0k?\b/gi,
];

/** Up to the next punctuation, which the comma of "per 1,000" is not. */
const REST_OF_PHRASE = /^[^,;:.()|\n]*(?:[.,]\d+[^,;:.()|\n]*)?/;
/** What is stepped over on the way to a noun: "6 are cafes", "6 of them have a brand". */
const BEFORE_NOUN =
  /^\s*(of (them|these|those|which)\s+)?((are|is|were|was|have|has|had|more|fewer)\s+)?((an?|of)\s+)?/;

/** "3rd" and "5G", but not "3x". */
const ENDS_IN_WORD = new RegExp(`^(?!x\\b)${JOINED}`, "u");

const ENDS_NOUN = /^(\d|without$|within$|excluding$|after$)/;

const HEDGES = {
  about:
    /(about|around|roughly|approximately|approx\.|some|circa|ca\.|etwa|rund|environ|unos|cerca de|~|≈)$/i,
  over: /(over|more than|at least|above|exceeds?|>)$/i,
  under: /(nearly|almost|under|less than|fewer than|below|close to|up to|<)$/i,
};

/** Tried on the words either side of a figure, with # in its place. */
const BOUNDS = {
  "≥": /at least#|# or (more|above|higher|greater|larger)|#\+/i,
  "≤": /(at most|within)#|# or (less|below|lower|fewer)/i,
  ">": /(over|above|exceeds?|(more|greater|larger) than)#/i,
  "<": /(under|below|(less|fewer|smaller) than)#/i,
};

export function findDates(text: string): (Span & { iso: string })[] {
  return spansOf(text, DATE).flatMap((span) => {
    const written = text.slice(span.start, span.end);
    if (/^\d{4}-/.test(written)) {
      // "2016-20" is a range of years.
      return /^\d{4}-(0|1[0-2])/.test(written)
        ? [{ ...span, iso: written.replace(/T.*/, "") }]
        : [];
    }
    const time = Date.parse(`${written.replace(/(?<=\d)(st|nd|rd|th)/, "")} UTC`);
    return Number.isNaN(time) ? [] : [{ ...span, iso: new Date(time).toISOString().slice(0, 10) }];
  });
}

export function findFigures(text: string, mark: DecimalMark = decimalMarkOf(text)): Figure[] {
  const isMasked = new Uint8Array(text.length);
  const masks = [...findDates(text), ...NOT_FIGURES.flatMap((pattern) => spansOf(text, pattern))];
  for (const { start, end } of masks) isMasked.fill(1, start, end);
  const figures: Figure[] = [];
  for (const span of spansOf(text, NUMERAL)) {
    const figure =
      !isMasked.subarray(span.start, span.end).includes(1) && readFigure(text, span, mark);
    if (!figure) continue;
    const previous = figures.at(-1);
    // In "12 to 240 m", the unit is said once for both.
    if (previous && !previous.unit && isRange(text, previous, figure)) {
      Object.assign(previous, { unit: figure.unit, per: figure.per, noun: figure.noun });
    }
    if (figures.push(figure) === MAX_FIGURES) break;
  }
  return figures;
}

function isRange(text: string, from: Span, to: Span): boolean {
  const link = text.slice(from.end, to.start).trim();
  const opening = text.slice(Math.max(0, from.start - 10), from.start);
  return /^(–|-|to)$/.test(link) || (link === "and" && /between\s*$/.test(opening));
}

function readFigure(text: string, span: Span, mark: DecimalMark): Figure | undefined {
  const written = text.slice(span.start, span.end);
  const before = text.slice(Math.max(0, span.start - 24), span.start);
  const scale =
    /[$€£]$/.test(before) && /^m\b/.test(text.slice(span.end, span.end + 2))
      ? { factor: 1e6, length: 1 }
      : readScale(text.slice(span.end, span.end + 16));
  let end = span.end + scale.length;
  const gap = /^\**[\s-]?/.exec(text.slice(end, end + 4))?.[0].length ?? 0;
  const measured = readUnit(text.slice(end + gap, end + gap + 24));
  if (measured) end += gap + measured.length;
  if (ENDS_IN_WORD.test(text.slice(end, end + 2))) return undefined;

  const isNegative = /(^|[\s(*|:=])[-−]$/.test(before) && !/\d\s*[-−]$/.test(before);
  const factor = scale.factor * (isNegative ? -1 : 1);
  const readings = readNumeral(written, mark).map(({ value, step }) => ({
    value: value * factor,
    step: step * scale.factor,
  }));
  if (readings.length === 0) return undefined;

  const after = REST_OF_PHRASE.exec(text.slice(end, end + 60).replaceAll("*", ""))?.[0] ?? "";
  const lead = before.replace(/[\s*$€£−-]+$/, "");
  return {
    start: span.start - Number(isNegative),
    end,
    readings,
    unit: measured?.unit,
    per: /^[^\d]{0,30}?(\bper\b|\/)/.test(after) ? readDenominator(after) : undefined,
    hedge: (["about", "over", "under"] as const).find((hedge) => HEDGES[hedge].test(lead)),
    bound: (["≥", "≤", ">", "<"] as const).find((bound) => BOUNDS[bound].test(`${lead}#${after}`)),
    isSpelt: !/^\d/.test(written),
    isScaled: scale.factor > 1,
    noun: nounOf(after),
  };
}

/** Up to three words, and no further than a small word or a number. */
function nounOf(after: string): string[] {
  const rest = after.replace(BEFORE_NOUN, "");
  const tokens = tokenise(rest).slice(0, 3);
  const stop = tokens.findIndex(({ word }) => isFiller(word) || ENDS_NOUN.test(word));
  const last = (stop < 0 ? tokens : tokens.slice(0, stop)).at(-1);
  return keywords(rest.slice(0, last?.end ?? 0));
}
