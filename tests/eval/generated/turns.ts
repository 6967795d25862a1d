import { about, figure, picks } from "../checks.ts";
import { firstRow, query } from "../reference.ts";
import { sum } from "../score.ts";

export const total = (rows, field) => sum(rows.map((row) => row[field]));
export const highest = (items, measure) => items.toSorted((a, b) => measure(b) - measure(a))[0];

/** A figure that was asked for to one decimal. */
export const tenths = (value) => about(value, 0.0501 / value);
/** An amount, with or without its cents. */
export const money = (value) => about(value, 0.501 / value);

/** A turn whose answer holds these names and figures, as the first row of `sql` does. */
export const answers = (expected, sql, before = []) => ({
  expect: expected.map((each) => (typeof each === "string" ? picks(each) : figure(each))),
  reference: [...before, query(sql), firstRow],
});
