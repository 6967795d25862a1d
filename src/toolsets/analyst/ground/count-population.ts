import { z } from "zod";
import { Problem } from "../../../base/problem.ts";
import { count } from "../../../base/text.ts";
import { storedTable } from "../../../duckdb/stored-table.ts";
import { POPULATION_YEARS, whyUnset } from "../../../sources/raster/datasets.ts";
import { writeShapes, writeUnion } from "../../../sources/raster/measure.ts";
import { countPeople } from "../../../sources/raster/people.ts";
import { Draft } from "../../../state/drafts.ts";
import type { ToolServices } from "../../../tools/services.ts";
import { defineTool, handle, type Tool } from "../../../tools/tool.ts";
import { asGrid, coloured } from "./coloured.ts";
import { checkSize, TIMEOUT_SECONDS } from "./limits.ts";
import { populatedCells } from "./populated-cells.ts";
import { withColumns } from "./with-columns.ts";

const { first, last, lastObserved, step } = POPULATION_YEARS;
/** Below this, the model can be far out. */
const SMALL_SQUARE_METRES = 1e6;

/** More digits would claim what a model cannot know. */
const people = (amount: number) =>
  Number(Math.round(amount).toPrecision(3)).toLocaleString("en-US");

export function countPopulation({ config }: ToolServices): Tool {
  return defineTool({
    name: "count_population",
    title: "Count the people",
    method: "Counted the residents of {area}, taking each cell by the share of it that is inside",
    description:
      "Modelled residents of each polygon of a layer, anywhere, with low and high bounds, and a total that counts overlaps once.",
    input: z.object({
      area: handle(["layer"], "Handle of a layer of polygons"),
      cells: z.boolean().default(false).describe("Also store and map the cells where they live"),
      year: z
        .number()
        .int()
        .min(first)
        .max(last)
        .multipleOf(step)
        .optional()
        .describe(`Default ${lastObserved}; later years are projections`),
    }),
    stores: { population: "layer", population_total: "table", populated_cells: "layer" },
    view: "map",
    offered: "on_demand",
    openWorld: true,
    timeoutSeconds: TIMEOUT_SECONDS,
    unavailable: () => whyUnset(config, "POPULATION_URL"),
    async run({ area, cells, year }, context) {
      const layer = await storedTable(context.thread.values, area);
      checkSize(layer);
      const types = layer.geometryTypes ?? [];
      if (types.length > 0 && types.every((type) => /Point|Line/.test(type))) {
        throw new Problem(
          "invalid_area",
          `${area.name} has no polygons, and people are counted in areas.`,
          {
            fixHint: "Make areas round it first, with get_search_area or get_travel_area.",
          },
        );
      }
      const [rows, union] = await Promise.all([
        writeShapes(layer.file, context),
        layer.rows === 1 ? undefined : writeUnion(layer.file, context),
      ]);
      const cellsFile = cells ? await context.scratch("parquet") : undefined;
      const shapes = union ? [rows, union] : [rows];
      const counted = await countPeople({ shapes, year, cellsFile }, config, context);
      const { population, low, high, squareMetres, basis } = counted;

      const isEmpty = Number.isNaN(squareMetres.at(-1));
      const [total = 0, least = 0, most = 0] = [population, low, high].map((all) =>
        isEmpty ? 0 : all.at(-1),
      );
      if (Number.isNaN(total)) {
        throw new Problem(
          "outside_raster",
          `${area.name} lies wholly outside ${basis}, so its people are unknown.`,
          {
            fixHint: "POPULATION_URL names the raster.",
          },
        );
      }
      const own = (values: Float64Array) => values.subarray(0, layer.rows);
      const small = own(squareMetres).filter((size) => size < SMALL_SQUARE_METRES).length;
      const unknown = own(population).filter(Number.isNaN).length;
      const overlap = own(population).reduce((sum, each) => sum + (each || 0), 0) - total;
      const smallAreas = `${layer.rows === 1 ? "The area is" : count(small, "area is", "areas are")} under 1 km², where modelled population can be far out.`;
      const isTotalSmall = (squareMetres.at(-1) ?? 0) < SMALL_SQUARE_METRES;
      if (isTotalSmall) context.doubt(smallAreas);

      const columns = { population, population_low: low, population_high: high };
      const { file, notes, labels } = await withColumns(layer, columns, context);
      if (unknown > 0)
        notes.push(
          `${count(unknown, "row has", "rows have")} no area on the raster, and so no figure.`,
        );
      const title = area.title ?? area.name;
      const cellLayer = cellsFile && (await populatedCells(cellsFile, union ?? rows, context));
      const look = (layer: string) =>
        coloured(layer, { color_by: "population", method: "natural", palette: "purples" }, context);
      return {
        message: [
          `About ${people(total)} people live in ${area.name}, by ${basis}.`,
          `The cells on its edge could make that ${people(least)} to ${people(most)}; the model's own error is not in that range.`,
          ...(overlap >= 0.5
            ? [
                `The rows overlap, so they add up to ${people(total + overlap)}; the total counts each person once.`,
              ]
            : []),
          ...notes,
        ].join(" "),
        population: Draft.parquet(file, {
          title: `People: ${title}`,
          notes,
          doubts: small > 0 && !isTotalSmall ? [smallAreas] : [],
          previewColumns: [...labels, ...Object.keys(columns)],
          show: !cells,
          style: await look(file),
        }),
        population_total: Draft.records(
          [
            {
              population: total,
              population_low: least,
              population_high: most,
              area_km2: (squareMetres.at(-1) || 0) / 1e6,
            },
          ],
          { title: `People in all: ${title}` },
        ),
        populated_cells: cellLayer
          ? Draft.parquet(cellLayer, {
              title: `Where they live: ${title}`,
              style: asGrid(await look(cellLayer)),
              previewRows: 0,
            })
          : undefined,
      };
    },
  });
}
