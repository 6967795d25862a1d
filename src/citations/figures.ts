import { scaleOf, type Unit, unitOf } from "./words.ts";

export type DecimalMark = "." | ",";

/** A number as a reader sees it, with its sign, scale word and unit. */
export interface Figure {
  start: number;
  end: number;
  digits: string;
  /** "mi" is miles, or a Portuguese million. */
  meanings: { factor: number; unit?: Unit }[];
}

const NUMBER =
  /((?<![\p{L}\p{N}%])[-−+][$€£¥]?|(?<![\p{L}\p{N}%]\s?)–)?(?:\**(?=\p{Nd}))?((?:(?<![\p{L}\p{N}.])\.)?(?:\p{Nd}{1,3}(?:[ \u00a0\u202f\u2009]\p{Nd}{3})+(?!\p{Nd})|\p{Nd}+)(?:[.,'’]\p{Nd}+)*)/gu;
const GAP = /^\**[^\S\n]?\**/;
/** Joins a unit to its number: "a 10-minute walk", "das 95-%-Intervall". */
const HYPHEN = /^[-‑]/;
const OF = /^\s(?:de |d['’]|di |of )/;
const MAX_WORD_LENGTH = 28;

export function findFigures(text: string): Figure[] {
  const figures: Figure[] = [];
  for (const { 0: whole, 1: sign, 2: digits = "", index } of text.matchAll(NUMBER)) {
    // The 2 of "km2".
    if (index < (figures.at(-1)?.end ?? 0)) continue;
    const signum = sign && !sign.startsWith("+") ? -1 : 1;
    const after = index + whole.length;
    const scale = wordAt(text, after, (word) => scaleOf(word) ?? longScale(word));
    const linked =
      scale && scale.end + (OF.exec(text.slice(scale.end, scale.end + 4))?.[0].length ?? 0);
    const joined = after + Number(HYPHEN.test(text.slice(after, after + 1)));
    const [plain, scaled] = [joined, linked].map(
      (at) => at && wordAt(text, at, (word) => unitOf(word.toLowerCase())),
    );
    const meanings: Figure["meanings"] = [];
    if (scale)
      meanings.push({ factor: signum * scale.meaning, unit: scaled ? scaled.meaning : undefined });
    if (!scale || (plain && !scaled && text[scale.end - 1] !== "M"))
      meanings.unshift({ factor: signum, unit: plain ? plain.meaning : undefined });
    const end = Math.max(after, scale?.end ?? 0, plain ? plain.end : 0, scaled ? scaled.end : 0);
    figures.push({ start: sign ? index : after - digits.length, end, digits, meanings });
  }
  return figures;
}

const longScale = (word: string) => (word.length > 3 ? scaleOf(word.toLowerCase()) : undefined);

/** The longest whole word with a meaning that touches `at`, or follows after one space. */
function wordAt<Meaning>(
  text: string,
  at: number,
  meaningOf: (word: string) => Meaning | undefined,
) {
  const start = at + (GAP.exec(text.slice(at, at + 5))?.[0].length ?? 0);
  const rest = text.slice(start, start + MAX_WORD_LENGTH + 1).replace(/[^\S\n]/g, " ");
  for (let length = Math.min(rest.length, MAX_WORD_LENGTH); length > 0; length--) {
    const meaning = meaningOf(rest.slice(0, length));
    const isPart = /^[\p{sc=Latn}\p{sc=Cyrl}²\d][\p{sc=Latn}\p{sc=Cyrl}\d]/u;
    if (meaning && !isPart.test(rest.slice(length - 1))) return { meaning, end: start + length };
  }
  return undefined;
}

/** The amount that digits stand for, and the unit of their last digit. Undefined if ill-formed. */
export function readDigits(digits: string, mark: DecimalMark) {
  const [grouped = "", fraction = "", ...more] = digits.normalize("NFKC").split(mark);
  const isGrouped = /^(\d*|[1-9]\d{0,2}(\D\d{3})+|[1-9]\d?(,\d\d)+,\d{3})$/.test(grouped);
  if (!isGrouped || more.length > 0 || /\D/.test(fraction)) return undefined;
  const whole = grouped.replace(/\D/g, "");
  // Trailing zeros count as rounding only while two significant digits remain.
  const zeros = /0*$/.exec(whole.replace(/^0+/, "").slice(2))?.[0].length ?? 0;
  return {
    amount: Number(`${whole}.${fraction}`),
    step: 10 ** (fraction ? -fraction.length : zeros),
  };
}

/** Whether a figure restates a constant: 60% is 0.6, and 1 km is 1000. Digits in a text count too. */
export function restates(figure: Figure, constant: number | string, given?: Unit): boolean {
  const numbers =
    typeof constant === "number"
      ? [constant]
      : (constant.match(/\d+(?:\.\d+)?/g) ?? []).map(Number);
  const amounts = [readDigits(figure.digits, "."), readDigits(figure.digits, ",")];
  return figure.meanings.some(({ factor, unit }) =>
    amounts.some((read) =>
      numbers.some((number) => {
        const shown = Math.abs((read?.amount ?? Number.NaN) * factor);
        const near = (other: number, slack = 1e-9) =>
          Math.abs(other - Math.abs(number)) <= slack * Math.abs(number);
        if (!unit || !given) return near(shown) || (!!unit && near(shown * unit.size));
        const slack = unit.size === given.size ? undefined : 0.01;
        return unit.dimension === given.dimension && near((shown * unit.size) / given.size, slack);
      }),
    ),
  );
}
