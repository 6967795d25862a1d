import type { ImageView } from "../wire/images.ts";
import type { Canvas } from "./canvas.ts";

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
      /** In ten-thousandths, plus any offset. Only the bands that the view needs. */
      canvases: Partial<Record<BandName, Canvas>>;
      /** By scene. Its pixels settle it, since the catalogue is sometimes wrong. */
      mayHaveOffset: boolean[];
      /** Sentinel-2's scene classification. */
      classes: Canvas;
    };

/** Stands for a pixel with no value. */
export const EMPTY = -1;

const BYTE_SHIFTS = { red: 0, green: 8, blue: 16, nir: 24 };

/** No data, defective, cloud shadow, medium and high cloud, and cirrus. */
const UNCLEAR_CLASSES = [0, 1, 3, 8, 9, 10].reduce((set, value) => set | (1 << value), 0);

const REFLECTANCE_OFFSET = 1000;
/** With the offset in them, values this low would be impossibly dark. */
const WELL_BELOW_OFFSET = 800;
const MANY = 0.01;

export function isClear(sceneClass: number | undefined): boolean {
  return ((UNCLEAR_CLASSES >> (sceneClass ?? 0)) & 1) === 0;
}

/** The share of the masked area that is seen clear of cloud and its shadow. */
export function clearShare(classes: Canvas, mask: Uint8Array): number {
  let [inside, clear] = [0, 0];
  for (let pixel = 0; pixel < mask.length; pixel++) {
    if (!mask[pixel]) continue;
    inside++;
    if (isClear(classes.pixels[pixel])) clear++;
  }
  return clear / inside;
}

/** Gives a band's values, with any offset removed. */
export function bandReader(bands: Bands): (name: BandName) => Int32Array {
  if (bands.type === "bytes") return (name) => byteOfEach(bands.canvas.pixels, BYTE_SHIFTS[name]);
  const canvases = Object.values(bands.canvases);
  const offsets = bands.mayHaveOffset.map((may, scene) =>
    may && !canvases.some((canvas) => manyLieLow(canvas, scene + 1)) ? REFLECTANCE_OFFSET : 0,
  );
  return (name) => {
    const canvas = bands.canvases[name];
    if (!canvas) throw new Error(`The ${name} band was not read.`);
    return withoutOffsets(canvas, [0, ...offsets]);
  };
}

function byteOfEach(pixels: Int32Array, shift: number): Int32Array {
  const band = new Int32Array(pixels.length);
  for (let pixel = 0; pixel < band.length; pixel++) {
    const value = pixels[pixel];
    band[pixel] = value ? (value >> shift) & 255 : EMPTY;
  }
  return band;
}

function withoutOffsets({ pixels, painters }: Canvas, byPainter: number[]): Int32Array {
  const band = new Int32Array(pixels.length);
  for (let pixel = 0; pixel < band.length; pixel++) {
    const value = pixels[pixel];
    band[pixel] = value ? Math.max(0, value - (byPainter[painters[pixel] ?? 0] ?? 0)) : EMPTY;
  }
  return band;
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
