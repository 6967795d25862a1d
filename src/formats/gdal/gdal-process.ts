import { join } from "node:path";
import { DuckDBScalarFunction, VARCHAR } from "@duckdb/node-api";
import iconv from "iconv-lite";
import { messageOf } from "../../base/problem.ts";
import type { Config } from "../../config/index.ts";
import { createInstance } from "../../duckdb/instance.ts";
import { copyToParquet, identifier, literal } from "../../duckdb/sql.ts";
import { MAX_PARTS } from "../reading/table.ts";

export interface GdalRequest {
  config: Config;
  /** The only folder that may be read or written. */
  folder: string;
  file: string;
  driver: "ESRI Shapefile" | "GPKG" | "FlatGeobuf";
  /** Of a shapefile's table. */
  encoding?: string;
}

export type GdalReply =
  { layers: { name: string; file: string; crs?: string }[] } | { failure: string };

async function convert({
  config,
  folder,
  file,
  driver,
  encoding,
}: GdalRequest): Promise<GdalReply> {
  const { instance } = await createInstance(config, { temp_directory: join(folder, "spill") });
  const connection = await instance.connect();
  const rows = async (sql: string) => (await connection.runAndReadAll(sql)).getRowObjectsJS();
  await connection.run(`SET allowed_directories = [${literal(folder)}];
    SET enable_external_access = false; SET lock_configuration = true`);
  // This GDAL knows few encodings, so it hands over the bytes, one to a character.
  const options = encoding ? ", open_options = ['ENCODING=ISO-8859-1']" : "";
  connection.registerScalarFunction(
    DuckDBScalarFunction.create({
      name: "decoded",
      parameterTypes: [VARCHAR],
      returnType: VARCHAR,
      mainFunction(_info, input, output) {
        input.getColumnValues(0).forEach((text, row) => {
          output.setItem(row, text === null ? null : decoded(String(text), encoding));
        });
        output.flush();
      },
    }),
  );

  const listed =
    driver === "GPKG"
      ? await rows(
          `SELECT unnest(layers).name AS name FROM ST_Read_Meta(${literal(file)}) WHERE driver_short_name = 'GPKG'`,
        )
      : [{ name: "" }];
  const names = listed.map(({ name }) => String(name)).filter((name) => name !== "layer_styles");
  if (names.length > MAX_PARTS) throw new Error(`It has more than ${MAX_PARTS} layers.`);

  const layers = [];
  for (const [index, name] of names.entries()) {
    const source = `ST_Read(${literal(file)}, allowed_drivers = [${literal(driver)}]${name && `, layer = ${literal(name)}`}${options})`;
    const columns = (await rows(`DESCRIBE FROM ${source}`))
      .map(({ column_name, column_type }) => ({
        name: String(column_name),
        type: String(column_type),
      }))
      .filter((column, at) => at > 0 || !/^(OGC_FID|fid)$/.test(column.name));
    const shape = columns.find(({ type }) => type.startsWith("GEOMETRY"));
    const [declared] = shape
      ? await rows(`SELECT ST_CRS(${identifier(shape.name)}) AS crs FROM ${source} LIMIT 1`)
      : [];
    const expressions = columns.map(({ name, type }) => {
      const column = identifier(name);
      if (type.startsWith("GEOMETRY")) return `${column}::GEOMETRY AS ${column}`;
      const value = encoding && type === "VARCHAR" ? `decoded(${column})` : column;
      return `${value} AS ${identifier(decoded(name, encoding))}`;
    });
    const output = join(folder, `${index}.parquet`);
    await connection.run(copyToParquet(`SELECT ${expressions.join(", ")} FROM ${source}`, output));
    layers.push({ name, file: output, crs: declared?.crs ? String(declared.crs) : undefined });
  }
  return { layers };
}

function decoded(bytes: string, encoding: string | undefined): string {
  return encoding ? iconv.decode(Buffer.from(bytes, "latin1"), encoding) : bytes;
}

process.once("disconnect", () => process.kill(process.pid, "SIGKILL"));
process.once("message", async (request: GdalRequest) => {
  process.send?.(await convert(request).catch((error) => ({ failure: messageOf(error) })));
});
