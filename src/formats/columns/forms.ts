import { DATE_FORMS } from "./date-forms.ts";
import type { Form } from "./form.ts";

// A leading zero makes it a code, and past 15 digits a number would lose some.
const WHOLE = String.raw`(0|[1-9]\d{0,14})`;
export const UNIT = String.raw`(R|US|A|C)?\$|[€£¥₹₽₩₺%]|USD|EUR|GBP|CHF|kr|zł|Kč`;
/** Eurostat's letters, such as p for provisional, and the signs of a footnote. */
export const FLAG = String.raw`(\s[bcdefnprsuz]{1,3}|\s?[*†‡]+|\s?\([a-z]\))$`;
const GAP = "[ \u00a0\u202f\u2009]";

/** With a unit, a flag or an accountant's minus. Its tag is `unit|flag`, and `|` alone if it is bare. */
function dressed(digits: string): Form {
  const amount = `((${UNIT})${GAP}?[-−]?)?(${digits})(${GAP}?(${UNIT}))?`;
  return {
    kind: "number",
    pattern: String.raw`([-−–]?${amount}|\(${amount}\)|${amount}-|\+(${digits})${GAP}?%)(${FLAG})?`,
    tag: (cell) =>
      `regexp_extract(${cell}, '(?i)${UNIT}') || '|' || trim(regexp_extract(${cell}, '${FLAG}'))
       || if(regexp_full_match(${cell}, '-?[0-9.,]+'), '', '|dressed')`,
  };
}

/** In threes, or in the Indian way: 12,05,000. */
function grouped(mark: string): string {
  return String.raw`[1-9]\d{0,2}(${mark}\d{3}){1,4}|[1-9]\d?(${mark}\d\d){1,4}${mark}\d{3}`;
}

const SPACED = `${WHOLE}|${grouped(`(['’]|${GAP})`)}`;

/** Anything but three digits after one to three, which could as well be thousands. */
function fraction(mark: string): string {
  const plain = String.raw`(0?|[1-9]\d{3,14})${mark}\d+|[1-9]\d{0,2}${mark}(\d\d?|\d{4,})`;
  return String.raw`[-+]?(${plain}|${WHOLE}?${mark}\d+e[-+]?\d{1,3})`;
}

const number = (pattern: string): Form => ({ kind: "number", pattern });

/** A cell is of the first form that it fits, so the commonest come first. */
export const FORMS = {
  // "+12" is a number and "+4366012345" a telephone's.
  whole: number(String.raw`0|-?[1-9]\d{0,14}|\+[1-9]\d{0,5}`),
  point: number(fraction(String.raw`\.`)),
  iso: DATE_FORMS.iso,
  comma: number(fraction(",")),
  // "1e+5" is a number and "1E5" a code.
  unmarked: number(String.raw`-0|\+0|[-+]?${WHOLE}e[-+]\d{1,3}`),
  eitherPoint: dressed(String.raw`\+?[1-9]\d{0,2}\.\d{3}`),
  eitherComma: dressed(String.raw`\+?[1-9]\d{0,2},\d{3}`),
  dressedWhole: dressed(SPACED),
  dressedPoint: dressed(String.raw`(${SPACED}|${grouped(",")})\.\d+`),
  dressedComma: dressed(String.raw`(${SPACED}|${grouped(String.raw`\.`)}),\d+`),
  groupedByCommas: dressed(grouped(",")),
  groupedByPoints: dressed(grouped(String.raw`\.`)),
  code: { kind: "code", pattern: String.raw`\d+` },
  boolean: { kind: "boolean", pattern: "true|false" },
  zoned: DATE_FORMS.zoned,
  yearFirst: DATE_FORMS.yearFirst,
  sameEitherWay: DATE_FORMS.sameEitherWay,
  dayFirst: DATE_FORMS.dayFirst,
  monthFirst: DATE_FORMS.monthFirst,
  eitherOrder: DATE_FORMS.eitherOrder,
  dayThenName: DATE_FORMS.dayThenName,
  nameThenDay: DATE_FORMS.nameThenDay,
} satisfies Record<string, Form>;

/** Has no digit, unless it is a spreadsheet's "#DIV/0!". */
export const WORD = String.raw`^(\D{0,60}|#.{1,12}!)$`;

/** Beside `FORMS`, a cell may be a `word`. Whatever else fits no form is `other`. */
export type FormName = keyof typeof FORMS | "word" | "other";

const MATCHERS = Object.entries(FORMS).map(
  ([name, { pattern }]) => [name as FormName, new RegExp(`^(?:${pattern})$`, "iu")] as const,
);

/** For a sample's cell. Only DuckDB also checks that a date is in the calendar. */
export function formOf(cell: string): FormName {
  const [name] = MATCHERS.find(([, pattern]) => pattern.test(cell)) ?? [];
  return name ?? (new RegExp(WORD).test(cell) ? "word" : "other");
}

export function kindOf(name: FormName): Form["kind"] | undefined {
  return name === "word" || name === "other" ? undefined : FORMS[name].kind;
}
