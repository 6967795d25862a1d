import { literal } from "../../duckdb/sql.ts";
import type { Form } from "./form.ts";

export interface DateChoices {
  /** For dates that could be either. */
  order?: "dmy" | "mdy";
  /** The latest year that two digits can stand for. */
  lastYear: number;
}

export interface DateForm extends Form {
  /** SQL for the cell as ISO text, which a cast then checks. */
  toIso(cell: string, choices: DateChoices): string;
}

const LANGUAGES = ["en", "de", "fr", "es", "pt", "it", "nl", "sv", "da", "tr", "id", "ru"];

/** By their names in lower case, long and short, as they are written in a date. */
function monthNames(): Map<string, number> {
  const months = new Map([
    ["sep", 9],
    ["sept", 9],
  ]);
  for (const language of LANGUAGES) {
    for (const month of ["long", "short"] as const) {
      const format = new Intl.DateTimeFormat(language, { day: "numeric", month, timeZone: "UTC" });
      for (let index = 0; index < 12; index++) {
        const part = format
          .formatToParts(Date.UTC(2000, index, 15))
          .find(({ type }) => type === "month");
        const name = part?.value.toLowerCase().replace(".", "") ?? "";
        if (/^\p{L}{3,}$/u.test(name)) months.set(name, index + 1);
      }
    }
  }
  return months;
}

let monthLookup: string | undefined;

function monthNumber(name: string): string {
  monthLookup ??= `MAP {${[...monthNames()].map(([word, month]) => `${literal(word)}: ${month}`)}}`;
  return `(${monthLookup})[lower(${name})]`;
}

const CLOCK = String.raw`([01]?\d|2[0-3]):[0-5]\d`;
const SECONDS = String.raw`:[0-5]\d(\.\d{1,9})?`;
const TIME = String.raw`(,? (${CLOCK}(${SECONDS})?|(0?[1-9]|1[0-2])(:[0-5]\d){1,2} ?[ap]m))?`;
const TIME_FORMATS = "['%H:%M', '%H:%M:%S', '%H:%M:%S.%n', '%I:%M%p', '%I:%M:%S%p']";
const ISO_DAY = String.raw`\d{4}-\d\d-\d\d`;
const [LONG_YEAR, YEAR] = [String.raw`[12]\d{3}`, String.raw`([12]\d{3}|\d\d)`];
const [ANY, LOW, HIGH] = [String.raw`\d\d?`, "(0?[1-9]|1[0-2])", String.raw`(1[3-9]|2\d|3[01])`];
const NAME = String.raw`\p{L}{3,10}\.?`;
const ORDINAL = String.raw`(\.|st|nd|rd|th|er)?`;

/** "1.2.10" and "01-02-03" are more often codes than dates. */
const yearLast = (first: string, second: string) =>
  `${first}/${second}/${YEAR}|${first}-${second}-${LONG_YEAR}`;

/** A date's `place`th run of digits, counted from 1. */
const digits = (cell: string, place: number) =>
  String.raw`regexp_extract_all(${cell}, '\d+')[${place}]`;

type Parts = (cell: string, choices: DateChoices) => [year: string, month: string, day: string];

function written(pattern: string, parts: Parts): DateForm {
  const toIso: DateForm["toIso"] = (cell, choices) => {
    const [year, month, day] = parts(cell, choices);
    const { lastYear } = choices;
    const fullYear = `if(strlen(${year}) = 2, ${lastYear} - (${lastYear} - ${year}::INT) % 100, ${year}::INT)`;
    const clock = String.raw`replace(regexp_extract(${cell}, '\d+:.*'), ' ', '')`;
    return `${fullYear} || '-' || ${month} || '-' || ${day}
      || if(contains(${cell}, ':'), ' ' || try_strptime(${clock}, ${TIME_FORMATS})::TIME, '')`;
  };
  const year = (cell: string) => parts(cell, { lastYear: 0 })[0];
  return {
    kind: "date",
    pattern: `(${pattern})${TIME}`,
    toIso,
    check: (cell) => `TRY_CAST(${toIso(cell, { lastYear: 2068 })} AS TIMESTAMP) IS NOT NULL`,
    tag: (cell) => `if(strlen(${year(cell)}) = 2, ${year(cell)}, '')`,
  };
}

function standard(pattern: string, type: string): DateForm {
  const toIso = (cell: string) => `upper(${cell})`;
  return {
    kind: "date",
    pattern,
    toIso,
    check: (cell) =>
      `coalesce(TRY_CAST(${cell} AS ${type}), TRY_CAST(${toIso(cell)} AS ${type})) IS NOT NULL`,
  };
}

const dayFirst: Parts = (cell) => [digits(cell, 3), digits(cell, 2), digits(cell, 1)];
const monthFirst: Parts = (cell) => [digits(cell, 3), digits(cell, 1), digits(cell, 2)];
const named: Parts = (cell) => [
  digits(cell, 2),
  monthNumber(String.raw`regexp_extract(${cell}, '\pL{3,}')`),
  digits(cell, 1),
];
const twins = Array.from({ length: 12 }, (_, at) => yearLast(`0?${at + 1}`, `0?${at + 1}`));

export const DATE_FORMS = {
  iso: standard(`${ISO_DAY}([T ]${CLOCK}(${SECONDS})?)?`, "TIMESTAMP"),
  zoned: standard(
    String.raw`${ISO_DAY}[T ]${CLOCK}${SECONDS}(Z|[-+][01]\d(:?[0-5]\d)?)`,
    "TIMESTAMPTZ",
  ),
  yearFirst: written(`${LONG_YEAR}[-/.年]${ANY}[-/.月]${ANY}日?`, (cell) => [
    digits(cell, 1),
    digits(cell, 2),
    digits(cell, 3),
  ]),
  sameEitherWay: written(twins.join("|"), dayFirst),
  dayFirst: written(
    String.raw`${yearLast(HIGH, LOW)}|\d\d\.\d\d\.\d\d|${ANY}\. ?${ANY}\. ?${LONG_YEAR}`,
    dayFirst,
  ),
  monthFirst: written(yearLast(LOW, HIGH), monthFirst),
  eitherOrder: written(yearLast(LOW, LOW), (cell, choices) =>
    (choices.order === "mdy" ? monthFirst : dayFirst)(cell, choices),
  ),
  dayThenName: written(`${ANY}${ORDINAL}[-/ ](de )?${NAME},?[-/ ](de )?${YEAR}`, named),
  nameThenDay: written(`${NAME} ${ANY}${ORDINAL},? ${LONG_YEAR}`, named),
};
