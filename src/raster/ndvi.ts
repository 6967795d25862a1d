import type { ImageLegend } from "../wire/images.ts";
import { EMPTY, isClear } from "./bands.ts";
import type { Frame } from "./frame.ts";
import { type Shape, visitPixels } from "./shapes.ts";

/** Fixed, so that a colour means the same on every date. Brown to green suits colour blindness. */
export const NDVI_LEGEND = {
  title: "NDVI",
  stops: [
    { value: -0.2, color: "#8c510a" },
    { value: 0, color: "#d8b365" },
    { value: 0.2, color: "#f6f0c8" },
    { value: 0.4, color: "#addd8e" },
    { value: 0.6, color: "#41ab5d" },
    { value: 0.8, color: "#0b6b3a" },
    { value: 1, color: "#00331b" },
  ],
} satisfies ImageLegend;

/** Null where no pixel of the shape was clear. */
export interface NdviStatistics {
  ndvi_mean: number | null;
  ndvi_median: number | null;
  ndvi_min: number | null;
  ndvi_max: number | null;
  ndvi_std: number | null;
  /** The pixels behind the figures. */
  pixels: number;
  /** Those as a share of the shape's pixels: the rest are cloud, shadow or gaps. */
  valid_share: number | null;
}

const STEPS = 500;

/** NaN for a gap, and under cloud or its shadow. */
export function ndviOf(nir: Int32Array, red: Int32Array, classes?: Int32Array): Float32Array {
  const ndvi = new Float32Array(nir.length);
  for (let pixel = 0; pixel < ndvi.length; pixel++) {
    const n = nir[pixel] ?? EMPTY;
    const r = red[pixel] ?? EMPTY;
    const isUsable = n !== EMPTY && r !== EMPTY && (!classes || isClear(classes[pixel]));
    ndvi[pixel] = isUsable ? (n - r) / (n + r) : Number.NaN;
  }
  return ndvi;
}

/** Sets red, green, blue and alpha in each integer's four bytes, and leaves NaN transparent. */
export function colourNdvi(ndvi: Float32Array, colours: Int32Array): void {
  const { stops } = NDVI_LEGEND;
  const table = Int32Array.from({ length: 2 * STEPS + 1 }, (_, step) => {
    const level = step / STEPS - 1;
    const low = stops.findLast(({ value }) => value <= level) ?? stops[0];
    const high = stops.find(({ value }) => value > level) ?? low;
    if (!low || !high) return 0;
    const share = low === high ? 0 : (level - low.value) / (high.value - low.value);
    const [from, to] = [
      Buffer.from(low.color.slice(1), "hex"),
      Buffer.from(high.color.slice(1), "hex"),
    ];
    const mixed = from.map((part, index) => Math.round(part + ((to[index] ?? 0) - part) * share));
    return Buffer.of(...mixed, 255).readInt32LE();
  });
  for (let pixel = 0; pixel < ndvi.length; pixel++) {
    const value = ndvi[pixel] ?? Number.NaN;
    if (!Number.isNaN(value)) colours[pixel] = table[Math.round((value + 1) * STEPS)] ?? 0;
  }
}

export function statisticsByShape(ndvi: Float32Array, frame: Frame, shapes: Shape[]) {
  const gathered = new Float32Array(ndvi.length);
  return shapes.map((shape) => {
    let [inside, valid] = [0, 0];
    visitPixels(shape, frame, (start, end) => {
      inside += end - start;
      for (let pixel = start; pixel < end && valid < gathered.length; pixel++) {
        const value = ndvi[pixel] ?? Number.NaN;
        if (!Number.isNaN(value)) gathered[valid++] = value;
      }
    });
    return summarise(gathered.subarray(0, valid).sort(), inside);
  });
}

function summarise(sorted: Float32Array, inside: number): NdviStatistics {
  const pixels = sorted.length;
  const at = (index: number) => sorted[index] ?? Number.NaN;
  let [sum, squares] = [0, 0];
  for (let index = 0; index < pixels; index++) {
    sum += at(index);
    squares += at(index) ** 2;
  }
  const mean = sum / pixels;
  const variance = Math.max(0, squares / pixels - mean ** 2);
  const rounded = (value: number) => (Number.isNaN(value) ? null : Number(value.toFixed(4)));
  return {
    ndvi_mean: rounded(mean),
    ndvi_median: rounded((at((pixels - 1) >> 1) + at(pixels >> 1)) / 2),
    ndvi_min: rounded(at(0)),
    ndvi_max: rounded(at(pixels - 1)),
    ndvi_std: rounded(Math.sqrt(variance)),
    pixels,
    valid_share: rounded(pixels / inside),
  };
}
