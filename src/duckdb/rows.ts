import {
  DuckDBDecimalValue,
  DuckDBGeometryValue,
  type DuckDBResult,
  DuckDBTimestampTZValue,
  DuckDBTypeId,
  type DuckDBValueConverter,
  JsonDuckDBValueConverter,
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

/** A result's rows, about 2,000 at a time. Repeated column names are made unique. */
export async function* batchesOf(result: DuckDBResult): AsyncGenerator<Row[]> {
  const names = result.deduplicatedColumnNames();
  for await (const chunk of result) {
    yield chunk
      .convertRows(toJson)
      .map((cells) => Object.fromEntries(names.map((name, index) => [name, cells[index] ?? null])));
  }
}
