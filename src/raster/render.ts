import { writeFile } from "node:fs/promises";
import type { ImageView } from "../wire/images.ts";
import {
  BANDS_OF_VIEW,
  type BandName,
  type Bands,
  bandReaders,
  isClear,
  shareOf,
} from "./bands.ts";
import { type Frame, MERCATOR_EPSG, mercatorPlacement } from "./frame.ts";
import { type NdviStatistics, ndviColours, statisticsByShape } from "./ndvi.ts";
import { maskOf, type Shape } from "./shapes.ts";
import { type TiffImage, writeGeoTiff } from "./write-geotiff.ts";

export interface RenderTask {
  frame: Frame;
  bands: Bands;
  view: ImageView;
  shapes: Shape[];
  geoTiff: { file: string; description: string; copyright: string };
}

export interface Rendering {
  /** Red, green, blue and alpha in each integer's four bytes. */
  colours: Int32Array;
  /** The share of the area that has pixels. */
  coverage: number;
  /** The share of it under cloud or cloud shadow, where that is known. */
  cloudCover?: number;
  /** For NDVI: one for each shape. */
  statistics?: NdviStatistics[];
}

/** The reflectance, in ten-thousandths, that is drawn at full brightness. */
const BRIGHTEST = { red: 3500, green: 3500, blue: 3500, nir: 6000 };
const GAMMA = 1.6;

/** Colours the bands on a scale that never depends on the scene, and writes the GeoTIFF. */
export async function render(task: RenderTask): Promise<Rendering> {
  const { frame, bands, view, shapes } = task;
  const { width, height } = frame;
  const reader = bandReaders(bands);
  const colours = new Int32Array(new SharedArrayBuffer(width * height * 4));
  const needed = BANDS_OF_VIEW[view].map(reader);
  const isSeen = (pixel: number) => needed.every((band) => band(pixel) >= 0);
  const classes = bands.type === "reflectance" ? bands.classes : undefined;

  let image: TiffImage = { width, height, bands: 4, data: new Uint8Array(colours.buffer) };
  let statistics: NdviStatistics[] | undefined;
  if (view === "ndvi") {
    const [nir, red, colourOf] = [reader("nir"), reader("red"), ndviColours()];
    const ndvi = new Float32Array(colours.length);
    for (let pixel = 0; pixel < ndvi.length; pixel++) {
      const n = nir(pixel);
      const r = red(pixel);
      const usable = n >= 0 && r >= 0 && (!classes || isClear(classes, pixel));
      const value = usable ? (n - r) / (n + r) : Number.NaN;
      ndvi[pixel] = value;
      colours[pixel] = colourOf(value);
    }
    image = { width, height, bands: 1, data: ndvi };
    statistics = statisticsByShape(ndvi, frame, shapes);
  } else {
    const channel = (name: BandName) => (classes ? toned(reader(name), name) : reader(name));
    const [first, second, third] = BANDS_OF_VIEW[view];
    const [red, green, blue] = [channel(first), channel(second), channel(third)];
    for (let pixel = 0; pixel < colours.length; pixel++) {
      const colour = red(pixel) | (green(pixel) << 8) | (blue(pixel) << 16);
      if (colour >= 0) colours[pixel] = colour | (255 << 24);
    }
  }

  const { file, ...labels } = task.geoTiff;
  const placement = mercatorPlacement(frame);
  await writeFile(file, writeGeoTiff(image, { epsg: MERCATOR_EPSG, placement, ...labels }));
  const mask = maskOf(shapes, frame);
  return {
    colours,
    statistics,
    coverage: shareOf(mask, isSeen),
    cloudCover: classes && shareOf(mask, (pixel) => isSeen(pixel) && !isClear(classes, pixel)),
  };
}

/** Reflectance as a byte. An empty pixel stays -1. */
function toned(band: (pixel: number) => number, name: BandName): (pixel: number) => number {
  const brightest = BRIGHTEST[name];
  const curve = Uint8Array.from({ length: brightest + 1 }, (_, value) =>
    Math.round(255 * (value / brightest) ** (1 / GAMMA)),
  );
  return (pixel) => {
    const value = band(pixel);
    return value < 0 ? -1 : (curve[Math.min(value, brightest)] ?? 0);
  };
}
