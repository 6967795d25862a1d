import type { ImageView } from "../wire/images.ts";
import type { Canvas } from "./canvas.ts";
import { maskOf, type Shape } from "./shapes.ts";

export type BandName = "red" | "green" | "blue" | "nir";

export const BANDS_OF_VIEW = {
  true_color: ["red", "green", "blue"],
  false_color: ["nir", "red", "green"],
  ndvi: ["nir", "red"],
} as const satisfies Record<ImageView, BandName[]>;

/** What was read for one picture. */
export type Bands =
  /** Red, green, blue and near-infrared as the four bytes of each pixel. */
  | { type: "bytes"; canvas: Canvas }
  | {
      type: "reflectance";
      /** In ten-thousandths, plus the scene's offset. Only the bands that the view needs. */
      canvases: Partial<Record<BandName, Canvas>>;
      /** By scene. Its pixels settle it, since the catalogue is sometimes wrong. */
      mayHaveOffset: boolean[];
      /** Sentinel-2's scene classification. */
      classes: Canvas;
    };

const REFLECTANCE_OFFSET = 1000;

const BYTE_SHIFTS = { red: 0, green: 8, blue: 16, nir: 24 };

/** No data, defective, cloud shadow, medium and high cloud, and cirrus. */
const UNCLEAR_CLASSES = [0, 1, 3, 8, 9, 10].reduce((set, value) => set | (1 << value), 0);

/** With the offset in them, values this low would be impossibly dark. */
const WELL_BELOW_OFFSET = 800;
const MANY = 0.01;

export function isClear(classes: Canvas, pixel: number): boolean {
  return ((UNCLEAR_CLASSES >> (classes.pixels[pixel] ?? 0)) & 1) === 0;
}

/** The share of the shapes that is seen clear of cloud and its shadow. */
export function clearShare({ classes, shapes }: { classes: Canvas; shapes: Shape[] }): number {
  return shareOf(maskOf(shapes, classes.frame), (pixel) => isClear(classes, pixel));
}

export function shareOf(mask: Uint8Array, holds: (pixel: number) => boolean): number {
  let [inside, holding] = [0, 0];
  for (let pixel = 0; pixel < mask.length; pixel++) {
    if (!mask[pixel]) continue;
    inside++;
    if (holds(pixel)) holding++;
  }
  return holding / inside;
}

/** A band's value at each pixel, with any offset removed; -1 where there is none. */
export function bandReaders(bands: Bands): (name: BandName) => (pixel: number) => number {
  if (bands.type === "bytes") {
    const { pixels } = bands.canvas;
    return (name) => {
      const shift = BYTE_SHIFTS[name];
      return (pixel) => (pixels[pixel] ? ((pixels[pixel] ?? 0) >> shift) & 255 : -1);
    };
  }
  const canvases = Object.values(bands.canvases);
  const offsets = bands.mayHaveOffset.map((may, scene) =>
    may && !canvases.some((canvas) => manyLieLow(canvas, scene + 1)) ? REFLECTANCE_OFFSET : 0,
  );
  return (name) => {
    const canvas = bands.canvases[name];
    if (!canvas) throw new Error(`The ${name} band was not read.`);
    const { pixels, painters } = canvas;
    return (pixel) => {
      const value = pixels[pixel];
      return value ? Math.max(0, value - (offsets[(painters[pixel] ?? 0) - 1] ?? 0)) : -1;
    };
  };
}

function manyLieLow({ pixels, painters }: Canvas, painter: number): boolean {
  let [all, low] = [0, 0];
  for (let pixel = 0; pixel < pixels.length; pixel++) {
    if (painters[pixel] !== painter) continue;
    all++;
    if ((pixels[pixel] ?? 0) < WELL_BELOW_OFFSET) low++;
  }
  return low > all * MANY;
}
