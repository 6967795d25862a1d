import { count } from "../../base/text.ts";
import type { ImportJob } from "../reading/job.ts";
import { quoted, someRows, type Table } from "../reading/table.ts";
import type { Axes } from "./axes.ts";

/** Without the extension, the only way to a shape is through its text. */
function point(x: string, y: string, { engine }: ImportJob): string {
  return engine.spatial
    ? `ST_Point(${x}, ${y})`
    : `('POINT(' || ${x} || ' ' || ${y} || ')')::GEOMETRY`;
}

/** SQL for the points of two coordinates, as they are. */
export function rawPoint({ x, y }: Axes, job: ImportJob): string {
  return `if(isfinite(${x} + ${y}), ${point(x, y, job)}, NULL)`;
}

/** `"x" (east) and "y" (north)`, or the one column that holds both. */
export function sourceOf({ names: [x, y] }: Axes, across: string, up: string): string {
  return x === y
    ? `the coordinates in ${quoted(x)}`
    : `${quoted(x)} (${across}) and ${quoted(y)} (${up})`;
}

interface Survey {
  rows: number;
  given: number;
  placed: number;
  swappable: number;
  wrapped: number;
  atOrigin: number;
}

const inRange = (east: string, north: string) =>
  `(${east} BETWEEN -180 AND 360 AND abs(${north}) <= 90)`;

/** SQL for points in degrees, unless most rows hold something else. Adds what it saw to `notes`. */
export async function pointInDegrees(
  { select, notes }: Table,
  axes: Axes,
  job: ImportJob,
): Promise<string | undefined> {
  const { engine, signal } = job;
  const { x, y } = axes;
  const surveyed = `SELECT *, coalesce(isfinite(x + y), false) AS given, ${inRange("x", "y")} AS placed
    FROM (SELECT ${x}, ${y} FROM (${select})) AS axes(x, y)`;
  const [survey] = await engine.rows<Survey>(
    `SELECT count(*) AS rows, count(*) FILTER (given) AS given, count(*) FILTER (placed) AS placed,
       count(*) FILTER (NOT placed AND ${inRange("y", "x")}) AS swappable,
       count(*) FILTER (placed AND x > 180) AS wrapped,
       count(*) FILTER (x = 0 AND y = 0) AS "atOrigin"
     FROM (${surveyed})`,
    { signal },
  );
  if (!survey) return undefined;
  const { rows, given, placed, swappable, wrapped, atOrigin } = survey;
  const outside = given - placed;
  const source = sourceOf(axes, "longitude", "latitude");
  const swap = `Latitude and longitude look swapped in ${count(swappable, "row")}.`;
  const listed = async (total: number, condition: string) => {
    const first = await engine.rows<{ number: number }>(
      `SELECT number FROM (SELECT *, row_number() OVER () AS number FROM (${surveyed})) WHERE ${condition} LIMIT 5`,
      { signal },
    );
    return someRows(
      total,
      first.map(({ number }) => number),
    );
  };

  if (outside > placed || (given === 0 && rows > 0)) {
    const advice =
      swappable > outside / 2
        ? swap
        : "If they are in metres or feet, set crs, to EPSG:2263 for example.";
    notes.push(
      `No row has a location: ${source} ${given ? `are out of range for degrees. ${advice}` : "hold no numbers."}`,
    );
    return undefined;
  }
  notes.push(`Made points from ${source}, taken as WGS 84.`);
  if (given < rows)
    notes.push(
      `No location for ${await listed(rows - given, "NOT given")}: a coordinate is missing or is not a number.`,
    );
  if (outside)
    notes.push(
      `No location for ${await listed(outside, "given AND NOT placed")}: out of range.${swappable ? ` ${swap}` : ""}`,
    );
  if (wrapped)
    notes.push(`Longitudes above 180 were taken as west of Greenwich in ${count(wrapped, "row")}.`);
  if (atOrigin)
    notes.push(
      `The point is 0, 0 in ${count(atOrigin, "row")}, which often stands for an unknown place.`,
    );
  const located = point(wrapped ? `if(${x} > 180, round(${x} - 360, 12), ${x})` : x, y, job);
  return placed === rows ? located : `if(${inRange(x, y)}, ${located}, NULL)`;
}
