import { readParquet } from "../../../duckdb/sql.ts";

/** SQL for all of a layer's polygons as one. */
export function unionOf(file: string): string {
  return `(SELECT ST_Union_Agg(ST_CollectionExtract(ST_MakeValid(geometry), 3)) FROM ${readParquet(file)})`;
}
