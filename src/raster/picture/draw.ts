import { Problem } from "../../base/problem.ts";
import { boxOfBoxes } from "../../geometry/boxes.ts";
import type { ImageLegend } from "../../wire/images.ts";
import type { Bbox } from "../../wire/values.ts";
import { type Canvas, createCanvas, paint } from "../canvas.ts";
import { type Dataset, openFiles, unreadable } from "../dataset.ts";
import { type Frame, frameOver, groundSize, MERCATOR_LATITUDE_LIMIT } from "../frame.ts";
import { extentOf, type Grid, gridOf, pointsOf } from "../grid.ts";
import type { Host } from "../host.ts";
import { type Mesh, meshOver, placeCells, tilesUnder } from "../mesh.ts";
import { type GeoTiffFile, saveFrame } from "../save-frame.ts";
import { checkPixelCount, type Size } from "../size.ts";
import { levelFor, type Tiff } from "../tiff/open.ts";
import { inOrder } from "../tiff/read-bands.ts";
import { cellMetresOf } from "../zonal/ground.ts";
import { colouringOf, isPhotograph } from "./photograph.ts";
import { colourValues, type Look, valuesOf } from "./values.ts";

export interface DrawTask {
  dataset: Dataset;
  /** Default: all of its one file. */
  bbox?: Bbox;
  /** On the longer side. */
  maxPixels: number;
  look: Look;
  /** Where to save the picture as a GeoTIFF too. */
  geoTiff?: GeoTiffFile;
}

export interface Drawing {
  frame: Frame;
  /** Red, green, blue and alpha in each integer's four bytes. */
  colours: Int32Array;
  legend?: ImageLegend;
  /** What had to be chosen. */
  notes: string[];
  /** Of the first file, in pixels. */
  size: Size;
  /** Undefined for a photograph. */
  cellMetres?: number;
}

/** Enough for a picture of the whole world. */
const CELLS_PER_SIDE = 96;
/** Fewer, and the map would blur one cell's colour into the next. */
const MIN_PIXELS = 1024;
const MAX_DRAWN_FILES = 100;

/** Draws any GeoTIFF, or a grid of them, for a web map: a photograph as it is, and values with a legend. */
export async function drawRaster(task: DrawTask, host: Host): Promise<Drawing> {
  const { dataset, look } = task;
  const { tiffs } = await openFiles(dataset, task.bbox ? [task.bbox] : [], host, MAX_DRAWN_FILES);
  const [first] = tiffs;
  if (!first) throw new Problem("unplaced_raster", `${dataset.name} has nothing there.`);
  const isPhoto = look.band === undefined && isPhotograph(first);
  const grid = gridOf(first, first.full, host);
  const { frame, shrinkage } = await frameFor(task, grid, isPhoto);
  const canvas = createCanvas(frame);
  const mesh = meshOver(frame, CELLS_PER_SIDE);

  const notes: string[] = [];
  for (const [at, tiff] of tiffs.entries()) {
    const drawing = { canvas, mesh, shrinkage, band: isPhoto ? undefined : (look.band ?? 0) };
    notes.push(...(await drawFile(tiff, drawing, host).catch(unreadable(dataset))));
    void host.progress(at + 1, tiffs.length);
  }
  const { pixels: colours } = canvas;
  const coloured = isPhoto ? { notes } : colourValues(colours, first, look);
  if (task.geoTiff)
    await saveFrame(frame, { bands: 4, data: new Uint8Array(colours.buffer) }, task.geoTiff);
  const { width, height } = first.full;
  const cellMetres = isPhoto ? undefined : await cellMetresOf(grid);
  return { frame, colours, size: { width, height }, cellMetres, ...coloured };
}

async function frameFor({ bbox: wanted, maxPixels }: DrawTask, grid: Grid, isPhoto: boolean) {
  const [west, south, east, north] = wanted ?? (await extentOf(grid)) ?? [0, 0, 0, 0];
  const limit = MERCATOR_LATITUDE_LIMIT;
  const bbox: Bbox = [west, Math.max(south, -limit), east, Math.min(north, limit)];
  if (!(west < east && bbox[1] < bbox[3])) {
    throw new Problem("unplaced_raster", "The file's coordinates cannot be put on a web map.");
  }
  const cells = wanted
    ? Math.max(...groundSize(bbox)) / (await cellMetresOf(grid))
    : Math.max(grid.width, grid.height);
  const enlarged = isPhoto ? cells : cells * Math.ceil(MIN_PIXELS / cells);
  return { frame: frameOver(bbox, Math.min(maxPixels, enlarged)), shrinkage: cells / maxPixels };
}

interface FileDrawing {
  canvas: Canvas;
  mesh: Mesh;
  shrinkage: number;
  /** The band whose values are painted. Undefined for a photograph. */
  band: number | undefined;
}

async function drawFile(tiff: Tiff, drawing: FileDrawing, host: Host): Promise<string[]> {
  const { canvas, mesh, shrinkage, band } = drawing;
  const level = levelFor(tiff, shrinkage);
  const grid = gridOf(tiff, level, host);
  const tiles = tilesUnder(await cellsOn(grid, mesh), level);
  const [left, top, right, bottom] = boxOfBoxes(
    tiles.map(({ left, top, width, height }) => [left, top, left + width, top + height]),
  );
  if (tiles.length > 0) checkPixelCount({ width: right - left, height: bottom - top });
  const { read, notes } =
    band === undefined
      ? await colouringOf(tiff, level, tiles)
      : { read: (index: number) => valuesOf(tiff, level, index, band), notes: [] };
  const blend = band === undefined ? "bytes" : "nearest";
  for await (const [tile, pixels] of inOrder(tiles, level, ({ index }) => read(index))) {
    paint({ canvas, tile, painter: 1, blend }, pixels, level.tileWidth);
  }
  return notes;
}

/** A grid in degrees may lie a whole turn from the frame, or wrap within it. */
async function cellsOn(grid: Grid, mesh: Mesh) {
  const turns = grid.isInDegrees ? [0, -360, 360] : [0];
  const placings = turns.map(async (turn) => {
    const nodes = Float64Array.from(mesh.nodes.flatMap(([lon, lat]) => [lon + turn, lat]));
    return placeCells(mesh, pointsOf(await grid.toPixels(nodes)));
  });
  return (await Promise.all(placings))
    .flat()
    .filter(({ corners }) => corners.flat().every(Number.isFinite));
}
