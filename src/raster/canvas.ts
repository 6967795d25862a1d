import type { Frame } from "./frame.ts";
import type { Rectangle, Tile } from "./mesh.ts";

/** Pixels in memory that threads share. Each is one integer: four bytes, or a single value. */
export interface Canvas {
  frame: Frame;
  /** 0 is empty, here and in every source. */
  pixels: Int32Array;
  /** Which source painted each pixel, counted from 1. */
  painters: Uint16Array;
}

/** Between a source's pixels: take the nearest, blend each byte, or blend the whole value. */
export type Blend = "nearest" | "bytes" | "value";

export interface Stroke {
  canvas: Canvas;
  tile: Tile;
  painter: number;
  blend: Blend;
}

export function createCanvas(frame: Frame): Canvas {
  const count = frame.width * frame.height;
  return {
    frame,
    pixels: new Int32Array(new SharedArrayBuffer(count * 4)),
    painters: new Uint16Array(new SharedArrayBuffer(count * 2)),
  };
}

/** Fills the empty pixels whose centres fall on the tile, and counts them. */
export function paint(stroke: Stroke, source: Int32Array, stride: number): number {
  let painted = 0;
  for (const { area, corners } of stroke.tile.cells) {
    const [[ax, ay], [bx, by], [cx, cy], [dx, dy]] = corners;
    for (let row = 0; row < area.height; row++) {
      const down = (row + 0.5) / area.height;
      const x = ax + (cx - ax) * down;
      const y = ay + (cy - ay) * down;
      const stepX = (bx + (dx - bx) * down - x) / area.width;
      const stepY = (by + (dy - by) * down - y) / area.width;
      const start = (area.top + row) * stroke.canvas.frame.width + area.left;
      painted += paintRun(stroke, source, stride, start, area.width, x, y, stepX, stepY);
    }
  }
  return painted;
}

/** The hot loop, so it takes plain numbers. */
function paintRun(
  { canvas: { pixels, painters }, tile, painter, blend }: Stroke,
  source: Int32Array,
  stride: number,
  start: number,
  length: number,
  fromX: number,
  fromY: number,
  stepX: number,
  stepY: number,
): number {
  const { left, top, width, height } = tile;
  const [blends, bytewise] = [blend !== "nearest", blend === "bytes"];
  let painted = 0;
  for (let index = 0; index < length; index++) {
    const x = fromX + stepX * (index + 0.5) - left;
    const y = fromY + stepY * (index + 0.5) - top;
    if (!(x >= 0 && x < width && y >= 0 && y < height) || pixels[start + index] !== 0) continue;
    let value = 0;
    if (blends) {
      // In 256ths of a pixel from the first pixel's centre. The tile's edge is not blended across.
      const u = Math.max(0, ((x * 256) | 0) - 128);
      const v = Math.max(0, ((y * 256) | 0) - 128);
      const at = (v >> 8) * stride + (u >> 8);
      const right = (u >> 8) + 1 < width ? 1 : 0;
      const below = (v >> 8) + 1 < height ? stride : 0;
      const a = source[at] ?? 0;
      const b = source[at + right] ?? 0;
      const c = source[at + below] ?? 0;
      const d = source[at + below + right] ?? 0;
      if (a !== 0 && b !== 0 && c !== 0 && d !== 0) {
        value = bytewise
          ? mixBytes(mixBytes(a, b, u & 255), mixBytes(c, d, u & 255), v & 255)
          : mixValues(mixValues(a, b, u & 255), mixValues(c, d, u & 255), v & 255);
      }
    }
    if (value === 0) value = source[(y | 0) * stride + (x | 0)] ?? 0;
    if (value === 0) continue;
    pixels[start + index] = value;
    painters[start + index] = painter;
    painted++;
  }
  return painted;
}

function mixValues(a: number, b: number, share: number): number {
  return (a * (256 - share) + b * share + 128) >> 8;
}

/** Two bytes at a time, each with a spare byte above it for the product. */
function mixBytes(a: number, b: number, share: number): number {
  const rest = 256 - share;
  const even = Math.imul(a & 0xff00ff, rest) + Math.imul(b & 0xff00ff, share) + 0x800080;
  const odd = Math.imul((a >> 8) & 0xff00ff, rest) + Math.imul((b >> 8) & 0xff00ff, share);
  return ((even >> 8) & 0xff00ff) | ((odd + 0x800080) & ~0xff00ff);
}

/** For each area, whether any of its pixels is still empty. */
export function findGaps({ canvas, areas }: { canvas: Canvas; areas: Rectangle[] }): boolean[] {
  return areas.map(({ left, top, width, height }) => {
    for (let row = top; row < top + height; row++) {
      const start = row * canvas.frame.width + left;
      if (canvas.pixels.subarray(start, start + width).includes(0)) return true;
    }
    return false;
  });
}
