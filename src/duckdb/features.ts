import { Problem } from "../base/problem.ts";
import { MAX_DRAWN_ROWS } from "../map/tiles.ts";
import type { Column } from "../wire/values.ts";
import type { Engine } from "./engine.ts";
import { readFooter } from "./footer.ts";
import { identifier } from "./sql.ts";
import { drawnCell, numbered, ROW, type StoredTable } from "./stored-table.ts";
import { SHUFFLED } from "./thinning.ts";

/** As GeoJSON this is some 250 MB, about all that a browser can parse. */
const MAX_SHAPE_BYTES = 100e6;
/** JSON writes NaN and infinity as null. */
const UNPLACED = /\[(null|[^[\],]+,null)/;

/** A layer as GeoJSON text, in pieces, with row numbers as ids. One of very many rows is sampled. */
export async function featureCollection(
  engine: Engine,
  table: StoredTable,
  fields: Column[],
  signal?: AbortSignal,
): Promise<AsyncGenerator<string>> {
  const { shapeBytes } = await readFooter(table.file, engine, signal);
  const drawnBytes = shapeBytes * Math.min(1, MAX_DRAWN_ROWS / table.rows);
  if (drawnBytes > MAX_SHAPE_BYTES) {
    const size = Math.round(drawnBytes / 1e6).toLocaleString("en-US");
    throw new Problem(
      "too_large",
      `${table.name} has ${size} MB of shapes, and at most ${MAX_SHAPE_BYTES / 1e6} MB are sent whole.`,
      { fixHint: "Ask for its tiles, or use query to keep each shape once or simplify it." },
    );
  }
  return pieces(engine, table, fields, signal);
}

async function* pieces(
  engine: Engine,
  table: StoredTable,
  fields: Column[],
  signal?: AbortSignal,
): AsyncGenerator<string> {
  const sampled = table.rows > MAX_DRAWN_ROWS;
  const cells = fields.map((field) => `, ${drawnCell(field)} AS ${identifier(field.name)}`);
  const select = `SELECT ${ROW}, geometry${cells.join("")} FROM ${numbered(table)}
    WHERE geometry IS NOT NULL${sampled ? ` AND ${SHUFFLED} % ${table.rows} < ${MAX_DRAWN_ROWS}` : ""}`;
  yield `{"type":"FeatureCollection",${sampled ? '"sampled":true,' : ""}"features":[`;
  let separator = "";
  for await (const rows of engine.batches(select, { signal })) {
    const features = rows.flatMap(({ [ROW]: id, geometry, ...properties }) => {
      const shape = JSON.stringify(geometry);
      if (UNPLACED.test(shape)) return [];
      return `{"type":"Feature","id":${id},"geometry":${shape},"properties":${JSON.stringify(properties)}}`;
    });
    if (features.length === 0) continue;
    yield separator + features.join(",");
    separator = ",";
  }
  yield "]}";
}
