import { writeFile } from "node:fs/promises";
import type { Job } from "../../duckdb/parquet.ts";
import { toFeature } from "../../geometry/geojson.ts";
import type { ExportTable } from "../writing/table.ts";

/** RFC 7946, which is always longitude and latitude. One feature on each line. */
export async function writeGeoJson(
  table: ExportTable,
  { engine, scratch, signal }: Job,
): Promise<string> {
  async function* text(): AsyncGenerator<string> {
    const head = {
      type: "FeatureCollection",
      name: table.name,
      attribution: table.credits.join("; ") || undefined,
    };
    yield `${JSON.stringify(head).slice(0, -1)},"features":[`;
    let separator = "\n";
    for await (const rows of engine.batches(`FROM ${table.from}`, { signal })) {
      yield separator + rows.map((row) => JSON.stringify(toFeature(row))).join(",\n");
      separator = ",\n";
    }
    yield "\n]}\n";
  }
  const file = await scratch("geojson");
  await writeFile(file, text());
  return file;
}
