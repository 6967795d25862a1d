import { promisify } from "node:util";
import { inflate } from "node:zlib";
import { getDecoder } from "geotiff";
import { type Layout, type Samples, samplesOf } from "./samples.ts";

/** How a level's tiles are stored. */
export interface Encoding extends Layout {
  tileHeight: number;
  /** The rows that are compressed together: a tile's, or a strip's. */
  chunkHeight: number;
  compression: number;
  /** Tags that a compression needs. */
  codec: object;
  /** What a chunk that is left out holds: the no-data value, or NaN for zeros. */
  fill: number;
}

export interface StoredTile {
  /** Undefined for one that the file leaves out as empty. */
  chunks: (Uint8Array | undefined)[];
  /** Those that lie within the image. */
  rows: number;
}

const DEFLATE = [8, 32946];
const inflated = promisify(inflate);

/** A tile's values, row by row, with `encoding.samples` to a pixel. */
export async function decodeTile(tile: StoredTile, encoding: Encoding): Promise<Samples> {
  const { tileWidth, chunkHeight, samples, bits } = encoding;
  const rowBytes = Math.ceil((tileWidth * samples * bits) / 8);
  const parts = await Promise.all(
    tile.chunks.map(async (chunk, at) => {
      const length = rowBytes * Math.min(chunkHeight, tile.rows - at * chunkHeight);
      if (!chunk)
        return emptied(samplesOf(new Uint8Array(length), { ...encoding, predictor: 1 }), encoding);
      const bytes = await decompress(chunk, encoding, rowBytes * chunkHeight);
      if (bytes.length < length) throw new Error("a tile is cut short");
      return samplesOf(bytes.subarray(0, length), encoding);
    }),
  );
  return joined(parts);
}

function emptied(zeros: Samples, { fill }: Encoding): Samples {
  if (!fill) return zeros;
  zeros[0] = fill;
  // The tag may be one that the type cannot hold.
  return zeros.fill(zeros[0] === fill ? fill : 0);
}

function joined([first = new Uint8Array(), ...others]: Samples[]): Samples {
  if (others.length === 0) return first;
  const Type = first.constructor as new (length: number) => Samples;
  const whole = new Type(others.reduce((sum, { length }) => sum + length, first.length));
  for (const [at, part] of [first, ...others].entries()) whole.set(part, at * first.length);
  return whole;
}

/** Into memory of its own, which the caller may change. */
async function decompress(
  chunk: Uint8Array,
  encoding: Encoding,
  size: number,
): Promise<Uint8Array> {
  const { compression, tileWidth, chunkHeight, codec } = encoding;
  // Several times quicker than the JavaScript that geotiff.js inflates with, and on other threads.
  if (DEFLATE.includes(compression)) {
    const bytes = await inflated(chunk, { chunkSize: size + 64, maxOutputLength: size });
    return bytes.byteOffset % 8 === 0 ? bytes : new Uint8Array(bytes);
  }
  const layout = { tileWidth, tileHeight: chunkHeight, planarConfiguration: 1, bitsPerSample: 8 };
  const decoder = await getDecoder(compression, { ...layout, ...codec, predictor: 1 });
  return new Uint8Array(await decoder.decode(new Uint8Array(chunk).buffer));
}
