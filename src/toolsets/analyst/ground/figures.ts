import { literal } from "../../../duckdb/sql.ts";
import type { Measurements } from "../../../raster/zonal/measure.ts";
import { AREA, NO_SHAPE, POINT } from "../../../raster/zonal/shapes.ts";
import { shareOf } from "../../../sources/raster/measure.ts";
import type { Subject } from "./subject.ts";
import type { Added } from "./with-columns.ts";

/** The columns that a layer gains, what they mean, and those that are worth a first look. */
export interface Figures {
  columns: Added;
  meaning: string[];
  previewed: string[];
}

/** Which of the first `rows` shapes are single points, and which have some extent. */
export function kindsOf({ dimensions, ground }: Measurements, rows: number) {
  const isPoint = (at: number) => dimensions[at] === POINT && ground[at] === 1;
  const own = dimensions.subarray(0, rows);
  const hasPoints = own.some((_, at) => isPoint(at));
  const hasExtents =
    !hasPoints || own.some((dimension, at) => dimension !== NO_SHAPE && !isPoint(at));
  return { isPoint, hasPoints, hasExtents };
}

export function figuresOf(measured: Measurements, rows: number, subject: Subject): Figures {
  const { isPoint, hasPoints, hasExtents } = kindsOf(measured, rows);
  const values = valuesOf(measured, subject);
  const figures: Figures[] = [];
  if (hasPoints) {
    const value = values.map((each, at) => (isPoint(at) ? each : Number.NaN));
    const columns = { value, ...namedAs("class", "value", measured, subject) };
    const meaning = ["The value is that of the cell under each point."];
    figures.push({ columns, meaning, previewed: Object.keys(columns) });
  }
  if (hasExtents) {
    const coverage = shareOf(measured.measured, measured);
    const meaning = [
      "The figures are for the part of each shape that has data, and coverage is that share.",
    ];
    figures.push(
      subject.isClassed ? shares(measured, values, subject) : amounts(measured, subject),
      { columns: { coverage }, meaning, previewed: ["coverage"] },
    );
  }
  return {
    columns: Object.assign({}, ...figures.map(({ columns }) => columns)),
    meaning: figures.flatMap(({ meaning }) => meaning),
    previewed: figures.flatMap(({ previewed }) => previewed),
  };
}

/** For each shape: its commonest class, or for a point its value. NaN with no data. */
export function valuesOf(measured: Measurements, { isClassed }: Subject): Float64Array {
  if (!isClassed) return withData(measured, measured.min).map((value) => rounded(value, 12));
  const [values, most] = [measured.min.map(() => Number.NaN), measured.min.map(() => 0)];
  for (const [value, grounds] of sortedClasses(measured)) {
    for (const [at, ground] of grounds.entries()) {
      if (ground > (most[at] ?? 0)) [values[at], most[at]] = [value, ground];
    }
  }
  return values;
}

function amounts(measured: Measurements, { holds, seemsDensity }: Subject): Figures {
  const { weighted, dimensions, used } = measured;
  const sum =
    holds === "per_km2"
      ? weighted.map((total, at) => (dimensions[at] === AREA ? total / 1e6 : Number.NaN))
      : measured.sum.map((total) => (used.overview || seemsDensity ? Number.NaN : total));
  const columns = {
    mean: weighted.map((total, at) => rounded(total / (measured.measured[at] ?? 0), 9)),
    min: withData(measured, measured.min).map((value) => rounded(value, 12)),
    max: withData(measured, measured.max).map((value) => rounded(value, 12)),
    sum: withData(measured, sum),
  };
  const ofSum = {
    levels: "The sum means nothing for levels.",
    per_km2: "The sum is each value times the km² that it covers.",
    counts:
      "The sum takes each cell by the share of it that an area covers, and each cell on a line once.",
  };
  return {
    columns,
    meaning: [
      "The mean is weighted by area or length; min and max are of every cell touched.",
      ofSum[holds === "levels" || holds === "per_km2" ? holds : "counts"],
    ],
    previewed: Object.keys(columns).filter((name) => name !== "sum" || holds !== "levels"),
  };
}

const MAX_PREVIEWED_SHARES = 12;

function shares(measured: Measurements, majority: Float64Array, subject: Subject): Figures {
  const classes = sortedClasses(measured);
  const slugs = classes.map(([value]) => slugOf(subject.classNames?.[value] ?? ""));
  const isDistinct = !slugs.includes("") && new Set(slugs).size === slugs.length;
  const each = classes.map(([value, grounds], at) => ({
    name: `share_${isDistinct ? slugs[at] : String(value).replace("-", "minus_")}`,
    shares: grounds.map((ground, shape) => rounded(ground / (measured.measured[shape] ?? 0), 7)),
    total: grounds.reduce((sum, ground) => sum + ground, 0),
  }));
  const named = namedAs("majority_class", "majority", measured, subject);
  const largest = each.toSorted((a, b) => b.total - a.total).slice(0, MAX_PREVIEWED_SHARES);
  return {
    columns: {
      majority,
      ...named,
      ...Object.fromEntries(each.map(({ name, shares }) => [name, shares])),
    },
    meaning: ["Shares run from 0 to 1, by area or length, and any water is among the classes."],
    previewed: [Object.keys(named)[0] ?? "majority", ...largest.map(({ name }) => name)],
  };
}

/** A column of the names of the classes in another, if they have any. */
function namedAs(name: string, column: string, measured: Measurements, subject: Subject): Added {
  const cases = sortedClasses(measured).flatMap(([value]) => {
    const label = subject.classNames?.[value];
    return label ? `WHEN ${value} THEN ${literal(label)}` : [];
  });
  return cases.length > 0 ? { [name]: `CASE added.${column} ${cases.join(" ")} END` } : {};
}

function sortedClasses({ classes }: Measurements): [number, Float64Array][] {
  return [...classes].sort(([a], [b]) => a - b);
}

function withData({ measured }: Measurements, values: Float64Array): Float64Array {
  return values.map((value, at) => (measured[at] ? value : Number.NaN));
}

/** A scale and a weighting leave noise in the last digits. */
function rounded(value: number, digits: number): number {
  return Number.isInteger(value) ? value : Number(value.toPrecision(digits));
}

function slugOf(name: string): string {
  return name
    .toLowerCase()
    .split(/[^\p{L}\p{N}]+/u)
    .filter(Boolean)
    .join("_");
}
