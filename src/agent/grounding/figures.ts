import {
  type DecimalMark,
  decimalMarkOf,
  NUMERAL,
  type Reading,
  readNumeral,
  readScale,
} from "./numerals.ts";
import { type Measure, readDenominator, readUnit, type Unit } from "./units.ts";
import { isFiller, keywords, overlaps, type Span, spansOf, tokenise } from "./words.ts";

/** A number in a text, with what the words around it say of it. The span includes its unit. */
export interface Figure extends Span {
  readings: Reading[];
  unit?: Unit;
  /** A rate's denominator. */
  per?: number;
  /** "about 50", "over 50", "nearly 50". */
  hedge?: "about" | "over" | "under";
  isSpelt: boolean;
  /** Written with "million" or the like, so rounded by nature. */
  isScaled: boolean;
  /** What it counts: the keywords of "14 coffee shops". */
  noun: string[];
}

const MONTH = "(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]{0,6}\\.?";
const DAY = "\\d{1,2}(?:st|nd|rd|th)?";
const DATE = new RegExp(
  `\\b(?:\\d{4}-\\d\\d(?:-\\d\\d(?:\\.\\d+|T[\\d:.]+Z?)?)?(?!\\d)|${DAY} ${MONTH},? \\d{4}|${MONTH} ${DAY},? \\d{4})`,
  "g",
);

/** Where digits are not a statement about data. */
const NOT_FIGURES = [
  /```[\s\S]*?(```|$)/g,
  /https?:\/\/[^\s)]+|@state:\S+/g,
  /^[\s>#*]*\(?\d{1,3}[.)](?=[\s*])/gm,
  /\b\d{1,2}:\d\d(:\d\d)?\b|\b24\/7\b|#\d+|\bEPSG:? ?\d+/g,
  new RegExp(`\\b(${DAY} ${MONTH}|${MONTH} ${DAY})(?![\\p{L}\\d])`, "gu"),
  // Sentinel-2, CDLA-Permissive-2.0, PM2.5, and 7-Eleven.
  /\p{Lu}\p{L}*-\d[\d.]*|\p{L}\d+\.\d+|\b\d+-\p{Lu}\p{L}+/gu,
  /\bper 1[0,. ]*0k?\b/gi,
];

const HEDGES = {
  about:
    /(about|around|roughly|approximately|approx\.|some|circa|ca\.|etwa|rund|environ|unos|cerca de|~|≈)$/i,
  over: /(over|more than|at least|above|exceeds?|>)$/i,
  under: /(nearly|almost|under|less than|fewer than|below|close to|up to|<)$/i,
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
  const masked = [...findDates(text), ...NOT_FIGURES.flatMap((pattern) => spansOf(text, pattern))];
  const figures: Figure[] = [];
  for (const span of spansOf(text, NUMERAL)) {
    const figure = masked.some((mask) => overlaps(mask, span))
      ? undefined
      : readFigure(text, span, mark);
    if (!figure) continue;
    const previous = figures.at(-1);
    // In "12 to 240 m", the unit is said once for both.
    if (
      previous &&
      !previous.unit &&
      /^\s*(–|-|to|and)\s*$/.test(text.slice(previous.end, figure.start))
    ) {
      const isRange =
        !/and/.test(text.slice(previous.end, figure.start)) ||
        /between\s*$/.test(text.slice(0, previous.start));
      if (isRange)
        Object.assign(previous, { unit: figure.unit, per: figure.per, noun: figure.noun });
    }
    figures.push(figure);
  }
  return figures;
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
  // "3rd", "5G".
  if (/^[\p{L}_]/u.test(text.slice(end, end + 1)) && !/^x\b/.test(text.slice(end, end + 2)))
    return undefined;

  const isNegative = /(^|[\s(*|:=])[-−]$/.test(before) && !/\d\s*[-−]$/.test(before);
  const factor = scale.factor * (isNegative ? -1 : 1);
  const readings = readNumeral(written, mark).map(({ value, step }) => ({
    value: value * factor,
    step: step * scale.factor,
  }));
  if (readings.length === 0) return undefined;

  const after =
    /^[^,;:.()|\n]*(?:[.,]\d+[^,;:.()|\n]*)?/.exec(
      text.slice(end, end + 60).replace(/\*+/g, ""),
    )?.[0] ?? "";
  const lead = before.replace(/[\s*$€£−-]+$/, "");
  return {
    start: span.start - Number(isNegative),
    end,
    readings,
    unit: measured?.unit,
    per: /^[^\d]{0,30}?(\bper\b|\/)/.test(after) ? readDenominator(after) : undefined,
    hedge: (["about", "over", "under"] as const).find((hedge) => HEDGES[hedge].test(lead)),
    isSpelt: !/^\d/.test(written),
    isScaled: scale.factor > 1,
    noun: nounOf(after),
  };
}

/** "are" and "of them have" are stepped over: "6 are cafes". Any other small word ends the noun. */
function nounOf(after: string): string[] {
  const rest = after.replace(
    /^\s*(of (them|these|those|which)\s+)?((are|is|were|was|have|has|had|more|fewer)\s+)?((an?|of)\s+)?/,
    "",
  );
  const tokens = tokenise(rest).slice(0, 3);
  const stop = tokens.findIndex(({ word }) => isFiller(word) || /^\d/.test(word));
  const last = (stop < 0 ? tokens : tokens.slice(0, stop)).at(-1);
  return keywords(rest.slice(0, last?.end ?? 0));
}

/** How many digits a chance match would have to get right. */
export function significantDigits({ readings }: Figure): number {
  const [{ value, step } = { value: 0, step: 1 }] = readings;
  return String(Math.round(Math.abs(value) / step)).replace(/0+$/, "").length;
}

/** The furthest that a rounded figure may be from the truth, as a share of it. */
const LOOSEST_ROUNDING = 0.1;

/** Whether a figure is an honest way to write `truth`, which is in the figure's own unit. */
export function roundsFrom(figure: Figure, truth: number): boolean {
  return figure.readings.some(({ value, step }) => {
    const gap = truth - value;
    const slack = step * 1e-6;
    if (
      Math.abs(gap) <= step / 2 + slack &&
      (value !== 0 || step < 1 || truth === 0 || figure.unit)
    )
      return true;

    // Trailing zeros are rounding only where a reader would take them so: "40 cafes" is exact.
    const zeros = step < 1 ? 0 : (/0*$/.exec(String(Math.round(value / step)))?.[0].length ?? 0);
    const place = step * 10 ** zeros;
    if (figure.hedge === "over" || figure.hedge === "under") {
      const beyond = figure.hedge === "over" ? gap : -gap;
      return beyond >= 0 && beyond < place && beyond <= Math.abs(truth) * LOOSEST_ROUNDING * 2;
    }
    const readsAsRounded =
      figure.hedge ||
      figure.isScaled ||
      (significantDigits(figure) > 1 && (figure.unit || zeros > 1));
    return (
      Boolean(readsAsRounded) &&
      Math.abs(gap) <= Math.min(place / 2, Math.abs(truth) * LOOSEST_ROUNDING)
    );
  });
}

/** Whether a figure says `value`, which is measured as `measure` says. Units must be of one kind. */
export function agrees(figure: Figure, value: number, { unit, per, scale }: Measure): boolean {
  let truth = value * scale;
  if (figure.per !== undefined && per !== undefined) {
    if (Math.sign(figure.per) !== Math.sign(per)) return false;
    truth *= figure.per / per;
  }
  if (figure.unit && unit) {
    return (
      figure.unit.dimension === unit.dimension &&
      roundsFrom(figure, (truth * unit.size) / figure.unit.size)
    );
  }
  if (figure.unit?.dimension === "share" && roundsFrom(figure, truth * 100))
    return Math.abs(truth) <= 10;
  return roundsFrom(figure, truth) || (scale > 1 && roundsFrom(figure, value));
}
