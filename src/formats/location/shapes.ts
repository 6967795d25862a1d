import { stat } from "node:fs/promises";
import { count } from "../../base/text.ts";
import { mended, needsMending, ofSameKind } from "../../duckdb/mend.ts";
import { writeMended } from "../../duckdb/parquet.ts";
import { readParquet } from "../../duckdb/sql.ts";
import type { ImportJob } from "../reading/job.ts";
import { someRows } from "../reading/table.ts";

/** Mending gets a query's time, and as much again for each so many bytes. */
const BYTES_PER_DEADLINE = 20e6;

const box = (x: number, y: number) => `'LINESTRING(${-x} ${-y}, ${x} ${y})'::GEOMETRY`;

const ON_EARTH = `ST_Intersects_Extent(geometry, ${box(360, 90)})`;
const BLANK = `(geometry IS NULL OR (NOT ${ON_EARTH} AND ST_AsText(geometry) LIKE '%EMPTY'))`;
const PAST_DATE_LINE = "(ST_XMax(geometry) > 180.001 OR ST_XMin(geometry) < -180.001)";
const RAISED = "(ST_HasZ(geometry) OR ST_HasM(geometry))";

const worldShifted = (by: number) =>
  `ST_Translate(ST_Intersection(geometry, ST_MakeEnvelope(${-180 - by}, -90, ${180 - by}, 90)), ${by}, 0)`;

interface Survey {
  rows: number;
  blank: number;
  outside: number;
  swappable: number;
  firstBlank: number[];
  firstOutside: number[];
  /** These need the spatial extension. */
  invalid?: number;
  invalidInParts?: number;
  crossing?: number;
  raised?: number;
  raisedPoints?: number;
}

/**
 * Checks and mends the `geometry` of a Parquet file, and adds what it did to `notes`.
 * Gives undefined if most shapes lie nowhere on Earth.
 */
export async function mendShapes(
  { file, columns }: { file: string; columns: string[] },
  notes: string[],
  job: ImportJob,
): Promise<string | undefined> {
  const before = await surveyOf(file, job);
  const { rows, blank, outside, swappable, invalid, crossing, raised, raisedPoints } = before;
  if (outside > (rows - blank) / 2) {
    notes.push(
      swappable > outside / 2
        ? "No row has a location: latitude and longitude look swapped. Longitude must come first."
        : "No row has a location: the coordinates are out of range for degrees. If they are in metres or feet, set crs, to EPSG:2263 for example.",
    );
    return undefined;
  }
  if (blank)
    notes.push(`No location for ${someRows(blank, before.firstBlank)}: there is no shape.`);
  if (outside)
    notes.push(`No location for ${someRows(outside, before.firstOutside)}: out of range.`);

  const table = `FROM ${readParquet(file)}`;
  let select = table;
  const change = (geometry: string, added = "") => {
    select = `SELECT * REPLACE (${geometry} AS geometry)${added} FROM (${select})`;
  };
  if (outside) change(`if(${ON_EARTH}, geometry, NULL)`);
  if (raised) {
    const keeps = raisedPoints && !columns.some((name) => name.toLowerCase() === "z");
    change(
      "ST_Force2D(geometry)",
      keeps ? ", if(ST_GeometryType(geometry) = 'POINT', ST_Z(geometry), NULL) AS z" : "",
    );
    notes.push(
      keeps
        ? 'The third coordinate of the points is in the column "z".'
        : `Left out the heights of ${count(raised, "shape")}.`,
    );
  }
  if (invalid) change(`try(${mended("geometry")})`);
  if (crossing) {
    const pieces = `ST_Union(${worldShifted(0)}, ST_Union(${worldShifted(360)}, ${worldShifted(-360)}))`;
    change(`if(${PAST_DATE_LINE}, ${ofSameKind(pieces, "geometry")}, geometry)`);
    notes.push(
      `Brought ${count(crossing, "shape")} within ±180°, split at the date line where needed.`,
    );
  }
  if (select === table) return file;

  const deadlines = 1 + Math.floor((await stat(file)).size / BYTES_PER_DEADLINE);
  const written = await writeMended(select, job.config.QUERY_TIMEOUT_SECONDS * deadlines, job);
  if (invalid) {
    const lost = (await surveyOf(written, job)).blank - blank - outside;
    if (invalid > lost) notes.push(`Repaired ${count(invalid - lost, "invalid shape")}.`);
    if (before.invalidInParts)
      notes.push("Parts of one shape that overlap are united, even if one lies inside another.");
    if (lost) notes.push(`No location for ${count(lost, "row")} whose shape is past repair.`);
  }
  return written;
}

async function surveyOf(file: string, { engine, signal }: ImportJob): Promise<Survey> {
  const withSpatial = `, count(*) FILTER (is_invalid) AS invalid,
    count(*) FILTER (is_invalid AND ST_NumGeometries(geometry) > 1) AS "invalidInParts",
    count(*) FILTER (placed AND ${PAST_DATE_LINE}) AS crossing,
    count(*) FILTER (${RAISED}) AS raised,
    count(*) FILTER (ST_HasZ(geometry) AND ST_GeometryType(geometry) = 'POINT') AS "raisedPoints"`;
  const [survey] = await engine.rows<Survey>(
    `SELECT count(*) AS rows, count(*) FILTER (blank) AS blank,
       count(*) FILTER (NOT blank AND NOT placed) AS outside,
       count(*) FILTER (NOT placed AND ST_Intersects_Extent(geometry, ${box(90, 180)})) AS swappable,
       min(number, 5) FILTER (blank) AS "firstBlank",
       min(number, 5) FILTER (NOT blank AND NOT placed) AS "firstOutside"
       ${engine.spatial ? withSpatial : ""}
     FROM (SELECT geometry, file_row_number + 1 AS number, ${BLANK} AS blank, ${ON_EARTH} AS placed
         ${engine.spatial ? `, if(placed, ${needsMending("geometry")}, false) AS is_invalid` : ""}
       FROM ${readParquet(file, { rowNumbers: true })})`,
    { signal },
  );
  if (!survey) throw new Error("A count gave no row");
  return survey;
}
