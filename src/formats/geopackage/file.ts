import { open } from "node:fs/promises";
import type { Database } from "node-sqlite3-wasm";
import { identifier } from "../../duckdb/sql.ts";
import type { Bbox, Column } from "../../wire/values.ts";

export interface PackageLayer {
  name: string;
  description: string;
  /** The name of the primary key. */
  key: string;
  fields: Column[];
  shapes?: { type: string; hasHeights: boolean; bbox?: Bbox };
  /** A file with a line `{"cells": […]}` for each row. A shape comes last, as WKB in hex. */
  rows: string;
  qml?: string;
}

const WGS_84 =
  'GEOGCS["WGS 84",DATUM["WGS_1984",SPHEROID["WGS 84",6378137,298.257223563]],PRIMEM["Greenwich",0],UNIT["degree",0.0174532925199433],AXIS["Latitude",NORTH],AXIS["Longitude",EAST],AUTHORITY["EPSG","4326"]]';

/** "GP", version 0, little-endian with no envelope, then SRS 4326. */
const SHAPE_HEADER = "47500001E6100000";

/** GeoPackage 1.2. */
const SCHEMA = `
  PRAGMA application_id = 0x47504B47; PRAGMA user_version = 10200;
  PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;
  BEGIN;
  CREATE TABLE gpkg_spatial_ref_sys (srs_name TEXT NOT NULL, srs_id INTEGER NOT NULL PRIMARY KEY,
    organization TEXT NOT NULL, organization_coordsys_id INTEGER NOT NULL, definition TEXT NOT NULL, description TEXT);
  INSERT INTO gpkg_spatial_ref_sys VALUES ('Undefined Cartesian SRS', -1, 'NONE', -1, 'undefined', NULL),
    ('Undefined geographic SRS', 0, 'NONE', 0, 'undefined', NULL), ('WGS 84', 4326, 'EPSG', 4326, '${WGS_84}', NULL);
  CREATE TABLE gpkg_contents (table_name TEXT NOT NULL PRIMARY KEY, data_type TEXT NOT NULL, identifier TEXT UNIQUE,
    description TEXT DEFAULT '', last_change DATETIME NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%fZ','now')),
    min_x DOUBLE, min_y DOUBLE, max_x DOUBLE, max_y DOUBLE, srs_id INTEGER REFERENCES gpkg_spatial_ref_sys(srs_id));
  CREATE TABLE gpkg_geometry_columns (table_name TEXT NOT NULL UNIQUE REFERENCES gpkg_contents(table_name),
    column_name TEXT NOT NULL, geometry_type_name TEXT NOT NULL,
    srs_id INTEGER NOT NULL REFERENCES gpkg_spatial_ref_sys(srs_id), z TINYINT NOT NULL, m TINYINT NOT NULL,
    PRIMARY KEY (table_name, column_name));`;

/** Where QGIS looks for styles. */
const STYLES_SCHEMA = `
  CREATE TABLE IF NOT EXISTS layer_styles (id INTEGER PRIMARY KEY AUTOINCREMENT NOT NULL, f_table_catalog TEXT,
    f_table_schema TEXT, f_table_name TEXT, f_geometry_column TEXT, styleName TEXT, styleQML TEXT, styleSLD TEXT,
    useAsDefault BOOLEAN, description TEXT, owner TEXT, ui TEXT, update_time DATETIME);
  INSERT OR IGNORE INTO gpkg_contents (table_name, data_type, identifier) VALUES ('layer_styles', 'attributes', 'layer_styles');`;

/** Runs in a worker. */
export async function writePackageFile({
  file,
  layers,
}: {
  file: string;
  layers: PackageLayer[];
}): Promise<void> {
  const { default: sqlite } = await import("node-sqlite3-wasm");
  const database = new sqlite.Database(file);
  try {
    database.exec(SCHEMA);
    for (const layer of layers) {
      declare(database, layer);
      await insertRows(database, layer);
    }
    database.exec("COMMIT");
  } finally {
    database.close();
  }
}

function declare(
  database: Database,
  { name, description, key, fields, shapes, qml }: PackageLayer,
): void {
  const columns = [
    `${identifier(key)} INTEGER PRIMARY KEY AUTOINCREMENT NOT NULL`,
    ...fields.map((field) => `${identifier(field.name)} ${field.type}`),
    ...(shapes ? [`geometry ${shapes.type}`] : []),
  ];
  database.exec(`CREATE TABLE ${identifier(name)} (${columns.join(", ")})`);
  database.run(
    `INSERT INTO gpkg_contents (table_name, data_type, identifier, description, srs_id, min_x, min_y, max_x, max_y)
     VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)`,
    [
      name,
      shapes ? "features" : "attributes",
      name,
      description,
      shapes ? 4326 : null,
      ...(shapes?.bbox ?? Array(4).fill(null)),
    ],
  );
  if (!shapes) return;
  database.run("INSERT INTO gpkg_geometry_columns VALUES (?, 'geometry', ?, 4326, ?, 0)", [
    name,
    shapes.type,
    shapes.hasHeights ? 2 : 0,
  ]);
  if (!qml) return;
  database.exec(STYLES_SCHEMA);
  database.run(
    `INSERT INTO layer_styles (f_table_catalog, f_table_schema, f_table_name, f_geometry_column, styleName, styleQML, useAsDefault)
     VALUES ('', '', ?, 'geometry', ?, ?, 1)`,
    [name, name, qml],
  );
}

async function insertRows(
  database: Database,
  { name, fields, shapes, rows }: PackageLayer,
): Promise<void> {
  const places = [
    "NULL",
    ...fields.map(() => "?"),
    ...(shapes ? [`unhex('${SHAPE_HEADER}' || ?)`] : []),
  ];
  const insert = database.prepare(`INSERT INTO ${identifier(name)} VALUES (${places.join(", ")})`);
  try {
    for await (const line of (await open(rows)).readLines()) insert.run(JSON.parse(line).cells);
  } finally {
    insert.finalize();
  }
}
