import { z } from "zod";
import { count } from "../../../base/text.ts";
import { createWorkerPool } from "../../../base/workers.ts";
import { needsSpatial } from "../../../duckdb/extensions.ts";
import { selectToParquet } from "../../../duckdb/parquet.ts";
import { readParquet } from "../../../duckdb/sql.ts";
import { numbered, ROW, storedTable } from "../../../duckdb/stored-table.ts";
import { NO_DATA_COLOR } from "../../../map/look.ts";
import { measuresOf } from "../../../sources/statistics/measures.ts";
import { Draft } from "../../../state/drafts.ts";
import { FALSE_DISCOVERY_RATE } from "../../../statistics/hot-spots.ts";
import type { ToolServices } from "../../../tools/services.ts";
import { defineTool, handle, type Tool } from "../../../tools/tool.ts";
import type { LayerStyle } from "../../../wire/style.ts";
import {
  type Areas,
  CENTROID,
  forWorker,
  nameOf,
  readAreas,
  touchingPairs,
  untestable,
} from "./hot-spots/areas.ts";
import { describeOutcome, doubtsOf, type Outcome, verdictOf } from "./hot-spots/wording.ts";
import { checkRows, columnsBeside, hasAreas, labelColumns, numberColumn } from "./layers.ts";

const MAX_ROWS = 250_000;
const STEPS = 4;

const RESULTS = ["spot", "gi_z", "p", "q", "neighbours", "local_i", "quadrant"];
const RATES = ["rate", "smoothed_rate"];

/** Red and blue stay apart under each kind of colour blindness, and the rest steps back. */
const SPOT_CLASSES = [
  { value: "hot", color: "#c92a2f", label: "Hot: high values cluster" },
  { value: "cold", color: "#2166ac", label: "Cold: low values cluster" },
  { value: "none", color: "#e0d9c8", label: "None: could be chance" },
];

const workers = createWorkerPool<typeof import("./hot-spots/worker.ts")>(
  new URL("./hot-spots/worker.ts", import.meta.url),
);

export function findHotSpotsTool({ engine }: ToolServices): Tool {
  return defineTool({
    name: "find_hot_spots",
    title: "Test for clusters",
    method: "Tested {column} in {layer} for hot and cold spots",
    description:
      "Test whether high or low values cluster, and where: Getis-Ord Gi* corrected for false discoveries, and Moran's I. For bare points, count them in a hex_grid first.",
    input: z.object({
      layer: handle(["layer"], "Areas, or points with a value"),
      column: z.string(),
      per: z.string().optional().describe("For a count, its base, such as population"),
      neighbours: z
        .enum(["queen", "rook", "nearest"])
        .optional()
        .describe("Default: queen, or nearest for points"),
      k: z.number().int().min(1).max(30).optional().describe("How many nearest. Default 8"),
      weights: z.enum(["row", "binary"]).optional().describe("For Moran's I. Default row"),
    }),
    stores: { hot_spots: "layer", clustering: "table" },
    view: "map",
    offered: "on_demand",
    unavailable: () => (engine.spatial ? undefined : needsSpatial("Finding hot spots")),
    timeoutSeconds: 300,
    async run(input, context) {
      const table = await storedTable(context.thread.values, input.layer);
      checkRows(table, MAX_ROWS);
      const column = numberColumn(table, input.column);
      const per = input.per && numberColumn(table, input.per);
      const tested = { column, per };
      const rule = input.neighbours ?? (hasAreas(table) && !input.k ? "queen" : "nearest");
      const k = input.k ?? 8;

      context.progress(0, STEPS);
      const areas = await readAreas(table, tested, context);
      checkStacking(areas, rule === "nearest" && !hasAreas(table) ? k + 1 : 1);
      if (rule === "nearest" && areas.total < k + 2) {
        const detail = `${count(areas.total, "row")} are too few for each to have ${count(k, "neighbour")} and others besides.`;
        throw untestable(detail, "Give a smaller k.");
      }
      context.progress(1, STEPS);
      const links = rule === "nearest" ? k : await touchingPairs(areas, rule, context);
      const areasFile = await forWorker(
        `SELECT amount, base, ST_X(centroid) AS x, ST_Y(centroid) AS y
         FROM (SELECT *, ${CENTROID} AS centroid FROM ${readParquet(areas.file)}) ORDER BY id`,
        context,
      );
      context.progress(2, STEPS);
      const output = await context.scratch("parquet");
      const task = { areasFile, links, weighting: input.weights ?? "row", output };
      const findings = await workers.run("testAreas", task, { signal: context.signal });
      context.progress(3, STEPS);

      const added = per ? [...RATES, ...RESULTS] : RESULTS;
      const { select, renamed } = columnsBeside(table, "own", added);
      const file = await selectToParquet(
        `SELECT ${[...select, ...added.map((name) => `results.${name}`)].join(", ")}
         FROM ${numbered(table)} own
         LEFT JOIN (SELECT id, ${ROW} FROM ${readParquet(areas.file)}) areas ON areas.${ROW} = own.${ROW}
         LEFT JOIN ${readParquet(output)} results ON results.id = areas.id
         ORDER BY own.${ROW}`,
        context,
      );
      context.progress(STEPS, STEPS);

      const measureOf = await measuresOf([input.layer], { values: context.thread.values, engine });
      const outcome: Outcome = {
        tested,
        rule: {
          queen: "those that touch (queen)",
          rook: "those that share an edge (rook)",
          nearest: `the ${k} nearest`,
        }[rule],
        rows: table.rows,
        areas,
        findings,
        isLevel: measureOf(column).measure !== "count",
      };
      for (const doubt of doubtsOf(outcome)) context.doubt(doubt);
      const name = nameOf(tested);
      return {
        message: [describeOutcome(outcome), renamed].filter(Boolean).join(" "),
        hot_spots: Draft.parquet(file, {
          title: `Hot and cold spots of ${name}`,
          style: spotStyle(table.rows > areas.total),
          previewRows: 10,
          previewBy: "p",
          previewColumns: [...labelColumns(table), "spot", "gi_z", "p", "q"],
        }),
        clustering: Draft.records([clusteringOf(outcome)], { title: `Clustering of ${name}` }),
      };
    },
  });
}

/**
 * A place that has a row for each year would be its own neighbour, and look like a cluster. Some
 * points may share a spot, as flats do, but not most of them.
 */
function checkStacking({ stacked, repeated, total }: Areas, most: number): void {
  if (stacked <= most && repeated <= total / 2) return;
  throw untestable(
    `Up to ${count(stacked, "row")} have the same shape, and would be taken for a cluster.`,
    "Make it one row for each place first: filter to one year or kind, or GROUP BY geometry.",
  );
}

function spotStyle(hasUntested: boolean): LayerStyle {
  const noData = hasUntested ? NO_DATA_COLOR : undefined;
  return { color: { type: "category", field: "spot", classes: SPOT_CLASSES, noData } };
}

function clusteringOf({ areas, findings }: Outcome): object {
  return {
    morans_i: findings.i,
    p: findings.p,
    pattern: verdictOf(findings),
    z: findings.z,
    expected_i: findings.expected,
    areas: areas.total,
    hot: findings.hot,
    cold: findings.cold,
    false_discovery_rate: FALSE_DISCOVERY_RATE,
    spots_uncorrected: findings.uncorrected,
    isolated: findings.isolated,
    neighbour_pairs: findings.pairs,
    z_normal: findings.zNormal,
    p_normal: findings.pNormal,
    p_permutation: findings.pPermutation,
    shuffles: findings.shuffles,
  };
}
