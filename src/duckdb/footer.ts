import { asyncBufferFromFile, parquetMetadataAsync } from "hyparquet";
import { LRUCache } from "lru-cache";
import type { Column } from "../wire/values.ts";
import type { Engine } from "./engine.ts";
import { readParquet } from "./sql.ts";

/** What GeoParquet records of a geometry column. */
interface Shapes {
  bbox?: number[];
  geometry_types?: string[];
}

export interface Footer {
  rows: number;
  /** With DuckDB's types. */
  columns: Column[];
  shapes: Record<string, Shapes | undefined>;
}

/** A tool writes the same columns each time, and asking DuckDB costs more than all the rest. */
const columnsBySchema = new LRUCache<string, Column[]>({
  maxSize: 2e6,
  sizeCalculation: (_columns, schema) => schema.length,
});

export async function readFooter(
  file: string,
  engine: Engine,
  signal?: AbortSignal,
): Promise<Footer> {
  const metadata = await parquetMetadataAsync(await asyncBufferFromFile(file), {
    geoparquet: false,
  });
  const geo = metadata.key_value_metadata?.find(({ key }) => key === "geo")?.value;
  const shapes: Footer["shapes"] = geo ? JSON.parse(geo).columns : {};

  const schema = JSON.stringify([metadata.schema, Object.keys(shapes)]);
  const columns =
    columnsBySchema.get(schema) ??
    (await engine.rows<Column>(
      `SELECT column_name AS name, column_type AS type FROM (DESCRIBE FROM ${readParquet(file)})`,
      { signal },
    ));
  columnsBySchema.set(schema, columns);
  return { rows: Number(metadata.num_rows), columns: [...columns], shapes };
}
