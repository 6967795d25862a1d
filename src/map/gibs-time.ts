import {
  DAY_MS,
  firstMoment,
  formatDate,
  formatDateTime,
  isDate,
  lastMoment,
  parseTime,
} from "../geoui/time.ts";
import type { GibsLayer } from "../wire/gibs.ts";

type Dated = Pick<GibsLayer, "dated" | "periods">;

/** A run of evenly spaced times. */
interface Period {
  start: number;
  /** The index of its last time. */
  last: number;
  months: number;
  stepMs: number;
  subdaily: boolean;
}

export type ResolvedTime =
  /** `time` is what to ask GIBS for; an undated layer has none. */
  | { available: true; time: string | undefined }
  /** The nearest times that the layer does have. */
  | { available: false; before: string | undefined; after: string | undefined };

const DURATION = /^P(?:(\d+)Y)?(?:(\d+)M)?(?:(\d+)D)?(?:T(?:(\d+)H)?(?:(\d+)M)?(?:(\d+)S)?)?$/;

/** The date that a map shows when its intent has none: today is still mostly empty. */
export function yesterday(now = Date.now()): string {
  return formatDate(now - DAY_MS);
}

/** Which of the layer's images covers a date or time. One of a monthly layer covers its month. */
export function resolveTime(layer: Dated, wanted: string): ResolvedTime {
  if (!layer.dated) return { available: true, time: undefined };
  const moment = firstMoment(wanted);
  const periods = periodsOf(layer);
  if (periods.length === 0) {
    return { available: true, time: isDate(wanted) ? wanted : formatDateTime(moment) };
  }
  // Periods may overlap, and the latest image that covers the moment is the one meant.
  const [covering] = periods
    .map((period) => ({ period, index: indexAt(period, moment) }))
    .filter(({ period, index }) => index >= 0 && index <= period.last)
    .sort((a, b) => timeAt(b.period, b.index) - timeAt(a.period, a.index));
  if (covering) return { available: true, time: nameAt(covering.period, covering.index) };
  const after = neighbour(periods, moment, 1);
  if (after && firstMoment(after) <= lastMoment(wanted)) return { available: true, time: after };
  return { available: false, before: neighbour(periods, moment, -1), after };
}

/** The layer's next (1) or previous (-1) time, across any gap; undefined past its ends. */
export function stepTime(layer: Dated, from: string, direction: 1 | -1): string | undefined {
  const shown = resolveTime(layer, from);
  const moment = firstMoment((shown.available && shown.time) || from);
  const periods = periodsOf(layer);
  if (periods.length === 0) return formatDate(moment + direction * DAY_MS);
  return neighbour(periods, moment, direction);
}

/** The layer's times from `start` to `end` inclusive: all, or `limit` of them evenly spread. */
export function timesBetween(
  layer: Dated,
  start: string,
  end: string,
  limit: number,
): { times: string[]; total: number; gaps: [after: string, before: string][] } {
  const runs = periodsOf(layer)
    .map((period) => ({
      period,
      from: Math.max(indexAt(period, firstMoment(start)), 0),
      to: Math.min(indexAt(period, lastMoment(end)), period.last),
    }))
    .filter(({ from, to }) => from <= to);
  const total = runs.reduce((sum, { from, to }) => sum + to - from + 1, 0);
  const nth = (position: number): string[] => {
    let rest = position;
    for (const { period, from, to } of runs) {
      if (rest <= to - from) return [nameAt(period, from + rest)];
      rest -= to - from + 1;
    }
    return [];
  };
  const length = Math.min(total, limit);
  const spacing = length > 1 ? (total - 1) / (length - 1) : 0;
  const times = Array.from({ length }, (_, index) => nth(Math.round(index * spacing))).flat();
  const gaps = runs.slice(1).flatMap((next, index): [string, string][] => {
    const run = runs[index];
    if (!run || timeAt(run.period, run.to + 1) >= timeAt(next.period, next.from)) return [];
    return [[nameAt(run.period, run.to), nameAt(next.period, next.from)]];
  });
  return { times: [...new Set(times)].sort(), total, gaps };
}

/** "2020-09-09", or "2020-09-07 and 2020-09-10". */
export function nearestTimes({ before, after }: { before?: string; after?: string }): string {
  return [before, after].filter(Boolean).join(" and ");
}

function periodsOf({ periods }: Dated): Period[] {
  return periods.flatMap(parsePeriod).sort((a, b) => a.start - b.start);
}

function parsePeriod(text: string): Period[] {
  const [from = "", to = from, step = "P1D"] = text.split("/");
  const [start, end, parts] = [parseTime(from), parseTime(to), DURATION.exec(step)];
  if (start === undefined || end === undefined || !parts) return [];
  const part = (group: number) => Number(parts[group] ?? 0);
  const months = part(1) * 12 + part(2);
  const stepMs = part(3) * DAY_MS + ((part(4) * 60 + part(5)) * 60 + part(6)) * 1000;
  if (months === 0 && stepMs === 0) return [];
  const subdaily = months === 0 && (stepMs % DAY_MS !== 0 || start % DAY_MS !== 0);
  const period = { start, last: 0, months, stepMs, subdaily };
  return [{ ...period, last: Math.max(indexAt(period, end), 0) }];
}

function timeAt({ start, months, stepMs }: Period, index: number): number {
  if (months === 0) return start + index * stepMs;
  const date = new Date(start);
  return date.setUTCMonth(date.getUTCMonth() + index * months);
}

/** The step that holds a moment, counting as if the period had no ends. */
function indexAt(period: Period, moment: number): number {
  if (period.months === 0) return Math.floor((moment - period.start) / period.stepMs);
  const monthOf = (time: number) =>
    new Date(time).getUTCFullYear() * 12 + new Date(time).getUTCMonth();
  const index = Math.floor((monthOf(moment) - monthOf(period.start)) / period.months);
  return timeAt(period, index) > moment ? index - 1 : index;
}

function nameAt(period: Period, index: number): string {
  return (period.subdaily ? formatDateTime : formatDate)(timeAt(period, index));
}

function neighbour(periods: Period[], moment: number, direction: 1 | -1): string | undefined {
  const names = periods.flatMap((period) => {
    const index =
      direction === 1
        ? Math.max(indexAt(period, moment) + 1, 0)
        : Math.min(indexAt(period, moment - 1), period.last);
    return index >= 0 && index <= period.last ? [nameAt(period, index)] : [];
  });
  return names.sort().at(direction === 1 ? 0 : -1);
}
