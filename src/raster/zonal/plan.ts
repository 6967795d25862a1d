import { Problem } from "../../base/problem.ts";
import { type Dataset, openFiles } from "../dataset.ts";
import { type Grid, gridOf } from "../grid.ts";
import type { Host } from "../host.ts";
import type { Level } from "../tiff/level.ts";
import { levelFor, type Tiff } from "../tiff/open.ts";
import { cellMetresOf, roughArea } from "./ground.ts";
import { placeShapes } from "./place.ts";
import { Runs } from "./runs.ts";
import type { Shape } from "./shapes.ts";

/** What to read of one file. */
export interface FilePlan {
  tiff: Tiff;
  level: Level;
  grid: Grid;
  runs: Runs;
  cellMetres: number;
}

export interface Plan {
  files: FilePlan[];
  /** 1 for each shape that lies wholly on one file. */
  isWithin: Uint8Array;
  hasStandIns: boolean;
}

/** In the tiles that one call decodes. All of GHS-POP at 30″ is just under it. */
const MAX_CELLS = 1e9;
/** Where an overview may stand in, the shapes cover about this many of its cells at most. */
const MAX_FINE_CELLS = 100e6;
/** A projection's scale changes little in this distance, so one area serves a run of cells. */
const MAX_RUN_METRES = 50_000;

/** Finds the cells that each shape covers, and refuses too many, before any is read. */
export async function planReading(
  shapes: Shape[],
  { dataset, mayShrink }: { dataset: Dataset; mayShrink: boolean },
  host: Host,
): Promise<Plan> {
  const boxes = shapes.flatMap(({ parts }) => parts.map(({ box }) => box));
  const { tiffs, hasStandIns } = await openFiles(dataset, boxes, host);
  const squareMetres = shapes.reduce((sum, shape) => sum + roughArea(shape), 0);
  const plan: Plan = { files: [], isWithin: new Uint8Array(shapes.length), hasStandIns };
  let cells = 0;
  for (const tiff of tiffs) {
    const { full } = tiff;
    const fineMetres = await cellMetresOf(gridOf(tiff, full, host));
    const covered = Math.min(
      squareMetres / fineMetres ** 2,
      full.width * full.height * tiffs.length,
    );
    const shrinkage = 2 ** Math.ceil(Math.log2(covered / MAX_FINE_CELLS) / 2);
    const level = mayShrink ? levelFor(tiff, shrinkage) : full;
    const cellMetres = (fineMetres * full.width) / level.width;
    const grid = gridOf(tiff, level, host);
    const runs = new Runs(
      level,
      grid.isInDegrees ? level.width : Math.ceil(MAX_RUN_METRES / cellMetres),
      (count) => {
        if (cells + count * level.tileWidth * level.tileHeight > MAX_CELLS)
          throw tooManyCells(dataset);
      },
    );
    runs.count = plan.files.at(-1)?.runs.count ?? 0;
    await placeShapes(shapes, grid, runs, plan.isWithin);
    cells += runs.tiles.size * level.tileWidth * level.tileHeight;
    plan.files.push({ tiff, level, grid, runs, cellMetres });
  }
  return plan;
}

function tooManyCells({ name }: Dataset): Problem {
  const detail = `That would read more than a billion cells of ${name}. Take fewer or smaller shapes at a time.`;
  return new Problem("too_large", detail);
}
