import { count } from "../../base/text.ts";
import { identifier } from "../../duckdb/sql.ts";
import type { Column } from "../../wire/values.ts";
import type { ImportJob } from "../reading/job.ts";
import { quoted, someRows, type Table } from "../reading/table.ts";

export interface Axes {
  x: Column;
  y: Column;
}

const ANGLE = String.raw`^[NSEW]?\s*-?(\d+(?:\.\d+)?)[°º:\s]*(?:(\d+(?:\.\d+)?)[''′’:\s]+)?(?:(\d+(?:\.\d+)?)["″”'']*)?\s*[NSEW]?$`;

/** SQL for a coordinate, which in a text column may be "48,2", "16.4 E" or 48°12'30"N. */
function coordinate({ name, type }: Column): string {
  const column = identifier(name);
  if (type !== "VARCHAR") return `TRY_CAST(${column} AS DOUBLE)`;
  const text = `translate(upper(trim(${column})), ',−', '.-')`;
  const part = (group: number) =>
    `TRY_CAST(regexp_extract(${text}, '${ANGLE}', ${group}) AS DOUBLE)`;
  return `coalesce(TRY_CAST(${text} AS DOUBLE), if(regexp_matches(${text}, '[-SW]'), -1, 1)
    * (${part(1)} + coalesce(${part(2)}, 0) / 60 + coalesce(${part(3)}, 0) / 3600))`;
}

const point = (x: string, y: string) => `('POINT(' || ${x} || ' ' || ${y} || ')')::GEOMETRY`;

/** SQL for the points of two columns, as they are. */
export function rawPoint({ x, y }: Axes): string {
  const [east, north] = [coordinate(x), coordinate(y)];
  return `if(isfinite(${east} + ${north}), ${point(east, north)}, NULL)`;
}

interface Survey {
  rows: number;
  given: number;
  placed: number;
  swappable: number;
  wrapped: number;
  atOrigin: number;
  firstBlank: number[];
  firstOutside: number[];
}

/** SQL for points in degrees, unless most rows hold something else. Adds what it saw to `notes`. */
export async function pointInDegrees(
  { select, notes }: Table,
  axes: Axes,
  { engine, signal }: ImportJob,
): Promise<string | undefined> {
  const [x, y] = [coordinate(axes.x), coordinate(axes.y)];
  const inRange = (east: string, north: string) =>
    `(${east} BETWEEN -180 AND 360 AND abs(${north}) <= 90)`;
  const [survey] = await engine.rows<Survey>(
    `SELECT count(*) AS rows, count(*) FILTER (given) AS given, count(*) FILTER (placed) AS placed,
       count(*) FILTER (NOT placed AND ${inRange("y", "x")}) AS swappable,
       count(*) FILTER (placed AND x > 180) AS wrapped,
       count(*) FILTER (x = 0 AND y = 0) AS "atOrigin",
       min(number, 5) FILTER (NOT given) AS "firstBlank",
       min(number, 5) FILTER (given AND NOT placed) AS "firstOutside"
     FROM (SELECT *, coalesce(isfinite(x + y), false) AS given, ${inRange("x", "y")} AS placed
       FROM (SELECT ${x} AS x, ${y} AS y, row_number() OVER () AS number FROM (${select})))`,
    { signal },
  );
  if (!survey) return undefined;
  const { rows, given, placed, swappable, wrapped, atOrigin } = survey;
  const [longitude, latitude] = [quoted(axes.x.name), quoted(axes.y.name)];
  const outside = given - placed;
  const swap = `Latitude and longitude look swapped in ${count(swappable, "row")}`;

  if (outside > placed || (given === 0 && rows > 0)) {
    const advice =
      swappable > outside / 2
        ? `${swap}. To swap them, set longitude to ${latitude} and latitude to ${longitude}.`
        : "If they are in metres or feet, set crs, to EPSG:2263 for example.";
    notes.push(
      `No row has a location: ${longitude} and ${latitude} ${given ? `are out of range for degrees. ${advice}` : "hold no numbers."}`,
    );
    return undefined;
  }
  notes.push(
    `Made points from ${longitude} (longitude) and ${latitude} (latitude), taken as WGS 84.`,
  );
  if (given < rows)
    notes.push(
      `No location for ${someRows(rows - given, survey.firstBlank)}: a coordinate is missing or is not a number.`,
    );
  if (outside)
    notes.push(
      `No location for ${someRows(outside, survey.firstOutside)}: out of range.${swappable ? ` ${swap}.` : ""}`,
    );
  if (wrapped)
    notes.push(`Longitudes above 180 were taken as west of Greenwich in ${count(wrapped, "row")}.`);
  if (atOrigin)
    notes.push(
      `The point is 0, 0 in ${count(atOrigin, "row")}, which often stands for an unknown place.`,
    );
  return `if(${inRange(x, y)}, ${point(`if(${x} > 180, round(${x} - 360, 12), ${x})`, y)}, NULL)`;
}
