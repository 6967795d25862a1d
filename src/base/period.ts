import { Problem } from "./problem.ts";
import { cut } from "./text.ts";

/** Year first, since 03/04/2020 is March in one country and April in another. */
const DATE = /^(\d{4})(?:[-/.](\d\d?)(?:[-/.](\d\d?)(?:[T ]\d\d?:.*)?)?|(\d\d)(\d\d))?$/;

/** The first and last day of a period. A bare year or month stands for the whole of it. */
export function readPeriod(startDate: string, endDate: string): { start: string; end: string } {
  const start = readDay("start_date", startDate).first;
  const end = readDay("end_date", endDate).last;
  if (start <= end) return { start, end };
  throw new Problem(
    "invalid_dates",
    `start_date (${start}) is after end_date (${end}). Swap them.`,
  );
}

/** `parameter` is what a refusal calls it. */
export function readDay(parameter: string, text: string): { first: string; last: string } {
  const [, year, ...parts] = DATE.exec(text.trim()) ?? [];
  const [month, day] = parts.filter(Boolean).map(Number);
  const first = new Date(Date.UTC(Number(year), (month ?? 1) - 1, day ?? 1));
  const last = day ? first : new Date(Date.UTC(Number(year), month ?? 12, 0));
  if (first.getUTCFullYear() !== Number(year) || first.getUTCMonth() !== (month ?? 1) - 1) {
    throw new Problem(
      "invalid_dates",
      `${parameter} is ${JSON.stringify(cut(text, 40))}, which is not a date written year first. Use 2020-06-30, 2020-06 or 2020.`,
    );
  }
  return { first: first.toISOString().slice(0, 10), last: last.toISOString().slice(0, 10) };
}
