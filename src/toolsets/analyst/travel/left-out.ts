import { Problem } from "../../../base/problem.ts";
import type { Config } from "../../../config/index.ts";
import { writeShapes } from "../../../sources/raster/measure.ts";
import { countPeople } from "../../../sources/raster/people.ts";
import type { ToolContext } from "../../../tools/tool.ts";
import { smallAreasDoubt } from "../ground/doubts.ts";
import { populatedCells } from "../ground/populated-cells.ts";
import { type Served, unserved } from "./served.ts";
import type { Zone } from "./zone.ts";

/** More ground than this may have too many cells to list. */
const MAX_LISTED_SQUARE_METERS = 3000e6;

/** NaN where the population is unknown. */
export type Access = Record<
  | "population"
  | "population_within"
  | "population_beyond"
  | "beyond_low"
  | "beyond_high"
  | "percent_beyond",
  number
>;

export interface LeftOut {
  total: Access;
  /** For each of the zone's rows. */
  rows: Access[];
  /** Files: of the ground that is out of reach, and of the cells of it that have people. */
  ground: string;
  cells: string | undefined;
  basis: string;
  /** A doubt, if some of the rows are very small. */
  small: string | undefined;
}

/** Counts the zone's people, and those of them who are not served. */
export async function leftOutOf(
  zone: Zone,
  served: Served,
  config: Config,
  context: ToolContext,
): Promise<LeftOut> {
  const beyond = (file: string) => unserved(file, served, context);
  const ground = await beyond(zone.whole);
  const size = zone.rows.rows;
  const parts = size > 1 ? [zone.rows.file, await beyond(zone.rows.file)] : [];
  const shapes = await Promise.all(
    [...parts, zone.whole, ground].map((file) => writeShapes(file, context)),
  );
  const isListed = size === 1 && zone.squareMeters <= MAX_LISTED_SQUARE_METERS;
  const cellsFile = isListed ? await context.scratch("parquet") : undefined;
  const counted = await countPeople({ shapes, cellsFile }, config, context);
  const { population, low, high, basis } = counted;

  function accessOf(whole: number, part: number): Access {
    const all = population[whole] ?? Number.NaN;
    // An empty shape has no figure, which here means that nobody is left out.
    const of = (figures: Float64Array) => (Number.isNaN(all) ? all : figures[part] || 0);
    const out = Math.min(all, of(population));
    return {
      population: all,
      population_within: all - out,
      population_beyond: out,
      beyond_low: Math.min(out, of(low)),
      // The cells on the zone's own edge count whole in the bound, but only in part in `all`.
      beyond_high: Math.min(all, of(high)),
      percent_beyond: (100 * out) / all,
    };
  }
  const total = accessOf(population.length - 2, population.length - 1);
  if (Number.isNaN(total.population))
    throw new Problem(
      "outside_raster",
      `${zone.rows.name} lies wholly outside ${basis}, so its people are unknown.`,
    );
  return {
    total,
    rows: size > 1 ? Array.from({ length: size }, (_, row) => accessOf(row, size + row)) : [total],
    ground,
    cells:
      cellsFile && total.population_beyond > 0
        ? await populatedCells(cellsFile, shapes.at(-1) as string, context)
        : undefined,
    basis,
    small: smallAreasDoubt(counted, size),
  };
}
