import { z } from "zod";
import { Problem } from "../../../base/problem.ts";
import { count } from "../../../base/text.ts";
import { selectToParquet } from "../../../duckdb/parquet.ts";
import { identifier, readParquet } from "../../../duckdb/sql.ts";
import { numbered, ROW, type StoredTable, storedTable } from "../../../duckdb/stored-table.ts";
import { steadyKmh, type Traveller } from "../../../routing/modes.ts";
import { isOnePoint, middleOf } from "../../../routing/region.ts";
import type { Router } from "../../../sources/roads/router.ts";
import { Draft } from "../../../state/drafts.ts";
import { defineTool, handle, type Tool, type ToolContext } from "../../../tools/tool.ts";
import { titleOf } from "../../../transcript/titles.ts";
import { unsoughtDoubts } from "./sought.ts";
import {
  gapDoubts,
  placesOf,
  TIMEOUT_SECONDS,
  tell,
  travellerInput,
  travellerOf,
} from "./travel.ts";

const MAX_TRIPS = 250_000;
const MAX_NEAREST = 100;

export function travelTimes(router: Router): Tool {
  return defineTool({
    name: "travel_times",
    title: "Work out travel times",
    method: "Found the quickest routes from {from} to {to}",
    readsOverture: () => true,
    offered: "on_demand",
    description:
      "Gives metres, minutes and the route by real streets from every row of one layer to every row of another, or to its nearest few by time.",
    input: z.object({
      from: handle(["layer"], "Handle of the origins"),
      to: handle(["layer"], "Handle of the destinations"),
      ...travellerInput,
      nearest: z.number().int().min(1).max(MAX_NEAREST).optional().describe("For each origin"),
    }),
    stores: { trips: "layer" },
    view: "map",
    openWorld: true,
    timeoutSeconds: TIMEOUT_SECONDS,
    async run({ from, to, nearest, ...input }, context) {
      const traveller = travellerOf(input);
      const origins = await storedTable(context.thread.values, from);
      const ends = await storedTable(context.thread.values, to);
      const asked = origins.rows * Math.min(nearest ?? Infinity, ends.rows);
      if (asked > MAX_TRIPS)
        throw new Problem(
          "too_large",
          `That is ${count(asked, "trip")}, and the limit is ${count(MAX_TRIPS, "trip")}. Use nearest, or fewer rows.`,
        );
      const [fromPlaces, toPlaces] = [await placesOf(from, context), await placesOf(to, context)];
      const job = { from: fromPlaces.map(middleOf), to: toPlaces.map(middleOf), nearest };
      const routed = await router.trips(job, traveller, context);
      const file = await selectToParquet(
        rowsOf(routed.file, origins, ends, { traveller, nearest }),
        context,
      );
      const { rows, made, drawn, longest } = await summarise(file, context);

      const short = nearest ? await shortOf(nearest, routed.file, context) : 0;
      const shaped = [...fromPlaces, ...toPlaces].some((place) => place && !isOnePoint(place));
      const doubts = new Set([
        ...gapDoubts(`in ${from.name}`, fromPlaces, routed.fromGaps, traveller.mode),
        ...gapDoubts(`in ${to.name}`, toPlaces, routed.toGaps, traveller.mode),
        ...(nearest ? await unsoughtDoubts(to, { meters: longest, round: from }, context) : []),
        ...(shaped
          ? ["A trip to or from a line, an area or a group of points is measured at its middle."]
          : []),
        ...(short > 0
          ? [
              `${count(short, "origin reaches", "origins reach")} fewer than the nearest ${nearest} that were asked for.`,
            ]
          : []),
      ]);
      const hasDistance = [...origins.columns, ...ends.columns].some(
        ({ name }) => name === "distance_m",
      );
      const notes = [
        "Trips run between the nearest points on streets; start_gap_m and end_gap_m are not counted in them.",
        ...(hasDistance
          ? ["A from_distance_m or to_distance_m is of an earlier search, not of the trip."]
          : []),
        ...(drawn < made ? ["There are too many routes to draw, so geometry is NULL."] : []),
        ...(nearest && from.name === to.name ? ["Each row finds itself first."] : []),
      ];
      const target = `${nearest ? `the nearest ${nearest} of ` : ""}${titleOf(to)}`;
      const failed = `${count(rows - made, nearest ? "origin" : "pair")} unreachable, with NULL metres and minutes`;
      const headline = `${count(made, "trip")} from ${titleOf(from)} to ${target}${rows > made ? `; ${failed}` : ""}.`;
      return {
        message: tell(routed, { headline, notes, doubts: [...doubts] }, context),
        trips: Draft.parquet(file, {
          title: `${{ walk: "Walks", bike: "Rides", drive: "Drives" }[traveller.mode]} from ${titleOf(from)} to ${target}`,
          notes: [routed.method, ...notes],
          show: drawn > 0,
          previewColumns: [
            labelOf("from", origins),
            labelOf("to", ends),
            "metres",
            "minutes",
          ].flat(),
        }),
      };
    },
  });
}

/** A row for every pair, or for each origin's nearest. One that has none keeps a row too. */
function rowsOf(
  trips: string,
  origins: StoredTable,
  ends: StoredTable,
  { traveller, nearest }: { traveller: Traveller; nearest?: number },
): string {
  const columnsOf = (side: string, { columns }: StoredTable) =>
    columns
      .filter(({ name }) => name !== "geometry")
      .map(({ name }) => `${side}_side.${identifier(name)} AS ${identifier(`${side}_${name}`)}, `)
      .join("");
  const [from, to] = [`from_side.${ROW}`, `to_side.${ROW}`];
  const joined = nearest
    ? `LEFT JOIN ${readParquet(trips)} AS trip ON trip.from_row = ${from}
       LEFT JOIN ${numbered(ends)} AS to_side ON trip.to_row = ${to}`
    : `CROSS JOIN ${numbered(ends)} AS to_side
       LEFT JOIN ${readParquet(trips)} AS trip ON trip.from_row = ${from} AND trip.to_row = ${to}`;
  return `SELECT ${columnsOf("from", origins)} ${columnsOf("to", ends)}
      round(trip.meters, 1) AS metres, round(trip.seconds / 60, 3) AS minutes,
      ${steadyKmh(traveller)}::DOUBLE AS speed_kmh,
      round(trip.start_gap, 1) AS start_gap_m, round(trip.end_gap, 1) AS end_gap_m,
      ST_GeomFromWKB(trip.shape) AS geometry
    FROM ${numbered(origins)} AS from_side ${joined}
    ORDER BY ${from}, ${nearest ? "trip.seconds," : ""} ${to}`;
}

async function summarise(file: string, { engine, signal }: ToolContext) {
  type Summary = Record<"rows" | "made" | "drawn" | "longest", number>;
  const [summary] = await engine.rows<Summary>(
    `SELECT count(*) AS "rows", count(minutes) AS made, count(geometry) AS drawn,
       coalesce(max(metres), 0) AS longest FROM ${readParquet(file)}`,
    { signal },
  );
  return summary as Summary;
}

/** Counts the origins that have some trips, but too few. */
async function shortOf(nearest: number, trips: string, { engine, signal }: ToolContext) {
  const [{ origins = 0 } = {}] = await engine.rows<{ origins: number }>(
    `SELECT count(*) AS origins FROM (
       SELECT from_row FROM ${readParquet(trips)} GROUP BY from_row HAVING count(*) < ${nearest})`,
    { signal },
  );
  return origins;
}

function labelOf(side: string, { columns }: StoredTable): string[] {
  const names = columns.map(({ name }) => name).filter((name) => name !== "geometry");
  const label = names.find((name) => name.toLowerCase() === "name") ?? names[0];
  return label ? [`${side}_${label}`] : [];
}
