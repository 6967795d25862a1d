import type { Config } from "../../../../config/index.ts";
import { describeTable, selectToParquet } from "../../../../duckdb/parquet.ts";
import { readParquet } from "../../../../duckdb/sql.ts";
import { peopleIn } from "../../../../sources/raster/people.ts";
import type { ToolContext } from "../../../../tools/tool.ts";
import { withColumns } from "../../ground/with-columns.ts";
import { counted, oneRow } from "../layers.ts";
import type { Overlay } from "./overlay.ts";

/** Where the model has fewer people than this, it says nothing of where a count lies. */
const MIN_PEOPLE = 1;
/** In place of a target: a source as a whole, and its part outside every target. */
const WHOLE = -1;
const OUTSIDE = -2;

/** The same pieces, with each one's share of its source's residents. Only sources that were cut are counted. */
export async function byPeople(
  cut: Overlay,
  config: Config,
  context: ToolContext,
): Promise<Overlay> {
  const { sources, pieces, outside } = cut;
  const file = await selectToParquet(
    `WITH parts AS (
       SELECT source, target, shape FROM ${pieces} WHERE share < 1
       UNION ALL SELECT source, ${OUTSIDE}, shape FROM ${outside} WHERE share < 1)
     SELECT source, target, shape AS geometry FROM parts
     UNION ALL SELECT id, ${WHOLE}, shape FROM ${sources} WHERE id IN (SELECT source FROM parts)`,
    context,
  );
  const { facts } = await describeTable(file, context);
  if (facts.rows === 0) return cut;
  const { population } = await peopleIn(file, config, context);
  const shapes = { ...facts, file, name: "The pieces" };
  const people = readParquet((await withColumns(shapes, { population }, context)).file);

  const wholes = `(SELECT source, coalesce(population, 0) AS whole FROM ${people} WHERE target = ${WHOLE})`;
  const { empty } = await oneRow<{ empty: number }>(
    `SELECT count(*) AS empty FROM ${wholes} WHERE whole < ${MIN_PEOPLE}`,
    context,
  );
  if (empty > 0) {
    context.doubt(
      `${counted(empty, "area", "has", "have")} nobody in the population model, and went by area instead.`,
    );
  }
  const shares = `(
    SELECT source, target, least(coalesce(population, 0) / whole, 1) AS of_people
    FROM ${people} JOIN ${wholes} USING (source) WHERE whole >= ${MIN_PEOPLE})`;
  const reweighed = (parts: string) => `(
    SELECT parts.* REPLACE (coalesce(of_people, share) AS share)
    FROM ${parts} parts LEFT JOIN ${shares} USING (source, target))`;
  return {
    sources,
    pieces: reweighed(pieces),
    outside: reweighed(`(SELECT *, ${OUTSIDE} AS target FROM ${outside})`),
  };
}
