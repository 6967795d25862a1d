import { Problem } from "../../base/problem.ts";
import { type Dataset, unreadable } from "../dataset.ts";
import type { Host } from "../host.ts";
import type { Rights } from "../tiff/bands.ts";
import { inOrder, readBands } from "../tiff/read-bands.ts";
import { CellList } from "./cells.ts";
import { cellAreas, groundOf, roughArea } from "./ground.ts";
import { type FilePlan, type Plan, planReading } from "./plan.ts";
import { AREA, POINT, readShapes, type Shape } from "./shapes.ts";
import { addAmounts, addClasses, createTally, HUGE, type Reading, type Tally } from "./tally.ts";

export interface MeasureTask {
  /** Files of one WKB after another. Polygons must be valid. */
  shapes: string[];
  dataset: Dataset;
  /** The same in larger cells, for vast shapes or too many cells. */
  coarser?: Dataset;
  /** From 0. */
  band: number;
  isClassed: boolean;
  /** A negative number is no data. */
  isCount?: boolean;
  /** Whether an overview may stand in for a large area. Never for a sum. */
  mayShrink: boolean;
  /** Writes the last shape's cells that are above zero to this Parquet file. */
  cellsFile?: string;
}

export interface Measurements extends Tally {
  dimensions: Int8Array;
  /** Each shape's own square metres, metres or points. */
  ground: Float64Array;
  /** The largest cells that were read. */
  cellMetres: number;
  rights: Rights | undefined;
  /** Other cells than the finest, and a number that was taken for no data unasked. */
  used: { coarser: boolean; overview: boolean; standIn: boolean; marker?: number };
}

/** Shapes of this much ground gain little from fine cells, and would need hundreds of megabytes. */
const VAST_KM2 = { total: 500_000, mean: 500 };

const LERC = 34887;

/** Totals a raster under each shape, with each cell counted by how much of it the shape covers. */
export async function measureShapes(task: MeasureTask, host: Host): Promise<Measurements> {
  const shapes = (await Promise.all(task.shapes.map(readShapes))).flat();
  const { plan, dataset } = await choosePlan(shapes, task, host);
  const files = plan.files.filter(({ runs }) => runs.tiles.size > 0);
  const tally = createTally(shapes.length);
  const cells = task.cellsFile ? new CellList(task.cellsFile, shapes.length - 1) : undefined;
  const total = files.reduce((sum, { runs }) => sum + runs.tiles.size, 0);
  let done = 0;
  const advance = () => void host.progress(++done, total);
  let marker: number | undefined;
  for (const file of files) {
    const tallying = { task, shapes, tally, cells, advance };
    marker = (await tallyFile(file, tallying).catch(unreadable(dataset))).marker ?? marker;
  }
  await cells?.write(files[0]?.grid);
  return {
    ...tally,
    dimensions: Int8Array.from(shapes, ({ dimension }) => dimension),
    ground: Float64Array.from(shapes, (shape, at) =>
      plan.isWithin[at] && shape.dimension !== POINT ? (tally.reached[at] ?? 0) : groundOf(shape),
    ),
    cellMetres: Math.max(0, ...files.map(({ cellMetres }) => cellMetres)),
    rights: plan.files[0]?.tiff.rights,
    used: {
      coarser: dataset !== task.dataset,
      overview: files.some(({ tiff, level }) => level !== tiff.full),
      standIn: plan.hasStandIns,
      marker,
    },
  };
}

async function choosePlan(shapes: Shape[], task: MeasureTask, host: Host) {
  const { coarser, mayShrink } = task;
  const planFor = async (dataset: Dataset): Promise<{ plan: Plan; dataset: Dataset }> => ({
    plan: await planReading(shapes, { dataset, mayShrink }, host),
    dataset,
  });
  if (!coarser) return planFor(task.dataset);
  const km2 = shapes.reduce((sum, shape) => sum + roughArea(shape), 0) / 1e6;
  if (km2 > VAST_KM2.total && km2 / shapes.length > VAST_KM2.mean) return planFor(coarser);
  return planFor(task.dataset).catch((error) =>
    error instanceof Problem && error.kind === "too_large"
      ? planFor(coarser)
      : Promise.reject(error),
  );
}

interface Tallying {
  task: MeasureTask;
  shapes: Shape[];
  tally: Tally;
  cells: CellList | undefined;
  advance(): void;
}

async function tallyFile(
  { tiff, level, grid, runs }: FilePlan,
  tallying: Tallying,
): Promise<Reading> {
  const { task, shapes, tally, cells } = tallying;
  const { scale = 1, offset = 0 } = tiff.bands[task.band] ?? {};
  // geotiff.js drops the mask in which LERC keeps NaN, and gives zeros.
  const { compression, format } = level.encoding;
  if (compression === LERC && format === 3 && Number.isNaN(tiff.nodata)) {
    throw new Error("its LERC compression hides which cells have no data");
  }
  const least = task.isCount ? -offset / scale : -HUGE;
  const reading: Reading = { nodata: tiff.nodata, scale, offset, least };
  const add = task.isClassed ? addClasses : addAmounts;
  const areaAt = await cellAreas(grid, runs.window());
  const { tileWidth } = level;
  const tiles = [...runs.tiles].sort(([a], [b]) => a - b);
  const read = inOrder(tiles, level, ([index]) => readBands(level, index, [task.band]));
  for await (const [[index, { numbers, weights, end }], [values = new Uint8Array()]] of read) {
    const [left, top] = runs.cornerOf(index);
    for (let at = 0; at < end; at += 4) {
      const shape = numbers[at] ?? 0;
      const start = numbers[at + 1] ?? 0;
      const length = numbers[at + 2] ?? 0;
      const weight = weights[at + 3] ?? 0;
      const column = left + (start % tileWidth);
      const row = top + Math.floor(start / tileWidth);
      const isArea = shapes[shape]?.dimension === AREA;
      const ground = isArea ? weight * areaAt(column + length / 2, row + 0.5) : weight;
      const run = { shape, start, length, share: isArea ? weight : 1, ground };
      add(tally, values, reading, run);
      if (cells?.shape === shape) cells.add(values, reading, run, column, row);
    }
    tallying.advance();
  }
  return reading;
}
