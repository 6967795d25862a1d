import pLimit from "p-limit";
import { messageOf } from "../../base/problem.ts";
import { boxOf } from "../../geometry/boxes.ts";
import { pacedLimit } from "../../outbound/pace.ts";
import { type Canvas, createCanvas } from "../../raster/canvas.ts";
import { type Frame, groundSize, metresPerPixel, type Point } from "../../raster/frame.ts";
import {
  type Cell,
  type Mesh,
  meshOver,
  placeCells,
  type Rectangle,
  type Tile,
  tilesUnder,
} from "../../raster/mesh.ts";
import { quickWorkers } from "../../raster/pool.ts";
import { projectionOf } from "../../raster/projection.ts";
import { type Access, openLevel, type PlacedLevel } from "./cog.ts";

/** Counts tiles, over any number of mosaics. */
export interface Tally {
  expect(tiles: number): void;
  advance(): void;
}

export interface MosaicRequest extends Access {
  frame: Frame;
  /** Of files that cover as much of the frame, the earlier is preferred. */
  hrefs: string[];
  /** 4 for four bands of a byte; 1 or 2 for a single band. */
  bytesPerPixel: number;
  /** Blends between pixels, which suits a picture but not a measurement or a class. */
  smooth: boolean;
  tally?: Tally;
}

export interface Contribution {
  pixels: number;
  pixelMetres: number;
  /** Why some or all of the file could not be read. */
  fault?: string;
}

export interface Mosaic {
  canvas: Canvas;
  /** One for each of `hrefs`. */
  files: Contribution[];
}

interface Layer {
  painter: number;
  level: PlacedLevel;
  contribution: Contribution;
  /** The mesh's cells that touch the file. */
  cells: Cell[];
  /** Those that lie wholly inside it. */
  covered: Rectangle[];
  tilesRead: Set<number>;
}

/** Interpolating across a cell this wide is out by less than a metre, short of the Arctic. */
const WIDEST_CELL_METRES = 4000;
const MIN_CELLS = 16;
const REQUESTS_AT_ONCE = 32;
/** Keeps the workers busy, with room for another user's tiles between ours. */
const PAINTS_AT_ONCE = 4;

/**
 * Reprojects remote files into one frame, reading only the tiles that show. A file that fails
 * leaves its fault and a gap, which others fill where they overlap it.
 */
export async function readMosaic(request: MosaicRequest): Promise<Mosaic> {
  const { frame, hrefs, signal, tally, smooth } = request;
  const [requests, paints] = [pacedLimit(REQUESTS_AT_ONCE), pLimit(PAINTS_AT_ONCE)];
  const files: Contribution[] = hrefs.map(() => ({ pixels: 0, pixelMetres: 0 }));
  const blame = (contribution: Contribution) => (error: unknown) => {
    contribution.fault ??= messageOf(error);
    return undefined;
  };

  const opening = files.map((contribution, index) =>
    requests(() => openLevel(hrefs[index] ?? "", metresPerPixel(frame), request)).catch(
      blame(contribution),
    ),
  );
  const canvas = createCanvas(frame);
  const cellsPerSide = Math.max(...groundSize(frame.bbox)) / WIDEST_CELL_METRES;
  const mesh = meshOver(frame, Math.max(MIN_CELLS, cellsPerSide));
  const layers = layersOf(await Promise.all(opening), files, mesh, request.bytesPerPixel);
  const blend = !smooth ? "nearest" : request.bytesPerPixel === 4 ? "bytes" : "value";

  async function draw(layer: Layer, tile: Tile, turn: Promise<unknown>): Promise<void> {
    const { level, painter, contribution } = layer;
    const stored = await requests(() => level.readTile(tile.index));
    await turn;
    if (!stored.chunks.some(Boolean)) return;
    const painted = await paints(() => {
      signal.throwIfAborted();
      const stroke = { canvas, tile, painter, blend, stored, encoding: level.encoding } as const;
      return quickWorkers.run("paintTile", stroke);
    });
    contribution.pixels += painted;
  }

  let wanted = mesh.cells.map(({ area }) => area);
  for (;;) {
    signal.throwIfAborted();
    const round = plan(layers, wanted);
    if (round.length === 0) break;
    // Every file is fetched at once, but painted in turn, so that overlaps come out the same.
    let turn: Promise<unknown> = Promise.resolve();
    for (const { layer, tiles } of round) {
      tally?.expect(tiles.length);
      const drawing = tiles.map((tile) =>
        draw(layer, tile, turn).then(() => tally?.advance(), blame(layer.contribution)),
      );
      turn = Promise.all([turn, ...drawing]);
    }
    await turn;
    if (files.reduce((sum, { pixels }) => sum + pixels, 0) === canvas.pixels.length) break;
    const gaps = await quickWorkers.run("findGaps", { canvas, areas: wanted });
    wanted = wanted.filter((_, index) => gaps[index]);
  }
  return { canvas, files };
}

/** The files that opened, those that cover most first. */
function layersOf(
  levels: (PlacedLevel | undefined)[],
  files: Contribution[],
  mesh: Mesh,
  bytesPerPixel: number,
): Layer[] {
  const projected = new Map<string, Point[] | undefined>();
  const layers = files.flatMap((contribution, index): Layer[] => {
    const level = levels[index];
    if (!level) return [];
    if (!projected.has(level.crs)) {
      const projection = projectionOf(level.crs);
      projected.set(level.crs, projection && mesh.nodes.map(projection.fromDegrees));
    }
    const nodes = projected.get(level.crs);
    const { samples, bits, format } = level.encoding;
    const hasBands = format === 1 && samples * bits === bytesPerPixel * 8 && bits <= 16;
    if (!nodes || !hasBands) {
      contribution.fault = nodes ? "it has other bands" : "its coordinate system is not known";
      return [];
    }
    contribution.pixelMetres = level.pixelMetres;
    const cells: Cell[] = [];
    const covered: Rectangle[] = [];
    for (const cell of placeCells(mesh, nodes.map(level.toPixel))) {
      const [x0, y0, x1, y1] = boxOf(cell.corners);
      if (x1 > 0 && y1 > 0 && x0 < level.width && y0 < level.height) cells.push(cell);
      if (x0 >= 0 && y0 >= 0 && x1 <= level.width && y1 <= level.height) covered.push(cell.area);
    }
    return [{ painter: index + 1, level, contribution, cells, covered, tilesRead: new Set() }];
  });
  return layers.sort((a, b) => b.covered.length - a.covered.length);
}

/** The unread tiles that should fill these areas, if each file has pixels wherever it lies. */
function plan(layers: Layer[], wanted: Rectangle[]): { layer: Layer; tiles: Tile[] }[] {
  const open = new Set(wanted);
  return layers.flatMap((layer) => {
    const tiles = tilesUnder(layer.cells, layer.level).filter(
      ({ index, cells }) => !layer.tilesRead.has(index) && cells.some(({ area }) => open.has(area)),
    );
    if (tiles.length === 0) return [];
    for (const { index } of tiles) layer.tilesRead.add(index);
    for (const area of layer.covered) open.delete(area);
    return [{ layer, tiles }];
  });
}
