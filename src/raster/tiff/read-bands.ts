import { decodeTile } from "./decode.ts";
import type { Level } from "./level.ts";
import type { Samples } from "./samples.ts";

/** Those bands of a tile, each row by row. What the file's mask hides is NaN. */
export async function readBands(level: Level, index: number, bands: number[]): Promise<Samples[]> {
  const { encoding, mask, alphaBand } = level;
  const decoded = async (from: Level, band?: number) =>
    decodeTile(await from.readTile(index, band), from.encoding);
  if (mask && (mask.tileWidth !== level.tileWidth || mask.tileHeight !== level.tileHeight)) {
    throw new Error("its mask is laid out unlike its image");
  }
  const together = encoding.samples > 1 && decoded(level);
  const bandOf = async (band: number) =>
    together ? everyNth(await together, band, encoding.samples) : decoded(level, band);
  const [shown, ...planes] = await Promise.all([
    mask ? decoded(mask) : alphaBand && bandOf(alphaBand),
    ...bands.map(bandOf),
  ]);
  return shown ? planes.map((plane) => hidden(plane, shown)) : planes;
}

function everyNth(values: Samples, first: number, step: number): Samples {
  const band = values.slice(0, values.length / step);
  for (let at = 0; at < band.length; at++) band[at] = values[at * step + first] ?? 0;
  return band;
}

function hidden(values: Samples, shown: Samples): Samples {
  const masked = new Float64Array(values);
  for (let at = 0; at < masked.length; at++) if (!shown[at]) masked[at] = Number.NaN;
  return masked;
}

const MAX_BYTES_AHEAD = 64e6;
const MAX_TILES_AHEAD = 16;

/** Reads several tiles at once but gives them in order, so that totals come out the same each time. */
export async function* inOrder<Item, Read>(
  items: Item[],
  { encoding: { tileWidth, tileHeight, samples, bits } }: Level,
  read: (item: Item) => Promise<Read>,
): AsyncGenerator<[Item, Read]> {
  const bytes = (tileWidth * tileHeight * samples * bits) / 8;
  const ahead = Math.max(1, Math.min(MAX_TILES_AHEAD, Math.floor(MAX_BYTES_AHEAD / bytes)));
  const start = (item: Item) => {
    const reading = read(item);
    // It is awaited in its turn, and may fail before that.
    reading.catch(() => {});
    return reading;
  };
  const pending = items.slice(0, ahead).map(start);
  for (const [at, item] of items.entries()) {
    const result = (await pending.shift()) as Read;
    pending.push(...items.slice(at + ahead, at + ahead + 1).map(start));
    yield [item, result];
  }
}
