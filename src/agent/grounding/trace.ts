import type { Claim, Reading } from "../../wire/claims.ts";
import type { Measure } from "./units.ts";
import type { Span } from "./words.ts";

/** A figure's way back to the data. */
export interface Trace {
  status: "supported" | "derived";
  source: NonNullable<Claim["source"]> & { reading: Reading };
  /** What `reading.value` is in, for figures that are worked out from this one. */
  measure: Measure;
  /** For a count of the rows past a bound, where the answer states that bound. */
  bound?: Span;
}

export const PLAIN: Measure = { scale: 1 };
export const WHOLES: Measure = { scale: 1, unit: { dimension: "share", size: 1 } };

/** A source lists no more rows than this. */
export const MAX_LISTED_ROWS = 500;
