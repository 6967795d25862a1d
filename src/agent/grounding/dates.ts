import type { Claim } from "../../wire/claims.ts";
import { findDates } from "./figures.ts";
import type { Results } from "./found.ts";
import type { Prose, Statement } from "./prose.ts";
import { isYear } from "./words.ts";

const YEAR = /(?<!\d)\d{4}(?!\d)/g;

/** Where each known date and year comes from; null if it was only asked for. */
type Calendar = Map<string, Claim["source"]>;

const calendars = new WeakMap<Results, Calendar>();

export function traceDates(prose: Prose, results: Results): Claim[] {
  return findDates(prose.text).flatMap(({ start, end, iso }): Claim[] => {
    const source = calendarOf(results).get(iso);
    if (source === null) return [];
    const status = source ? "supported" : "unsupported";
    return [{ text: prose.slice({ start, end }), start, end, status, source: source ?? null }];
  });
}

export function isKnownYear({ figure }: Statement, results: Results): boolean {
  const year = figure.readings[0]?.value ?? 0;
  const looksLikeYear = !figure.unit && isYear(year) && figure.end - figure.start === 4;
  return looksLikeYear && calendarOf(results).has(String(year));
}

function calendarOf(results: Results): Calendar {
  const known = calendars.get(results);
  if (known) return known;
  const calendar: Calendar = new Map();
  for (const { text, source } of datedTexts(results)) {
    // A release "2025-04-23.0" also stands for its day and its month.
    const dates = findDates(text).flatMap(({ iso }) => [iso, iso.slice(0, 10), iso.slice(0, 7)]);
    for (const date of [...dates, ...(text.match(YEAR) ?? [])]) {
      if (!calendar.has(date)) calendar.set(date, source);
    }
  }
  calendars.set(results, calendar);
  return calendar;
}

/** Wherever a date can have come from: what tools said and were asked, sources, columns and cells. */
function* datedTexts({
  evidence,
  sheets,
}: Results): Generator<{ text: string; source: Claim["source"] }> {
  for (const { said, id, tool, outputs } of evidence.calls) {
    yield { text: said, source: { name: outputs[0], toolCallId: id, how: `reported by ${tool}` } };
  }
  for (const { value, rows, labelling, numeric, writtenColumns } of sheets) {
    const columns = labelling.filter((column) => !writtenColumns.has(column.toLowerCase()));
    const cells = [...rows.values()].flatMap((row) => columns.map((column) => row[column]));
    const names = [value.name, ...numeric.map(({ name }) => name)];
    const text = JSON.stringify([value.origin.sources, names, cells]);
    yield { text, source: { name: value.name, how: `in ${value.name}` } };
  }
  const given = evidence.calls.map((call) => JSON.stringify({ ...call.arguments, sql: "" }));
  yield {
    text: [...evidence.questions, ...given, new Date().toISOString()].join("\n"),
    source: null,
  };
}
