import { paint, type Stroke } from "./canvas.ts";
import { decodeTile, type Encoding, type StoredTile } from "./tiff/decode.ts";

/** For pixels of one whole number, or of four bytes. */
export async function paintTile(
  stroke: Stroke & { stored: StoredTile; encoding: Encoding },
): Promise<number> {
  const { stored, encoding } = stroke;
  const values = await decodeTile(stored, encoding);
  const pixels =
    encoding.samples === 4
      ? new Int32Array(values.buffer, values.byteOffset, values.length / 4)
      : new Int32Array(values);
  return paint(stroke, pixels, encoding.tileWidth);
}
