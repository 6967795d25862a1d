import { z } from "zod";
import { Problem } from "../../../base/problem.ts";
import { count } from "../../../base/text.ts";
import { type StoredTable, storedTable } from "../../../duckdb/stored-table.ts";
import { POPULATION_YEARS, whyUnset } from "../../../sources/raster/datasets.ts";
import { writeShapes, writeUnion } from "../../../sources/raster/measure.ts";
import { countPeople, type People } from "../../../sources/raster/people.ts";
import { Draft } from "../../../state/drafts.ts";
import type { ToolServices } from "../../../tools/services.ts";
import { defineTool, handle, type Tool } from "../../../tools/tool.ts";
import { titleOf } from "../../../transcript/titles.ts";
import { asGrid, coloured } from "./coloured.ts";
import { SMALL_KM2, smallAreasDoubt } from "./doubts.ts";
import { checkSize, TIMEOUT_SECONDS } from "./limits.ts";
import { people } from "./people.ts";
import { populatedCells } from "./populated-cells.ts";
import { withColumns } from "./with-columns.ts";

const { first, last, lastObserved, step } = POPULATION_YEARS;
const STYLE = { color_by: "population", method: "natural", palette: "purples" } as const;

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
      checkPolygons(layer);
      const [rows, union] = await Promise.all([
        writeShapes(layer.file, context),
        layer.rows === 1 ? undefined : writeUnion(layer.file, context),
      ]);
      const cellsFile = cells ? await context.scratch("parquet") : undefined;
      const shapes = union ? [rows, union] : [rows];
      const counted = await countPeople({ shapes, year, cellsFile }, config, context);
      const total = totalOf(counted, layer);
      const small = smallAreasDoubt(counted, layer.rows);
      if (small && total.area_km2 < SMALL_KM2) context.doubt(small);

      const { population, low, high } = counted;
      const columns = { population, population_low: low, population_high: high };
      const { file, notes, labels } = await withColumns(layer, columns, context);
      const cellLayer = cellsFile && (await populatedCells(cellsFile, union ?? rows, context));
      const title = titleOf(area);
      return {
        message: [...describe(counted, total, layer), ...notes].join(" "),
        population: Draft.parquet(file, {
          title: `People: ${title}`,
          notes,
          doubts: small ? [small] : [],
          previewColumns: [...labels, ...Object.keys(columns)],
          show: !cells,
          style: await coloured(file, STYLE, context),
        }),
        population_total: Draft.records([total], { title: `People in all: ${title}` }),
        populated_cells:
          cellLayer &&
          Draft.parquet(cellLayer, {
            title: `Where they live: ${title}`,
            style: asGrid(await coloured(cellLayer, STYLE, context)),
            previewRows: 0,
          }),
      };
    },
  });
}

function checkPolygons({ name, rows, geometryTypes = [] }: StoredTable): void {
  if (rows === 0 || geometryTypes.some((type) => /Polygon|Collection/.test(type))) return;
  throw new Problem("invalid_area", `${name} has no polygons, and people are counted in areas.`, {
    fixHint: "Make areas round it first, with get_search_area or get_travel_area.",
  });
}

/** Of the last shape that was counted, which is all the rows together. */
function totalOf({ population, low, high, squareMetres, basis }: People, { name }: StoredTable) {
  const last = (values: Float64Array) => values.at(-1) ?? Number.NaN;
  if (Number.isNaN(last(population))) {
    const detail = `${name} lies wholly outside ${basis} (POPULATION_URL), so its people are unknown.`;
    throw new Problem("outside_raster", detail);
  }
  return {
    population: last(population),
    population_low: last(low),
    population_high: last(high),
    area_km2: last(squareMetres) / 1e6,
  };
}

function describe(
  { population, basis }: People,
  total: ReturnType<typeof totalOf>,
  layer: StoredTable,
): string[] {
  const own = population.subarray(0, layer.rows);
  const added = own.reduce((sum, each) => sum + (each || 0), 0);
  const unknown = own.filter(Number.isNaN).length;
  return [
    `About ${people(total.population)} people live in ${layer.name}, by ${basis}.`,
    `The cells on its edge could make that ${people(total.population_low)} to ${people(total.population_high)}; the model's own error is not in that range.`,
    added - total.population >= 0.5 &&
      `The rows overlap, so they add up to ${people(added)}; the total counts each person once.`,
    unknown > 0 &&
      `${count(unknown, "row has", "rows have")} no area on the raster, and so no figure.`,
  ].filter((sentence) => typeof sentence === "string");
}
