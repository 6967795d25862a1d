import {
  type DuckDBDataChunk,
  DuckDBDecimalValue,
  DuckDBGeometryValue,
  type DuckDBResult,
  DuckDBTimestampTZValue,
  DuckDBTypeId,
  type DuckDBValueConverter,
  JsonDuckDBValueConverter,
  ResultReturnType,
} from "@duckdb/node-api";
import { wkbToGeojson } from "hyparquet/src/wkb.js";
import type { Json } from "../base/json.ts";

export type Row = Record<string, Json>;

const TIMESTAMPS = new Set([
  DuckDBTypeId.TIMESTAMP,
  DuckDBTypeId.TIMESTAMP_S,
  DuckDBTypeId.TIMESTAMP_MS,
  DuckDBTypeId.TIMESTAMP_NS,
]);

/** Numbers stay numbers unless JSON would change them; times are ISO; geometry is GeoJSON. */
const toJson: DuckDBValueConverter<Json> = (value, type, converter) => {
  if (value === null) return null;
  if (typeof value === "number") return Number.isFinite(value) ? value : null;
  if (typeof value === "bigint") {
    return Number.isSafeInteger(Number(value)) ? Number(value) : String(value);
  }
  if (value instanceof DuckDBDecimalValue) {
    const number = Number(String(value));
    return Math.abs(number) > Number.MAX_SAFE_INTEGER ? String(value) : number;
  }
  if (value instanceof DuckDBGeometryValue) return geometryOf(value.bytes);
  if (value instanceof DuckDBTimestampTZValue) {
    return value.isFinite ? new Date(Number(value.micros / 1000n)).toISOString() : null;
  }
  if (TIMESTAMPS.has(type.typeId)) return String(value).replace(" ", "T");
  if (type.typeId === DuckDBTypeId.INTERVAL) return String(value);
  return JsonDuckDBValueConverter(value, type, converter);
};

function geometryOf(wkb: Uint8Array): Json {
  const view = new DataView(wkb.buffer, wkb.byteOffset, wkb.byteLength);
  return wkbToGeojson({ view, offset: 0 }) as unknown as Json;
}

/** A result's chunks, whose rows are converted one at a time. Repeated column names are made unique. */
export async function* rowsOf(result: DuckDBResult): AsyncGenerator<Iterable<Row>> {
  const names = result.deduplicatedColumnNames();
  for await (const chunk of result) yield rowsIn(chunk, names);
  // The driver ends a stream that failed as it does any other, and keeps the reason to itself.
  if (result.returnType === ResultReturnType.INVALID) {
    throw new Error("DuckDB failed part way through the rows.");
  }
}

function* rowsIn(chunk: DuckDBDataChunk, names: string[]): Generator<Row> {
  for (let row = 0, rows = chunk.rowCount; row < rows; row++) {
    const cells = chunk.convertRowValues(row, toJson);
    yield Object.fromEntries(names.map((name, index) => [name, cells[index] ?? null]));
  }
}
