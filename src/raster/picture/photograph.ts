import { rgb, type TypedArrayWithDimensions } from "geotiff";
import type { Tile } from "../mesh.ts";
import { decodeTile } from "../tiff/decode.ts";
import type { Level } from "../tiff/level.ts";
import type { Tiff } from "../tiff/open.ts";
import { readBands } from "../tiff/read-bands.ts";

interface Colouring {
  /** A tile, with red, green, blue and alpha in each integer's four bytes. */
  read(index: number): Promise<Int32Array>;
  notes: string[];
}

type Convert = (values: TypedArrayWithDimensions) => ArrayLike<number>;

/** By TIFF's number for each way of storing colour other than red, green and blue. */
const CONVERSIONS: Record<number, Convert> = {
  5: rgb.fromCMYK,
  6: rgb.fromYCbCr,
  8: rgb.fromCIELab,
};
const SHOWN = [0, 1, 2];
const SAMPLED_TILES = 12;

export function isPhotograph({ bands }: Tiff): boolean {
  return bands.length >= 3;
}

/** Of the first three bands. Those that are not bytes are stretched over their usual range. */
export async function colouringOf(tiff: Tiff, level: Level, tiles: Tile[]): Promise<Colouring> {
  const { encoding } = level;
  const convert = CONVERSIONS[tiff.photometric];
  if (convert) return { read: (index) => converted(level, index, convert), notes: [] };
  const count = tiff.bands.length;
  const isBytes = encoding.bits === 8 && encoding.format === 1;
  const isMissing = (value: number) => Number.isNaN(value) || value === tiff.nodata;

  const notes: string[] = [];
  // Near-infrared is often tagged as alpha. A real alpha band is nearly all clear or opaque.
  const extra = isBytes && count === 4 ? await sample(level, tiles, [3]) : [];
  const hasAlpha =
    extra.filter((value) => value === 0 || value === 255).length > extra.length * 0.9;
  if (count > SHOWN.length && !hasAlpha)
    notes.push(`Of ${count} bands, the first three are shown.`);
  let [low, high] = [0, 255];
  if (!isBytes) {
    const values = (await sample(level, tiles, SHOWN)).filter((value) => !isMissing(value));
    const sorted = Float64Array.from(values).sort();
    [low = 0, high = 0] = [0.02, 0.98].map((share) => sorted[Math.floor(sorted.length * share)]);
    const [from, to] = [low, high].map((value) => Number(value.toPrecision(4)));
    notes.push(`Values from ${from} to ${to} are drawn from dark to bright.`);
  }

  async function read(index: number): Promise<Int32Array> {
    const bands = await readBands(level, index, hasAlpha ? [...SHOWN, 3] : SHOWN);
    const [red = [], green = [], blue = [], alpha] = bands;
    const bytes = new Uint8ClampedArray(red.length * 4);
    const gain = 255 / (high - low || 1);
    for (let pixel = 0; pixel < red.length; pixel++) {
      const r = red[pixel] ?? 0;
      const g = green[pixel] ?? 0;
      const b = blue[pixel] ?? 0;
      const opacity = alpha?.[pixel] ?? 255;
      if (!opacity || (isMissing(r) && isMissing(g) && isMissing(b))) continue;
      bytes[pixel * 4] = (r - low) * gain;
      bytes[pixel * 4 + 1] = (g - low) * gain;
      bytes[pixel * 4 + 2] = (b - low) * gain;
      bytes[pixel * 4 + 3] = opacity;
    }
    return new Int32Array(bytes.buffer);
  }
  return { read, notes };
}

async function converted(level: Level, index: number, convert: Convert) {
  const stored = await level.readTile(index);
  const values = await decodeTile(stored, level.encoding);
  const colours = convert(Object.assign(values, { width: level.tileWidth, height: stored.rows }));
  const [shown] = level.mask ? await readBands(level.mask, index, [0]) : [];
  return Int32Array.from({ length: colours.length / 3 }, (_, pixel) => {
    const channel = (at: number) => (colours[pixel * 3 + at] ?? 0) << (8 * at);
    return shown?.[pixel] === 0 ? 0 : channel(0) | channel(1) | channel(2) | (255 << 24);
  });
}

async function sample(level: Level, tiles: Tile[], bands: number[]): Promise<number[]> {
  const spacing = Math.ceil(tiles.length / SAMPLED_TILES);
  const values: number[] = [];
  for (const { index, width } of tiles.filter((_, at) => at % spacing === 0)) {
    for (const band of await readBands(level, index, bands)) {
      const step = 2 * Math.floor(band.length / 20_000) + 1;
      for (let at = 0; at < band.length; at += step) {
        if (at % level.tileWidth < width) values.push(band[at] ?? Number.NaN);
      }
    }
  }
  return values;
}
