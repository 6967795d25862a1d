import type { GeoTIFF, GeoTIFFImage } from "geotiff";
import { type Canvas, paint } from "./canvas.ts";
import { type Cell, type Rectangle, tilesUnder } from "./mesh.ts";

export interface FileTask {
  file: string;
  /** Which of the file's images to draw. */
  index: number;
  canvas: Canvas;
  cells: Cell[];
}

interface Colouring {
  read(area: Rectangle): Promise<Int32Array>;
  notes: string[];
}

const [WHITE_IS_ZERO, PALETTE, RGB] = [0, 3, 2];
const PIXELS_AT_ONCE = 2 ** 22;
const SAMPLED_BLOCKS = 6;

/** Draws any GeoTIFF in colour, a block at a time. Returns notes on what it had to choose. */
export async function paintFile({ file, index, canvas, cells }: FileTask): Promise<string[]> {
  const { fromFile } = await import("geotiff");
  const tiff: GeoTIFF = await fromFile(file);
  try {
    const [full, image] = [await tiff.getImage(), await tiff.getImage(index)];
    const [width, height] = [image.getWidth(), image.getHeight()];
    // Whole tiles or strips, so that none is decoded twice.
    const tileWidth = image.getTileWidth() * Math.ceil(1024 / image.getTileWidth());
    const rows = Math.min(1024, PIXELS_AT_ONCE / tileWidth);
    const tileHeight = image.getTileHeight() * Math.ceil(rows / image.getTileHeight());
    const tiles = tilesUnder(cells, { width, height, tileWidth, tileHeight });
    const { read, notes } = await colouringOf(image, full.getGDALNoData(), tiles);
    const blend = photometricOf(image) === PALETTE ? "nearest" : "bytes";
    for (const tile of tiles)
      paint({ canvas, tile, painter: 1, blend }, await read(tile), tile.width);
    return notes;
  } finally {
    await tiff.close();
  }
}

function photometricOf(image: GeoTIFFImage): number {
  return image.fileDirectory.getValue("PhotometricInterpretation") ?? RGB;
}

const windowOf = ({ left, top, width, height }: Rectangle) => [
  left,
  top,
  left + width,
  top + height,
];

async function colouringOf(
  image: GeoTIFFImage,
  nodata: number | null,
  blocks: Rectangle[],
): Promise<Colouring> {
  const count = image.getSamplesPerPixel();
  const photometric = photometricOf(image);
  const isEncoded = photometric === WHITE_IS_ZERO || photometric > RGB;
  const isBytes = image.getBitsPerSample() === 8 && image.getSampleFormat() === 1;
  const shown = count >= 3 ? [0, 1, 2] : [0];
  const samplesOf = (area: Rectangle, samples: number[]) =>
    image.readRasters({ window: windowOf(area), samples, interleave: true });
  const isMissing = (value: number) =>
    Number.isNaN(value) || (nodata !== null && Math.fround(value) === Math.fround(nodata));

  const spacing = Math.ceil(blocks.length / SAMPLED_BLOCKS);
  const sample = async (samples: number[]) => {
    const values: number[] = [];
    for (const block of blocks.filter((_, index) => index % spacing === 0)) {
      const read = await samplesOf(block, samples);
      const step = 3 * Math.floor(read.length / 60_000) + 1;
      for (let at = 0; at < read.length; at += step) values.push(read[at] ?? Number.NaN);
    }
    return values;
  };

  const notes: string[] = [];
  // Near-infrared is often tagged as alpha. A real alpha band is nearly all clear or opaque.
  const mayBeAlpha = isBytes && !isEncoded && count === shown.length + 1;
  const extra = mayBeAlpha ? await sample([count - 1]) : [];
  const hasAlpha =
    extra.filter((value) => value === 0 || value === 255).length > extra.length * 0.9;
  if (count > shown.length && !hasAlpha && !isEncoded) {
    notes.push(`Of ${count} bands, ${count >= 3 ? "the first three are" : "the first is"} shown.`);
  }
  let [low, high] = [0, 255];
  if (!isBytes && !isEncoded) {
    const sorted = Float64Array.from((await sample(shown)).filter((v) => !isMissing(v))).sort();
    const quantile = (share: number) => sorted[Math.floor(sorted.length * share)] ?? 0;
    [low, high] = [quantile(0.02), quantile(0.98)];
    const [from, to] = [low, high].map((value) => Number(value.toPrecision(4)));
    notes.push(`Values from ${from} to ${to} are drawn from dark to bright.`);
  }

  async function read(area: Rectangle): Promise<Int32Array> {
    const samples = hasAlpha ? [...shown, count - 1] : shown;
    const values = await samplesOf(area, isEncoded ? [0] : samples);
    const rgb = isEncoded && (await image.readRGB({ window: windowOf(area), interleave: true }));
    const stride = isEncoded ? 1 : samples.length;
    const next = stride >= 3 ? 1 : 0;
    const bytes = new Uint8ClampedArray(area.width * area.height * 4);
    for (let pixel = 0; pixel < area.width * area.height; pixel++) {
      let missing = true;
      for (let band = 0; band < 3; band++) {
        const value = values[pixel * stride + band * next] ?? 0;
        missing &&= isMissing(value);
        const level = rgb ? rgb[pixel * 3 + band] : ((value - low) * 255) / (high - low || 1);
        bytes[pixel * 4 + band] = level ?? 0;
      }
      const alpha = hasAlpha ? (values[pixel * stride + stride - 1] ?? 0) : 255;
      if (missing || alpha === 0) bytes.fill(0, pixel * 4, pixel * 4 + 3);
      else bytes[pixel * 4 + 3] = alpha;
    }
    return new Int32Array(bytes.buffer);
  }
  return { read, notes };
}
