import { inflateSync } from "node:zlib";
import { paint, type Stroke } from "./canvas.ts";

/** How a file's tiles are stored. A pixel is one byte, one 16-bit value, or four bytes. */
export interface Encoding {
  compression: number;
  /** Each value is stored as its difference from the one to its left. */
  differenced: boolean;
  bytesPerPixel: number;
  tileWidth: number;
  tileHeight: number;
}

const DEFLATE = [8, 32946];

export async function paintTile(
  stroke: Stroke & { bytes: Uint8Array; encoding: Encoding },
): Promise<number> {
  const { encoding, tile } = stroke;
  const { bytesPerPixel, tileWidth } = encoding;
  const { buffer, byteOffset, length } = await decompress(stroke.bytes, encoding);
  const count = tileWidth * tile.height;
  if (length < count * bytesPerPixel) throw new Error("a tile is cut short");
  const Narrow = bytesPerPixel === 2 ? Uint16Array<ArrayBufferLike> : Uint8Array<ArrayBufferLike>;
  const pixels =
    bytesPerPixel === 4
      ? new Int32Array(buffer, byteOffset, count)
      : new Int32Array(new Narrow(buffer, byteOffset, count));
  if (encoding.differenced) accumulate(pixels, encoding);
  return paint(stroke, pixels, tileWidth);
}

async function decompress(bytes: Uint8Array, encoding: Encoding): Promise<Uint8Array> {
  const { compression, tileWidth, tileHeight, bytesPerPixel } = encoding;
  if (DEFLATE.includes(compression)) {
    // Several times quicker than the JavaScript that geotiff.js inflates with.
    const size = tileWidth * tileHeight * bytesPerPixel;
    return inflateSync(bytes, { chunkSize: size + 64, maxOutputLength: size });
  }
  const { getDecoder } = await import("geotiff");
  const layout = { tileWidth, tileHeight, planarConfiguration: 1, bitsPerSample: 8, predictor: 1 };
  const decoder = await getDecoder(compression, layout);
  return new Uint8Array(await decoder.decode(new Uint8Array(bytes).buffer));
}

function accumulate(pixels: Int32Array, { tileWidth, bytesPerPixel }: Encoding): void {
  // Adding without each value's top bit keeps a carry out of the next value in the integer.
  const tops = bytesPerPixel === 2 ? 0x8000 : 0x80808080 | 0;
  for (let start = 0; start < pixels.length; start += tileWidth) {
    let sum = 0;
    for (let at = start; at < start + tileWidth; at++) {
      const change = pixels[at] ?? 0;
      sum = ((sum & ~tops) + (change & ~tops)) ^ ((sum ^ change) & tops);
      pixels[at] = sum;
    }
  }
}
