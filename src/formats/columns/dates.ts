import { literal } from "../../duckdb/sql.ts";
import type { Reading } from "../../wire/reading.ts";
import { quoted } from "../reading/table.ts";
import { DATE_FORMS, type DateChoices, type DateForm } from "./date-forms.ts";
import { gapsIn } from "./gaps.ts";
import { tenseOf } from "./names.ts";
import { examplesOf, has, ofKind, type Profile } from "./profile.ts";
import type { Verdict } from "./verdict.ts";

type Order = NonNullable<Reading["dateOrder"]>;

const ORDERS = { dmy: "day first", mdy: "month first" };
/** Leases and plans reach this far ahead. */
const NEAR_YEARS = 10;

function ownOrder(column: Profile): Order | "mixed" | undefined {
  const [day, month] = [has(column, "dayFirst"), has(column, "monthFirst")];
  return day && month ? "mixed" : day ? "dmy" : month ? "mdy" : undefined;
}

/** A column of dates or times, in any of their spellings. `forced`: the user says that it is one. */
export function asDates(
  column: Profile,
  { columns, reading }: { columns: Profile[]; reading: Reading },
  forced: boolean,
): Verdict | undefined {
  const dates = ofKind(column, "date");
  if (dates.length === 0) return undefined;
  const gaps = gapsIn(column, "date", columns, forced);
  const { sql: cell } = gaps;
  if (!cell) return gaps;
  const own = ownOrder(column);
  if (own === "mixed")
    return { notes: ["Kept as text, as some dates are day first and some month first"] };
  const zoned = has(column, "zoned");
  if (zoned && dates.some(({ form }) => form !== "zoned"))
    return { notes: ["Kept as text, as only some times have a time zone"] };

  const shown = new Set(columns.map(ownOrder).filter((one) => one === "dmy" || one === "mdy"));
  const order = own ?? reading.dateOrder ?? (shown.size === 1 ? [...shown][0] : undefined);
  if (!order && has(column, "eitherOrder")) return { question: whichOrder(column) };
  const years = centuryOf(column, reading);
  if (years.question) return years;

  const forms = [...new Set(dates.map(({ form }) => form))] as (keyof typeof DATE_FORMS)[];
  const choices: DateChoices = { order, lastYear: years.lastYear };
  const type = zoned
    ? "TIMESTAMPTZ"
    : dates.some(({ hasClock }) => hasClock)
      ? "TIMESTAMP"
      : "DATE";
  const read = ({ toIso }: DateForm) => `TRY_CAST(${toIso(cell, choices)} AS ${type})`;
  const used = Object.entries(DATE_FORMS).filter(([name]) => forms.some((form) => form === name));
  const cases = used.map(
    ([, form]) =>
      `WHEN regexp_full_match(${cell}, ${literal(form.pattern)}, 'i') THEN ${read(form)}`,
  );
  const isOrdered = order && has(column, "dayFirst", "monthFirst", "eitherOrder");
  return {
    sql:
      forms.join() === "iso"
        ? `coalesce(TRY_CAST(${cell} AS ${type}), ${read(DATE_FORMS.iso)})`
        : `CASE ${cases.join(" ")} END`,
    notes: [
      isOrdered && `Dates were read ${ORDERS[order]}`,
      ...(years.notes ?? []),
      ...(gaps.notes ?? []),
    ],
    doubts: [...(years.doubts ?? []), ...(gaps.doubts ?? [])],
    reading: { ...years.reading, ...(isOrdered && { dateOrder: order }) },
  };
}

/** 87 is 1987 and 05 is 2005. Years between now and 68 need evidence. */
function centuryOf(column: Profile, { shortYears }: Reading): Verdict & { lastYear: number } {
  const now = new Date().getUTCFullYear();
  const short = ofKind(column, "date").filter(({ tag }) => tag);
  const open = short.filter(({ tag }) => 2000 + Number(tag) > now && Number(tag) <= 68);
  const [first] = open;
  if (!first) return { lastYear: 2068 };

  const reachesBack = short.some(({ tag }) => Number(tag) > 68);
  const isNear = open.every(({ tag }) => 2000 + Number(tag) <= now + NEAR_YEARS);
  const shown = shortYears ?? tenseOf(column.name);
  const tense = shown ?? (isNear === reachesBack ? undefined : isNear ? "future" : "past");
  if (tense) {
    const century = tense === "past" ? 19 : 20;
    const said = `Two-digit years such as ${first.tag} were read as ${century}${first.tag}`;
    return {
      lastYear: tense === "past" ? now : 2068,
      [shown ? "notes" : "doubts"]: [said],
      reading: { shortYears: tense },
    };
  }
  const some = open.slice(0, 3);
  const choice = (century: number, shortYears: "past" | "future") => ({
    label: `In the ${shortYears}`,
    preview: some.map(({ tag }) => `${century}${tag}`),
    corrections: { shortYears },
  });
  const question = {
    text: `Is ${quoted(first.example)} in 19${first.tag} or in 20${first.tag}?`,
    examples: some.map(({ example }) => example),
    choices: [choice(19, "past"), choice(20, "future")],
  };
  return { lastYear: now, question };
}

function whichOrder(column: Profile): Verdict["question"] {
  const examples = examplesOf(column, "eitherOrder");
  const months = new Intl.DateTimeFormat("en", { month: "long", timeZone: "UTC" });
  const choice = (dateOrder: Order) => ({
    label: dateOrder === "dmy" ? "Day first" : "Month first",
    preview: examples.map((cell) => {
      const [first = 1, second = 1, year] = cell.match(/\d+/g) ?? [];
      const [day, month] = dateOrder === "dmy" ? [first, second] : [second, first];
      return `${Number(day)} ${months.format(Date.UTC(2000, Number(month) - 1))} ${year}`;
    }),
    corrections: { dateOrder },
  });
  return {
    text: `Are dates such as ${quoted(examples[0] ?? "")} day first or month first?`,
    examples,
    choices: [choice("dmy"), choice("mdy")],
  };
}
