import { count } from "../../../base/text.ts";
import { formatCellSize } from "../../../raster/size.ts";
import type { Measurements } from "../../../raster/zonal/measure.ts";
import { NO_SHAPE } from "../../../raster/zonal/shapes.ts";
import type { Raster } from "../../../sources/raster/datasets.ts";
import { shareOf } from "../../../sources/raster/measure.ts";
import type { People } from "../../../sources/raster/people.ts";
import { kindsOf } from "./figures.ts";
import type { Subject } from "./subject.ts";

/** Below this, a shape's figures are for a part of it that is worth a word. */
const FULL_COVERAGE = 0.95;
/** Below this, modelled population can be far out. */
export const SMALL_KM2 = 1;

/** Reasons to be careful with what was measured under the first `rows` shapes. */
export function doubtsOf(
  measured: Measurements,
  rows: number,
  subject: Subject,
  raster: Raster,
): string[] {
  const { used, min, max, dimensions } = measured;
  const { name } = raster.dataset;
  const { isPoint, hasExtents } = kindsOf(measured, rows);
  const coverage = shareOf(measured.measured, measured).subarray(0, rows);
  const empty = coverage.filter(
    (share, at) => dimensions[at] !== NO_SHAPE && !share && !measured.measured[at],
  ).length;
  const partial = coverage.filter(
    (share, at) => measured.measured[at] && share < FULL_COVERAGE,
  ).length;
  const takesInSea = coverage.some(
    (_, at) => !isPoint(at) && (min[at] ?? 1) <= 0 && (max[at] ?? -1) >= 0,
  );
  return [
    empty > 0 &&
      `${name} has no data for ${count(empty, "row")} of ${rows.toLocaleString("en-US")}, left empty and not taken for 0.`,
    partial > 0 &&
      `${name} has data for only a part of ${count(partial, "row")}, as coverage shows.`,
    used.overview &&
      `So much ground was read in cells of about ${formatCellSize(measured.cellMetres)}, which blunts extremes and rare classes.`,
    used.standIn && "Some ground is withheld at 30 m, and was read from the 90 m Copernicus DEM.",
    used.marker !== undefined &&
      `${used.marker} in ${name} is taken for no data, though the file does not say so.`,
    subject.isSeaZero &&
      takesInSea &&
      "Sea counts as 0 m, which lowers the mean of a shape that takes some in.",
    hasExtents &&
      !subject.holds &&
      !subject.seemsDensity &&
      `${name} does not say what it holds. Its sum is right only for counts in each cell, and its mean is wrong for classes.`,
    hasExtents &&
      subject.seemsDensity &&
      `${name} is named as a density, which cannot be added up, so it has no sum until its unit is given.`,
  ].filter((doubt) => typeof doubt === "string");
}

/** Of the first `rows` shapes that were counted. */
export function smallAreasDoubt({ squareMetres }: People, rows: number): string | undefined {
  const small = squareMetres.subarray(0, rows).filter((size) => size > 0 && size < SMALL_KM2 * 1e6);
  if (small.length === 0) return undefined;
  const which = rows === 1 ? "The area is" : count(small.length, "area is", "areas are");
  return `${which} under ${SMALL_KM2} km², where modelled population can be far out.`;
}
