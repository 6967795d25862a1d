import { typeOf } from "../duckdb/stored-table.ts";
import type { Column } from "../wire/values.ts";
import type { Fact } from "./facts.ts";
import { type DecimalMark, type Figure, readDigits, restates } from "./figures.ts";
import { monthOf, namesPercent, scaleOfName, unitOfName } from "./words.ts";

/** What a citation's query gave. */
export interface Result {
  sql: string;
  value: number | string | boolean;
  column: Column;
  fact: Fact;
}

/** The text that a citation shows, and the figures that it holds or touches. */
export interface Shown {
  text: string;
  figures: Figure[];
}

/** `holds` is undefined when the text cannot be read as the value's type. */
interface Judgement {
  holds: boolean | undefined;
  /** The value, in the terms that the text uses. */
  gives: string;
  /** For a number: what its digits would have to say. Below zero if its sign is wrong. */
  amount?: number;
}

const ISO_DATE = /^(\d{4})-(\d\d)-(\d\d)(?:[T ](\d\d):(\d\d)(?::(\d\d))?[\d.:Z+-]*)?$/;
const TIME = /(\d\d?)[:h](\d\d)(?::(\d\d))?\s?([ap]\.?m\b)?/i;
const YEAR_COLUMN = /(?<!\p{L})(year|yr|ano|año|anno|ann[ée]e|jahr|jaar|rok|год)(?!\p{L})/iu;
const sameLetters = new Intl.Collator("en", { sensitivity: "base" }).compare;

export function judge(shown: Shown, result: Result, mark: DecimalMark): Judgement {
  const { value, column, fact } = result;
  if (typeOf(column) === "number") return judgeNumber(shown, result, mark);
  const gives = String(value);
  if (typeof value === "boolean") {
    const compared = fact.uses.filter(({ as, isInherited }) => as === "filter" && !isInherited);
    const isBound = (figure: Figure) => compared.some((use) => restates(figure, use.value));
    const holds = value && shown.figures.every(isBound);
    return { holds, gives: value && !holds ? "another bound" : gives };
  }
  const date = ISO_DATE.exec(gives)?.slice(1).map(Number);
  return { holds: date ? isDate(shown.text, date) : isText(shown, gives), gives };
}

function judgeNumber({ figures }: Shown, result: Result, mark: DecimalMark): Judgement {
  const [figure, ...others] = figures;
  const read = figure && others.length === 0 ? readDigits(figure.digits, mark) : undefined;
  const write = (amount: number) =>
    amount.toLocaleString(mark === "." ? "en" : "de", {
      maximumSignificantDigits: 12,
      maximumFractionDigits: 3,
      roundingPriority: Math.abs(amount) < 1 ? "auto" : "lessPrecision",
    });
  if (!figure || !read) return { holds: undefined, gives: write(Number(result.value)) };
  const known = unitOfName(result.fact.name);
  const isPercent =
    [result.column.name, result.fact.name].some(namesPercent) || known?.dimension === "share";
  // 2020 is no rounding of the year 2023.
  const isYear = /^(19|20)\d0$/.test(figure.digits) && YEAR_COLUMN.test(result.column.name);
  const scale = scaleOfName(result.fact.name) ?? 1;
  const judgements = figure.meanings.map(({ factor, unit }) => {
    const isShare = unit?.dimension === "share";
    // With no scale word, a column in millions is read as it stands, as under a table's heading.
    const whole = Number(result.value) * (Math.abs(factor) > 1 ? scale : 1);
    const value = whole * (isShare && !isPercent ? 100 : 1);
    const fits = !unit || !known || unit.dimension === known.dimension;
    const converted = fits && unit && known ? (value * known.size) / unit.size : value;
    const slack = ((isYear ? 1 : read.step) / 2) * Math.abs(factor) + Math.abs(converted) * 1e-15;
    const holds = fits && Math.abs(converted - read.amount * factor) <= slack * (1 + 1e-9);
    return {
      holds,
      amount: converted / factor,
      gives: `${write(converted)}${isShare && fits ? "%" : ""}${fits ? "" : ` (${result.fact.name})`}`,
    };
  });
  return judgements.find(({ holds }) => holds) ?? (judgements[0] as Judgement);
}

function isText({ text, figures }: Shown, value: string): boolean | undefined {
  const letters = (each: string) => each.replace(/[^\p{L}\p{N}]/gu, "");
  if (!letters(text)) return undefined;
  if (sameLetters(letters(text), letters(value)) !== 0) return false;
  if (/\p{L}/u.test(value) || !/^-?[\d.,]+$/.test(value)) return true;
  // A number that is kept as text: 1.5 is not 15, nor 1.5 million.
  const [{ digits = "", meanings = [] } = {}] = figures;
  const sign = value.startsWith("-") ? -1 : 1;
  return (
    digits.replace(/\D/g, ".") === value.replace("-", "").replace(/\D/g, ".") &&
    meanings.some(({ factor }) => factor === sign)
  );
}

function isDate(text: string, [year, month, day, ...clock]: number[]): boolean | undefined {
  const [time = "", hour, minute, second, half] = TIME.exec(text) ?? [];
  const hours = half ? (Number(hour) % 12) + (/p/i.test(half) ? 12 : 0) : Number(hour);
  const isTime =
    !time ||
    [hours, Number(minute), Number(second ?? clock[2])].every((part, at) =>
      Object.is(part, clock[at]),
    );
  const rest = text.replace(time, " ").toLowerCase();
  const months = (rest.match(/\p{L}+/gu) ?? []).flatMap((word) => monthOf(word) ?? []);
  const numbers = (rest.match(/\d+/g) ?? []).map(Number).join();
  if (!time && !numbers && months.length === 0) return undefined;
  const parts: Record<string, number | undefined> = { y: year, m: month, d: day };
  const orders = months.length > 0 ? ",y,d,dy,yd" : ",y,ym,my,dm,md,ymd,dmy,mdy";
  const isOrder = (order: string) => [...order].map((part) => parts[part]).join() === numbers;
  return isTime && months.every((named) => named === month) && orders.split(",").some(isOrder);
}
