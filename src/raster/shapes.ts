import { type Path, partsOf, pathsOf, polygonsOf } from "../geometry/shapes.ts";
import { degreesToPixel, type Frame, type Point } from "./frame.ts";

export type Shape = GeoJSON.Geometry | null;

/** Pixels `start` up to `end`, counted row by row through the frame. */
type Visit = (start: number, end: number) => void;

/**
 * Visits the pixels whose centres lie in a shape's polygons. A point, a line, or a polygon too
 * small to hold a centre gets the pixels that it touches.
 */
export function visitPixels(shape: Shape, frame: Frame, visit: Visit): void {
  const toPixel = degreesToPixel(frame);
  const place = (path: Path) => path.map(toPixel);
  const filled = polygonsOf(shape).map((rings) => fill(rings.map(place), frame, visit));
  if (filled.includes(true)) return;
  const paths = partsOf(shape).flatMap(pathsOf);
  const touched = new Set(paths.flatMap((path) => trace(place(path), frame)));
  for (const pixel of touched) visit(pixel, pixel + 1);
}

/** 1 inside the shapes' polygons. With no polygon among them, 1 all over the frame. */
export function maskOf({ shapes, frame }: { shapes: Shape[]; frame: Frame }): Uint8Array {
  const mask = new Uint8Array(frame.width * frame.height);
  for (const shape of shapes) {
    if (polygonsOf(shape).length === 0) continue;
    visitPixels(shape, frame, (start, end) => mask.fill(1, start, end));
  }
  return mask.includes(1) ? mask : mask.fill(1);
}

/** Scan lines, by the even-odd rule. Whether any pixel was inside. */
function fill(rings: Point[][], { width, height }: Frame, visit: Visit): boolean {
  const firstCentre = (from: number, limit: number) =>
    Math.min(limit, Math.max(0, Math.ceil(from - 0.5)));
  const crossings = new Map<number, number[]>();
  for (const ring of rings) {
    ring.forEach(([x1, y1], index) => {
      const [x0, y0] = ring.at(index - 1) ?? [x1, y1];
      const end = firstCentre(Math.max(y0, y1), height);
      for (let row = firstCentre(Math.min(y0, y1), height); row < end; row++) {
        const columns = crossings.get(row) ?? [];
        columns.push(firstCentre(x0 + ((x1 - x0) * (row + 0.5 - y0)) / (y1 - y0), width));
        crossings.set(row, columns);
      }
    });
  }
  let any = false;
  for (const [row, columns] of crossings) {
    columns.sort((a, b) => a - b);
    for (let index = 0; index < columns.length; index += 2) {
      const [from = 0, to = 0] = [columns[index], columns[index + 1]];
      if (from >= to) continue;
      visit(row * width + from, row * width + to);
      any = true;
    }
  }
  return any;
}

/** The frame is drawn around its shapes, so a vertex on its far edge belongs to the last pixel. */
function trace(line: Point[], { width, height }: Frame): number[] {
  const within = (value: number, limit: number) =>
    Math.min(limit - 1, Math.max(0, Math.floor(value)));
  return line.flatMap(([x1, y1], index) => {
    const [x0, y0] = line[index - 1] ?? [x1, y1];
    const steps = Math.max(1, Math.ceil(Math.hypot(x1 - x0, y1 - y0) * 2));
    return Array.from({ length: steps }, (_, step) => {
      const along = (step + 1) / steps;
      return within(y0 + (y1 - y0) * along, height) * width + within(x0 + (x1 - x0) * along, width);
    });
  });
}
