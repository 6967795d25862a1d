import { Problem } from "../../base/problem.ts";
import type { Config } from "../../config/index.ts";
import type { RasterJob } from "../../formats/image/host.ts";
import { formatCellSize } from "../../raster/size.ts";
import { AREA } from "../../raster/zonal/shapes.ts";
import type { Source } from "../../wire/values.ts";
import { POPULATION_YEARS, populationRaster, soundsLikeDensity } from "./datasets.ts";
import { measure, shareOf, sourceOf, writeShapes } from "./measure.ts";
import { withRaster } from "./readers.ts";

/** A tool's context is one. */
export interface PeopleJob extends RasterJob {
  credit(source: Source): void;
  doubt(text: string): void;
}

/** For each shape. NaN for one that is not an area, or lies wholly off the raster. */
export interface People {
  population: Float64Array;
  /** If the cells on its edge have everyone outside it, or everyone inside. */
  low: Float64Array;
  high: Float64Array;
  squareMetres: Float64Array;
  /** "GHS-POP for 2020, in cells of about 80 m". */
  basis: string;
}

/**
 * The residents of each row's `geometry` in a Parquet file, in the order of its rows. Records the
 * source and its doubts with `job`.
 */
export async function peopleIn(layer: string, config: Config, job: PeopleJob): Promise<People> {
  return countPeople({ shapes: [await writeShapes(layer, job)] }, config, job);
}

export async function countPeople(
  { year, ...task }: { shapes: string[]; year?: number; cellsFile?: string },
  config: Config,
  job: PeopleJob,
): Promise<People> {
  const counted = year ?? POPULATION_YEARS.lastObserved;
  const raster = populationRaster(config, counted);
  const { dataset } = raster;
  const isPublished = raster.origin === "published";
  if (year && !isPublished) {
    const detail = `This server's population is ${dataset.name}, which has one year only. Leave out year.`;
    throw new Problem("invalid_arguments", detail);
  }
  if (soundsLikeDensity(dataset.name)) {
    const detail = `${dataset.name} is named as a density, and POPULATION_URL must hold people per cell. Set it to the counts.`;
    throw new Problem("not_configured", detail);
  }
  const options = { band: 0, isClassed: false, isCount: true, mayShrink: false };
  const measured = await withRaster(raster, config, job, (opened) =>
    measure(opened, { ...task, ...options }, job),
  );
  const { dimensions, cellMetres, used } = measured;
  const onRaster = shareOf(measured.reached, measured);
  // GHS-POP stops short of the poles only.
  const isKnown = (at: number) =>
    dimensions[at] === AREA && (isPublished || measured.reached[at] || !measured.ground[at]);
  const known = (totals: Float64Array) =>
    totals.map((total, at) => (isKnown(at) ? total : Number.NaN));

  const name = isPublished ? `GHS-POP for ${counted}` : dataset.name;
  const source = sourceOf(raster, measured);
  if (source) job.credit(source);
  const isProjected = isPublished && counted > POPULATION_YEARS.lastObserved;
  job.doubt(
    `Population is ${isProjected ? "projected" : "modelled"}, not counted: it comes from ${name}.`,
  );
  if (used.coarser) {
    job.doubt(
      "So much ground was read in GHS-POP's 30″ cells, not its 3″ ones, which blurs small areas.",
    );
  }
  if (!isPublished && onRaster.some((share, at) => dimensions[at] === AREA && share < 1)) {
    job.doubt(`Some of the area lies outside ${name}, and whoever lives there is not counted.`);
  }
  return {
    population: known(measured.sum),
    low: known(measured.whole),
    high: known(measured.touched),
    squareMetres: measured.ground.map((ground, at) =>
      dimensions[at] === AREA ? ground : Number.NaN,
    ),
    basis: cellMetres ? `${name}, in cells of about ${formatCellSize(cellMetres)}` : name,
  };
}
