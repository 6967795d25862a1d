import { boxOf } from "../geometry/boxes.ts";
import { type Frame, type Point, pixelToDegrees } from "./frame.ts";

/**
 * A frame cut into cells. Only the cells' corners are reprojected exactly, and the pixels between
 * them by interpolation, which is a thousand times less work and a small part of a pixel out.
 */
export interface Mesh {
  /** The corners, in degrees. */
  nodes: Point[];
  cells: { area: Rectangle; nodes: Four<number> }[];
}

export interface Rectangle {
  left: number;
  top: number;
  width: number;
  height: number;
}

/** Top left, top right, bottom left, bottom right. */
type Four<Item> = [Item, Item, Item, Item];

/** Some pixels of the frame, and where their corners fall among a source's pixels. */
export interface Cell {
  area: Rectangle;
  corners: Four<Point>;
}

export function meshOver(frame: Frame, cellsPerSide: number): Mesh {
  const step = Math.ceil(Math.max(frame.width, frame.height) / cellsPerSide);
  const spans = (length: number) =>
    Array.from({ length: Math.ceil(length / step) }, (_, index) => ({
      start: index * step,
      length: Math.min(step, length - index * step),
    }));
  const [columns, rows] = [spans(frame.width), spans(frame.height)];
  const xs = [...columns.map(({ start }) => start), frame.width];
  const ys = [...rows.map(({ start }) => start), frame.height];
  const toDegrees = pixelToDegrees(frame);
  return {
    nodes: ys.flatMap((y) => xs.map((x) => toDegrees([x, y]))),
    cells: rows.flatMap((row, rowIndex) =>
      columns.map((column, columnIndex) => {
        const above = rowIndex * xs.length + columnIndex;
        const below = above + xs.length;
        const nodes: Four<number> = [above, above + 1, below, below + 1];
        const area = { left: column.start, top: row.start, width: column.length };
        return { area: { ...area, height: row.length }, nodes };
      }),
    ),
  };
}

/** `nodes` are the mesh's own, in a source's pixels. */
export function placeCells(mesh: Mesh, nodes: Point[]): Cell[] {
  const at = (index: number): Point => nodes[index] ?? [Number.NaN, Number.NaN];
  return mesh.cells.map(({ area, nodes: [a, b, c, d] }) => ({
    area,
    corners: [at(a), at(b), at(c), at(d)],
  }));
}

export interface Tiling {
  width: number;
  height: number;
  tileWidth: number;
  tileHeight: number;
}

export interface Tile extends Rectangle {
  /** Row by row from the top left, as in a TIFF. */
  index: number;
  cells: Cell[];
}

/** The tiles of a source that these cells draw on. */
export function tilesUnder(cells: Cell[], tiling: Tiling): Tile[] {
  const { width, height, tileWidth, tileHeight } = tiling;
  const tiles = new Map<number, Tile>();
  const firstEdge = (from: number, size: number) => Math.floor(Math.max(0, from) / size) * size;
  for (const cell of cells) {
    const [x0, y0, x1, y1] = boxOf(cell.corners);
    if (x0 >= width || y0 >= height) continue;
    for (let top = firstEdge(y0, tileHeight); top < Math.min(y1, height); top += tileHeight) {
      for (let left = firstEdge(x0, tileWidth); left < Math.min(x1, width); left += tileWidth) {
        const index = (top / tileHeight) * Math.ceil(width / tileWidth) + left / tileWidth;
        const tile = tiles.get(index) ?? {
          index,
          left,
          top,
          width: Math.min(tileWidth, width - left),
          height: Math.min(tileHeight, height - top),
          cells: [],
        };
        tile.cells.push(cell);
        tiles.set(index, tile);
      }
    }
  }
  return [...tiles.values()];
}
