import { identifier } from "../../duckdb/sql.ts";
import type { ColumnSummary, Reading } from "../../wire/reading.ts";
import { namesDate, namesEvent } from "./names.ts";
import { forColumn, type Verdict } from "./verdict.ts";

interface Count {
  words: string;
  /** The values that such a count takes, for dates that people keep records of. */
  range: [number, number];
  toDate(cell: string, isWhole: boolean): string;
}

const SPREADSHEET: Count = {
  words: "a spreadsheet's numbers for dates",
  range: [20_000, 60_000],
  toDate: (cell, isWhole) =>
    isWhole
      ? `DATE '1899-12-30' + ${cell}::INT`
      : `epoch_ms(round((${cell} - 25569) * 86400)::BIGINT * 1000)`,
};

const COUNTS: Count[] = [
  SPREADSHEET,
  {
    words: "seconds since 1970, in UTC",
    range: [6e8, 2.5e9],
    toDate: (cell) => `to_timestamp(${cell})`,
  },
  {
    words: "milliseconds since 1970, in UTC",
    range: [-4e12, 4.2e12],
    toDate: (cell) => `epoch_ms(${cell}::BIGINT)::TIMESTAMPTZ`,
  },
];

/** 2024013112 is a day and an hour, not a count. */
const RUN_TOGETHER = /^(19|20)\d\d(0[1-9]|1[0-2])([0-2]\d|3[01])([01]\d|2[0-3])([0-5]\d)?$/;

/** Dates that are written as a count of days or seconds. The name and the range must both say so. */
export function countedDates(
  { name, type, min, max }: ColumnSummary,
  reading: Reading,
): Verdict | undefined {
  const given = forColumn(reading.types, name);
  if (typeof min !== "number" || typeof max !== "number" || (given && given !== "date"))
    return undefined;
  if ([min, max].every((end) => RUN_TOGETHER.test(String(end)))) return undefined;
  const fitting = COUNTS.find(({ range: [from, to] }) => {
    const isLargeEnough = from > 0 || Math.max(-min, max) > 1e11;
    return min >= from && max < to && isLargeEnough;
  });
  const count = fitting ?? (given && max < 100_000 ? SPREADSHEET : undefined);
  if (!count) return undefined;
  if (given || namesDate(name)) {
    return {
      sql: count.toDate(identifier(name), type.includes("INT")),
      notes: [`Read as ${count.words}`],
    };
  }
  return namesEvent(name)
    ? { notes: [`Kept as numbers, though they may be ${count.words}`] }
    : undefined;
}
