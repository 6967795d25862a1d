import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { DuckDBInstance } from "@duckdb/node-api";
import geographiclib from "geographiclib-geodesic";
import { writeAtomically } from "../../src/base/files.ts";

const RULES = `STRUCT(variant VARCHAR, "language" VARCHAR, perspectives STRUCT("mode" VARCHAR, countries VARCHAR[]),
  "value" VARCHAR, "between" DOUBLE[], side VARCHAR)[]`;
export const NAMES = `STRUCT("primary" VARCHAR, common MAP(VARCHAR, VARCHAR), rules ${RULES})`;
const SOURCES = `STRUCT(property VARCHAR, dataset VARCHAR, license VARCHAR, record_id VARCHAR, update_time VARCHAR,
  confidence DOUBLE, "between" DOUBLE[], provider VARCHAR, resource VARCHAR, "version" VARCHAR)[]`;
const SCOPES = `"when" STRUCT(during VARCHAR, heading VARCHAR, "using" VARCHAR[], recognized VARCHAR[], "mode" VARCHAR[],
  vehicle STRUCT(dimension VARCHAR, comparison VARCHAR, "value" DOUBLE, unit VARCHAR)[]), "between" DOUBLE[]`;
const text = (...names) => Object.fromEntries(names.map((name) => [name, "VARCHAR"]));
const schema = (columns) => ({
  id: "VARCHAR",
  geometry: "VARCHAR",
  ...columns,
  bbox: "STRUCT(xmin DOUBLE, xmax DOUBLE, ymin DOUBLE, ymax DOUBLE)",
});

/** Overture's columns as of November 2026, in file order. */
export const SCHEMAS = {
  place: schema({
    confidence: "DOUBLE",
    websites: "VARCHAR[]",
    emails: "VARCHAR[]",
    socials: "VARCHAR[]",
    phones: "VARCHAR[]",
    brand: `STRUCT(wikidata VARCHAR, "names" ${NAMES})`,
    addresses:
      "STRUCT(freeform VARCHAR, locality VARCHAR, postcode VARCHAR, region VARCHAR, country VARCHAR)[]",
    names: NAMES,
    sources: SOURCES,
    ...text("operating_status", "basic_category"),
    taxonomy: 'STRUCT("primary" VARCHAR, hierarchy VARCHAR[], alternates VARCHAR[])',
    version: "INTEGER",
  }),
  division: schema({
    names: NAMES,
    ...text("subtype", "country", "region"),
    population: "INTEGER",
  }),
  division_area: schema({
    names: NAMES,
    ...text("subtype", "country", "region"),
    is_land: "BOOLEAN",
    is_territorial: "BOOLEAN",
    division_id: "VARCHAR",
  }),
  building: schema({
    names: NAMES,
    ...text("subtype", "class"),
    height: "DOUBLE",
    num_floors: "INTEGER",
  }),
  segment: schema({
    names: NAMES,
    ...text("subtype", "class", "subclass"),
    connectors: 'STRUCT(connector_id VARCHAR, "at" DOUBLE)[]',
    access_restrictions: `STRUCT(access_type VARCHAR, ${SCOPES})[]`,
    speed_limits: `STRUCT(max_speed STRUCT("value" INTEGER, unit VARCHAR), ${SCOPES})[]`,
    prohibited_transitions: `STRUCT("sequence" STRUCT(connector_id VARCHAR, segment_id VARCHAR)[],
      final_heading VARCHAR, ${SCOPES})[]`,
    road_flags: 'STRUCT("values" VARCHAR[], "between" DOUBLE[])[]',
  }),
  address: schema({
    ...text("number", "street", "unit", "postcode", "postal_city", "country"),
    address_levels: 'STRUCT("value" VARCHAR)[]',
  }),
};

/** Runs SQL in a DuckDB of its own, apart from the code under test. */
export async function duck(sql) {
  const instance = await DuckDBInstance.create(":memory:", { threads: "1" });
  const connection = await instance.connect();
  try {
    return (await connection.runAndReadAll(sql)).getRowObjectsJS();
  } finally {
    connection.closeSync();
    instance.closeSync();
  }
}

/** The Parquet file of a SELECT, made once and kept in the temporary folder. */
export async function parquetOf(select, options = "") {
  const file = keptFile([select, options]);
  if (!existsSync(file))
    await writeAtomically(file, (to) =>
      duck(`COPY (${select}) TO '${to}' (FORMAT parquet, COMPRESSION zstd ${options})`),
    );
  return file;
}

function keptFile(content, ending = "parquet") {
  const hash = createHash("sha256").update(JSON.stringify(content)).digest("hex").slice(0, 12);
  return join(tmpdir(), "plumbline-fixtures", `overture-${hash}.${ending}`);
}

/** A file of one of Overture's types. A row's `geometry` is WKT; each 2,048 rows are a row group. */
export async function overtureFile(type, rows) {
  const lines = rows.map((row, at) =>
    JSON.stringify({ id: `${type}-${at}`, bbox: boxOfWkt(row.geometry), ...row }),
  );
  const json = keptFile(lines, "ndjson");
  if (!existsSync(json)) await writeAtomically(json, (to) => writeFile(to, lines.join("\n")));
  const columns = Object.entries(SCHEMAS[type]).map(([name, sql]) => `"${name}": '${sql}'`);
  return parquetOf(
    `SELECT * REPLACE (geometry::GEOMETRY AS geometry)
     FROM read_json('${json}', format = 'newline_delimited', columns = {${columns}})`,
    ", ROW_GROUP_SIZE 2048",
  );
}

function boxOfWkt(wkt) {
  const numbers = wkt.match(/-?[\d.]+(e-?\d+)?/g).map(Number);
  const [xs, ys] = [0, 1].map((axis) => numbers.filter((_, at) => at % 2 === axis));
  return {
    xmin: Math.min(...xs),
    xmax: Math.max(...xs),
    ymin: Math.min(...ys),
    ymax: Math.max(...ys),
  };
}

export const pointWkt = ([longitude, latitude]) => `POINT (${longitude} ${latitude})`;

export const boxWkt = ([west, south, east, north]) =>
  `POLYGON ((${west} ${south}, ${east} ${south}, ${east} ${north}, ${west} ${north}, ${west} ${south}))`;

/** Where one arrives after so many metres on a compass bearing, on WGS 84. */
export function travel([longitude, latitude], meters, bearing) {
  const { lon2, lat2 } = geographiclib.Geodesic.WGS84.Direct(latitude, longitude, bearing, meters);
  return [lon2, lat2];
}
