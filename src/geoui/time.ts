import { z } from "zod";

const ISO_TIME = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?)(Z|[+-]\d\d:?\d\d)?)?$/i;

export const DAY_MS = 86_400_000;

/** Epoch milliseconds of an ISO 8601 date or date-time, which is UTC unless it says otherwise. */
export function parseTime(text: string): number | undefined {
  const [, day, clock = "00:00", zone = "Z"] = ISO_TIME.exec(text) ?? [];
  const time = Date.parse(`${day}T${clock}${zone.toUpperCase()}`);
  // Date.parse turns 30 February into a day in March.
  return Number.isNaN(time) || formatDate(Date.parse(`${day}`)) !== day ? undefined : time;
}

/** `2024-03-05`, in UTC. */
export function formatDate(time: number): string {
  return new Date(time).toISOString().slice(0, 10);
}

/** `2024-03-05T14:20:00Z`. */
export function formatDateTime(time: number): string {
  return `${new Date(time).toISOString().slice(0, 19)}Z`;
}

/** Whether the text names a whole day rather than a moment of it. */
export function isDate(text: string): boolean {
  return text.length === 10;
}

export const timeSchema = z.string().refine((text) => parseTime(text) !== undefined, {
  error: "expected a date such as 2024-03-05, or a time such as 2024-03-05T14:20:00Z",
  abort: true,
});

/** An `instant` alone, or `start` with `end` (inclusive). With none, the app chooses. */
export const timeWindowSchema = z
  .object({ instant: timeSchema.nullish(), start: timeSchema.nullish(), end: timeSchema.nullish() })
  .refine(({ instant, start, end }) => (instant ? !start && !end : !start === !end), {
    error: "expected either instant, or both start and end",
  })
  .refine(({ start, end }) => !start || !end || firstMoment(start) <= lastMoment(end), {
    error: "start is after end",
  });

export type TimeWindow = z.output<typeof timeWindowSchema>;

/** When a valid date or time begins. */
export function firstMoment(text: string): number {
  return parseTime(text) ?? Number.NaN;
}

/** When a valid date or time ends: a date lasts all day. */
export function lastMoment(text: string): number {
  return firstMoment(text) + (isDate(text) ? DAY_MS - 1 : 0);
}

/** The one moment that stands for a window on a map that shows no ranges: a range's last. */
export function shownInstant(window: TimeWindow | null | undefined): string | undefined {
  return window?.instant ?? window?.end ?? undefined;
}
