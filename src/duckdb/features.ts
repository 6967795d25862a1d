import { MAX_DRAWN_ROWS } from "../map/tiles.ts";
import type { Column } from "../wire/values.ts";
import type { Engine } from "./engine.ts";
import { identifier } from "./sql.ts";
import { drawnCell, numbered, ROW, type StoredTable } from "./stored-table.ts";

/** A layer as GeoJSON text, in pieces, with row numbers as ids. A very large one is sampled. */
export async function* featureCollection(
  engine: Engine,
  table: StoredTable,
  fields: Column[],
  signal?: AbortSignal,
): AsyncGenerator<string> {
  const sampled = table.rows > MAX_DRAWN_ROWS;
  const cells = fields.map((field) => `, ${drawnCell(field)} AS ${identifier(field.name)}`);
  const select = `SELECT ${ROW}, geometry${cells.join("")} FROM ${numbered(table)}
    WHERE geometry IS NOT NULL${sampled ? ` AND hash(${ROW}) % ${table.rows} < ${MAX_DRAWN_ROWS}` : ""}`;
  yield `{"type":"FeatureCollection",${sampled ? '"sampled":true,' : ""}"features":[`;
  let separator = "";
  for await (const rows of engine.batches(select, { signal })) {
    const features = rows.map(({ [ROW]: id, geometry, ...properties }) =>
      JSON.stringify({ type: "Feature", id, geometry, properties }),
    );
    yield separator + features.join(",");
    separator = ",";
  }
  yield "]}";
}
