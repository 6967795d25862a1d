import { Problem } from "../../../../base/problem.ts";
import { type StoredTable, typeOf } from "../../../../duckdb/stored-table.ts";
import { MARGIN_SUFFIX, type MeasureOf } from "../../../../sources/statistics/measures.ts";
import { numberColumn } from "../layers.ts";

/** A count to share out, and its margin of error if the table has one. */
export interface Amount {
  column: string;
  margin?: string;
}

const REFUSALS = {
  median: [
    "a median, which cannot be shared out or added up.",
    "Apportion the counts in each bracket instead.",
  ],
  rate: [
    "a rate, a share or an average, which cannot be shared out.",
    "Apportion its count and its base, then divide.",
  ],
  margin: [
    "a margin of error.",
    `Name its estimate. A margin named as its estimate with ${MARGIN_SUFFIX} goes along.`,
  ],
};

/** Refuses what does not add up. A margin goes with its estimate, whether or not it was named. */
export function amountsOf(table: StoredTable, asked: string[], measureOf: MeasureOf): Amount[] {
  const marginOf = (column: string) =>
    table.columns.find(
      (other) =>
        other.name.toLowerCase() === column.toLowerCase() + MARGIN_SUFFIX &&
        typeOf(other) === "number",
    )?.name;
  // A command line gives several as one text.
  const listed = asked.flatMap((text) =>
    table.columns.some(({ name }) => name.toLowerCase() === text.toLowerCase())
      ? text
      : text.split(/\s*,\s*/),
  );
  const named = [...new Set(listed.map((name) => numberColumn(table, name)))];
  const margins = named.map(marginOf);
  return named
    .filter((column) => !margins.includes(column))
    .map((column) => {
      const { measure, isPublished } = measureOf(column);
      if (measure === "count") return { column, margin: marginOf(column) };
      const [what, instead] = REFUSALS[measure];
      throw new Problem(
        "not_a_count",
        `${isPublished ? column : `By its name, ${column}`} is ${what}`,
        { fixHint: isPublished ? instead : `${instead} If it is a count, rename it in a query.` },
      );
    });
}
