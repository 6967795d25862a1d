import { literal } from "../../duckdb/sql.ts";
import type { Reading } from "../../wire/files.ts";

/** One way of writing a number, a date or a truth value. */
export interface Spelling {
  kind: "number" | "date" | "boolean";
  fits(cell: string): boolean;
  /** SQL that converts a cell which fits. */
  convert(cell: string): string;
  /** With thousands separators, a unit or an accountant's minus. */
  dressed?: boolean;
  zoned?: boolean;
  /** A spreadsheet's count of days, which only the column's name tells from a number. */
  serial?: boolean;
  decimal?: Reading["decimal"];
  dateOrder?: Reading["dateOrder"];
}

export const MISSING = /^(|n\/?a|null|none|nil|nan|-?inf(inity)?|[-–—?]+|\.+|#[a-z/0]+[!?]?)$/i;
export const UNIT = /[$€£¥%]/;

// A leading zero makes it a code, and past 15 digits a number would lose some.
const WHOLE = String.raw`(0|[1-9]\d{0,14})`;

const matching = (source: string) => {
  const pattern = new RegExp(`^(?:${source})$`, "i");
  return (cell: string) => pattern.test(cell);
};

/** "+12" is a number and "+4366012345" a telephone's; "1e+5" is a number and "1E5" a code. */
function plainNumber(decimal: "." | ","): Spelling {
  const fraction = String.raw`[-+]?${WHOLE}?[${decimal}]\d+(e[-+]?\d{1,3})?`;
  return {
    kind: "number",
    decimal,
    fits: matching(String.raw`${fraction}|(-|\+(?!\d{7}))?${WHOLE}(e[-+]\d{1,3})?`),
    convert: (cell) => (decimal === "." ? cell : `replace(${cell}, ',', '.')`),
  };
}

function dressedNumber(decimal: "." | ","): Spelling {
  const thousands = String.raw`[${decimal === "." ? "," : "."}'’\s]`;
  const digits = String.raw`(${WHOLE}|[1-9]\d{0,2}(${thousands}\d{3}){1,4})([${decimal}]\d+)?`;
  const amount = String.raw`([$€£¥]\s?[-−]?)?${digits}(\s?${UNIT.source})?`;
  return {
    kind: "number",
    decimal,
    dressed: true,
    fits: matching(String.raw`[-−]?${amount}|\(${amount}\)|${amount}-`),
    convert: (cell) =>
      `if(regexp_matches(${cell}, '[-−(]'), '-', '')
       || replace(regexp_replace(${cell}, '[^0-9${decimal}]', '', 'g'), ',', '.')`,
  };
}

const MONTHS =
  "january february march april may june july august september october november december".split(
    " ",
  );
const MONTH_NAME = `(?<m>${MONTHS.flatMap((month) => [month, month.slice(0, 3)]).join("|")})`;
const CLOCK = String.raw`([01]?\d|2[0-3]):[0-5]\d`;
const TIME = String.raw`(,? (${CLOCK}(:[0-5]\d)?|(0?[1-9]|1[0-2])(:[0-5]\d){1,2} [ap]m))?`;
const TIME_FORMATS = ["", " %H:%M", " %H:%M:%S", " %I:%M %p", " %I:%M:%S %p"];
const [DAY, MONTH] = [String.raw`(?<d>\d\d?)`, String.raw`(?<m>\d\d?)`];
const YEAR = String.raw`(?<y>[12]\d{3})`;
const ANY_YEAR = String.raw`(?<y>[12]\d{3}|\d\d)`;
// "1.2.10" and "01-02-03" are more often codes than dates.
const YEAR_LAST = String.raw`(?=\d+/\d+/|\d\d\.\d\d\.|\d+[-.]\d+[-.]\d{4})`;

function realDate(source: string): Spelling["fits"] {
  const pattern = new RegExp(`^${source}$`, "i");
  return (cell) => {
    const { y, m = "", d } = pattern.exec(cell)?.groups ?? {};
    if (!y) return false;
    const month = /\d/.test(m)
      ? Number(m) - 1
      : MONTHS.findIndex((name) => name.startsWith(m.toLowerCase()));
    return new Date(Date.UTC(Number(y), month, Number(d))).getUTCMonth() === month;
  };
}

function writtenDate(source: string, days: string[], dateOrder?: Reading["dateOrder"]): Spelling {
  const formats = days.flatMap((day) => TIME_FORMATS.map((time) => literal(day + time)));
  return {
    kind: "date",
    dateOrder,
    fits: realDate(source + TIME),
    convert: (cell) => `strptime(regexp_replace(${cell}, '[-/., ]+', ' ', 'g'), [${formats}])`,
  };
}

const ISO_DAY = String.raw`(?<y>\d{4})-(?<m>\d\d)-(?<d>\d\d)`;
const SECONDS = String.raw`:[0-5]\d(\.\d{1,9})?`;
const upper = (cell: string) => `upper(${cell})`;

/** Simplest first: a column takes the first that fits all of its cells. */
export const SPELLINGS: readonly Spelling[] = [
  plainNumber("."),
  plainNumber(","),
  dressedNumber("."),
  dressedNumber(","),
  { kind: "boolean", fits: matching("true|false"), convert: (cell) => cell },
  { kind: "date", fits: realDate(`${ISO_DAY}([T ]${CLOCK}(${SECONDS})?)?`), convert: upper },
  {
    kind: "date",
    zoned: true,
    fits: realDate(String.raw`${ISO_DAY}[T ]${CLOCK}${SECONDS}(Z|[-+][01]\d(:?[0-5]\d)?)`),
    convert: upper,
  },
  writtenDate(`${YEAR}[-/.]${MONTH}[-/.]${DAY}`, ["%Y %m %d"]),
  writtenDate(`${YEAR_LAST}${DAY}[-/.]${MONTH}[-/.]${ANY_YEAR}`, ["%d %m %y", "%d %m %Y"], "dmy"),
  writtenDate(`${YEAR_LAST}${MONTH}[-/]${DAY}[-/]${ANY_YEAR}`, ["%m %d %y", "%m %d %Y"], "mdy"),
  writtenDate(`${DAY}[- ]${MONTH_NAME}[- ]${ANY_YEAR}`, [
    "%d %b %y",
    "%d %B %y",
    "%d %b %Y",
    "%d %B %Y",
  ]),
  writtenDate(`${MONTH_NAME} ${DAY},? ${YEAR}`, ["%b %d %Y", "%B %d %Y"]),
  {
    kind: "date",
    serial: true,
    fits: matching(String.raw`[2-5]\d{4}`),
    convert: (cell) => `DATE '1899-12-30' + ${cell}::INT`,
  },
];
