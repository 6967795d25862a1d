import type { ImageView } from "../wire/images.ts";
import { BANDS_OF_VIEW, type BandName, type Bands, bandReader, EMPTY, isClear } from "./bands.ts";
import type { Frame } from "./frame.ts";
import { colourNdvi, type NdviStatistics, ndviOf, statisticsByShape } from "./ndvi.ts";
import { type GeoTiffFile, saveFrame } from "./save-frame.ts";
import { maskOf, type Shape } from "./shapes.ts";
import type { TiffImage } from "./tiff/write.ts";

export interface RenderTask {
  frame: Frame;
  bands: Bands;
  view: ImageView;
  shapes: Shape[];
  geoTiff: GeoTiffFile;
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
const OPAQUE = 255 << 24;

/** Colours the bands on a scale that never depends on the scene, and writes the GeoTIFF. */
export async function render(task: RenderTask): Promise<Rendering> {
  const { frame, bands, view, shapes } = task;
  const { width, height } = frame;
  const read = bandReader(bands);
  const classes = bands.type === "reflectance" ? bands.classes.pixels : undefined;
  const colours = new Int32Array(new SharedArrayBuffer(width * height * 4));
  const gaps = new Uint8Array(colours.length);
  const readNotingGaps = (name: BandName) => markGaps(read(name), gaps);

  let image: TiffImage = { width, height, bands: 4, data: new Uint8Array(colours.buffer) };
  let statistics: NdviStatistics[] | undefined;
  if (view === "ndvi") {
    const ndvi = ndviOf(readNotingGaps("nir"), readNotingGaps("red"), classes);
    colourNdvi(ndvi, colours);
    image = { width, height, bands: 1, data: ndvi };
    statistics = statisticsByShape(ndvi, frame, shapes);
  } else {
    BANDS_OF_VIEW[view].forEach((name, channel) => {
      const curve = classes ? curveOf(BRIGHTEST[name], GAMMA) : curveOf(255, 1);
      addChannel(colours, channel, readNotingGaps(name), curve);
    });
    for (let pixel = 0; pixel < colours.length; pixel++) {
      colours[pixel] = gaps[pixel] ? 0 : (colours[pixel] ?? 0) | OPAQUE;
    }
  }

  await saveFrame(frame, image, task.geoTiff);
  return { colours, statistics, ...sharesOf(maskOf(task), gaps, classes) };
}

function markGaps(band: Int32Array, gaps: Uint8Array): Int32Array {
  for (let pixel = 0; pixel < band.length; pixel++) if (band[pixel] === EMPTY) gaps[pixel] = 1;
  return band;
}

/** A byte for each value up to the brightest. */
function curveOf(brightest: number, gamma: number): Uint8Array {
  return Uint8Array.from({ length: brightest + 1 }, (_, value) =>
    Math.round(255 * (value / brightest) ** (1 / gamma)),
  );
}

function addChannel(colours: Int32Array, channel: number, band: Int32Array, curve: Uint8Array) {
  for (let pixel = 0; pixel < band.length; pixel++) {
    const level = curve[Math.max(0, Math.min(band[pixel] ?? 0, curve.length - 1))] ?? 0;
    colours[pixel] = (colours[pixel] ?? 0) | (level << (channel * 8));
  }
}

function sharesOf(mask: Uint8Array, gaps: Uint8Array, classes: Int32Array | undefined) {
  let [inside, seen, clouded] = [0, 0, 0];
  for (let pixel = 0; pixel < mask.length; pixel++) {
    if (!mask[pixel]) continue;
    inside++;
    if (gaps[pixel]) continue;
    seen++;
    if (classes && !isClear(classes[pixel])) clouded++;
  }
  return { coverage: seen / inside, cloudCover: classes && clouded / inside };
}
