import type { Engine } from "../../duckdb/engine.ts";
import type { ThreadValues } from "../../state/values.ts";
import type { Value } from "../../wire/values.ts";

/** Only a count adds up. A `rate` is any share, average, index or ratio. */
export type Measure = "count" | "rate" | "median" | "margin";

/** `isPublished` if its source says so. Otherwise it is read from the name. */
export type MeasureOf = (column: string) => { measure: Measure; isPublished: boolean };

export const MARGIN_SUFFIX = "_moe";

const SIGNS: [Measure, RegExp][] = [
  ["margin", /\b(moe|margin of error)\b/],
  ["median", /\b(median|quartile|percentile)\b/],
  [
    "rate",
    /%|\b(rates?|ratio|share|pct|percent(age)?|proportion|per|mean|avg|average|density|index|expectancy)\b/,
  ],
];

/** What a name or a label says that its figures are. */
export function measureNamed(name: string): Measure {
  const words = name.replace(/(?<=\p{Ll})(?=\p{Lu})|_|(?<=\p{L})(?=\d)/gu, " ").toLowerCase();
  return SIGNS.find(([, sign]) => sign.test(words))?.[0] ?? "count";
}

export async function measuresOf(
  _tables: Value[],
  _values: ThreadValues,
  _engine: Engine,
): Promise<MeasureOf> {
  return (column) => ({ measure: measureNamed(column), isPublished: false });
}
