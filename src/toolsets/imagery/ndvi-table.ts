import { writeFile } from "node:fs/promises";
import { copyToParquet, identifier, literal, readParquet } from "../../duckdb/sql.ts";
import type { NdviStatistics } from "../../raster/ndvi.ts";
import { Draft, type DraftOptions } from "../../state/drafts.ts";
import type { ToolContext } from "../../tools/tool.ts";
import type { Value } from "../../wire/values.ts";

const COLUMNS: Record<keyof NdviStatistics | "image_date", string> = {
  ndvi_mean: "DOUBLE",
  ndvi_median: "DOUBLE",
  ndvi_min: "DOUBLE",
  ndvi_max: "DOUBLE",
  ndvi_std: "DOUBLE",
  pixels: "INTEGER",
  valid_share: "DOUBLE",
  image_date: "VARCHAR",
};

/** The area's own rows with their statistics beside them, so that it can be mapped and joined. */
export async function ndviTable(
  { area, statistics, date }: { area: Value; statistics: NdviStatistics[]; date: string },
  options: DraftOptions,
  { scratch, engine, thread, signal }: ToolContext,
): Promise<Draft> {
  const [json, parquet] = [await scratch("json"), await scratch("parquet")];
  await writeFile(json, JSON.stringify(statistics.map((row) => ({ ...row, image_date: date }))));
  const own = (area.table?.columns ?? [])
    .map(({ name }) => name)
    .filter((name) => name !== "geometry" && !Object.hasOwn(COLUMNS, name.toLowerCase()));
  const types = Object.entries(COLUMNS).map(([name, type]) => `${name}: ${literal(type)}`);
  const select = `
    SELECT ${own.map((name) => `area.${identifier(name)}, `).join("")} figures.*, area.geometry
    FROM ${readParquet(await thread.values.file(area))} AS area
    POSITIONAL JOIN read_json(${literal(json)}, format = 'array', columns = {${types}}) AS figures`;
  await engine.run(copyToParquet(select, parquet), { signal });
  const label = own.find((name) => /^name$/i.test(name)) ?? own[0];
  const previewColumns = [...(label ? [label] : []), ...Object.keys(COLUMNS).slice(0, -1)];
  return Draft.parquet(parquet, { ...options, show: false, previewColumns });
}
