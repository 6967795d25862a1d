/** One way to read a written number. `step` is the place of its last written digit. */
export interface Reading {
  value: number;
  step: number;
}

export type DecimalMark = "." | "," | undefined;

const SMALL = `zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen
  fifteen sixteen seventeen eighteen nineteen`.split(/\s+/);
const TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split(" ");

const MAX_NUMERAL_LENGTH = 40;

const GROUPED = "\\d{1,3}(?:[ \\u00a0\\u202f\\u2009'’]\\d{3}(?!\\d)){1,6}(?:[.,]\\d+)?";
const DIGITS = `${GROUPED}|\\d+(?:[.,]\\d+)*`;
// "One" is more often a pronoun than a count.
const SPELT = `(?:${TENS.join("|")})(?:[- ](?:${SMALL.slice(1, 10).join("|")}))?|${SMALL.slice(2).join("|")}`;

/** Digits that touch one of these are part of a word. Chinese and Japanese put no space round a number. */
export const JOINED = "[\\p{sc=Latin}\\p{sc=Greek}\\p{sc=Cyrillic}_]";

export const NUMERAL = new RegExp(`(?<!${JOINED}|\\p{N})(?:${DIGITS}|(?:${SPELT})\\b)`, "giu");

const SCALES: [RegExp, number][] = [
  [/^(?:k|K|\s?thousand|\s?Tsd\.?)(?!\p{L})/u, 1e3],
  [
    /^(?:M|\s?(?:[Mm]illion(?:s|en)?|miljoen|milioni|millones|millón|milhões|Mio\.?|mn))(?![\p{L}²])/u,
    1e6,
  ],
  [/^(?:B|\s?(?:billion|bn|miljard|milliards?|Milliarden|Mrd\.?))(?!\p{L})/u, 1e9],
  [/^\s?trillion(?!\p{L})/u, 1e12],
];

/** The "million" that a text begins with. */
export function readScale(text: string): { factor: number; length: number } {
  for (const [pattern, factor] of SCALES) {
    const found = pattern.exec(text)?.[0];
    if (found) return { factor, length: found.length };
  }
  return { factor: 1, length: 0 };
}

/** How a text writes decimals: from its figures if one of them shows, else from its language. */
export function decimalMarkOf(text: string): DecimalMark {
  const shows = (mark: string) =>
    new RegExp(`(?<![\\d.,-])\\d+[${mark}](\\d{1,2}|\\d{4,})(?![\\d]|[.,]\\d)`).test(text);
  if (shows(".") !== shows(",")) return shows(".") ? "." : ",";
  return /\b(the|are|is|with|of|and|has|have)\b/i.test(text) ? "." : undefined;
}

/** "1.234" has two readings unless the decimal mark is known; "1.2.3" has none. */
export function readNumeral(written: string, known: DecimalMark): Reading[] {
  if (!/^\d/.test(written)) {
    const parts = written.toLowerCase().split(/[- ]/);
    const worth = (part: string) =>
      TENS.includes(part) ? (TENS.indexOf(part) + 2) * 10 : SMALL.indexOf(part);
    return [{ value: parts.reduce((sum, part) => sum + worth(part), 0), step: 1 }];
  }
  if (written.length > MAX_NUMERAL_LENGTH) return [];
  const readings = ([".", ","] as const).flatMap((mark) => {
    const [whole = "", decimals = "", ...more] = written.split(mark);
    const isGrouped = /^(\d+|[1-9]\d{0,2}(\D\d{2,3})*\D\d{3})$/.test(whole);
    if (more.length > 0 || !isGrouped || /\D/.test(decimals)) return [];
    const value = Number(`${whole.replace(/\D/g, "")}.${decimals}`);
    return [{ mark, value, step: 10 ** -decimals.length }];
  });
  return readings.length > 1 && known ? readings.filter(({ mark }) => mark === known) : readings;
}
