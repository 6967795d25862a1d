import { MAX_DRAWN_ROWS } from "../../map/tiles.ts";
import type { Page, ThreadValues } from "../../state/values.ts";
import type { Value } from "../../wire/values.ts";

export interface Budget {
  rows: number;
  bytes: number;
}

/** The most that goes into one message. */
export const MAX_BUDGET: Budget = { rows: MAX_DRAWN_ROWS, bytes: 32e6 };

/** Parquet's footer and headers can make a few rows larger than their JSON. */
const PARQUET_OVERHEAD_BYTES = 20_000;

export function fits(content: unknown, { bytes }: Budget): boolean {
  return Buffer.byteLength(JSON.stringify(content) ?? "") <= bytes;
}

/** A value's content, or undefined if it is past the budget. What is plainly so is never read. */
export async function readWithin(
  values: ThreadValues,
  value: Value,
  budget: Budget,
  { offset = 0, limit }: Page = {},
): Promise<unknown> {
  const total = value.table?.rows ?? 0;
  const rows = Math.min(Math.max(total - offset, 0), limit ?? total);
  const share = total > 0 ? rows / total : 1;
  if (rows > budget.rows || value.bytes * share > budget.bytes + PARQUET_OVERHEAD_BYTES)
    return undefined;
  const content = await values.read(value, { offset, limit });
  return fits(content, budget) ? content : undefined;
}
