import { GeoTIFF, type GeoTIFFImage } from "geotiff";
import { request } from "../../outbound/request.ts";
import type { Encoding } from "../../raster/decode.ts";
import type { Point } from "../../raster/frame.ts";
import { georeferenceOf, overviewFor } from "../../raster/georeference.ts";
import type { Tiling } from "../../raster/mesh.ts";

/** Makes an address readable. `refused` is an earlier result that the store has just turned down. */
export type Sign = (href: string, refused?: string) => Promise<string>;

export interface Access {
  sign?: Sign;
  signal: AbortSignal;
}

/** One size of a remote Cloud Optimized GeoTIFF. */
export interface Level extends Tiling {
  epsg: number;
  encoding: Encoding;
  pixelMetres: number;
  toPixel(world: Point): Point;
  /** Still compressed. Undefined for a tile that the file leaves out as empty. */
  readTile(index: number): Promise<Buffer | undefined>;
}

type ReadRange = (offset: number, length: number) => Promise<Buffer>;

/** One block holds every directory and tile index of most files. */
const HEADER_BLOCK = 16_384;
const MAX_HEADER_BYTES = 4e6;
const MAX_TILE_BYTES = 32e6;

/** Reads the header, and picks the coarsest level that serves a picture of that resolution. */
export async function openLevel(
  href: string,
  metresPerPixel: number,
  access: Access,
): Promise<Level> {
  const read = rangeReader(href, access);
  const tiff = await GeoTIFF.fromSource(headerSource(read));
  const place = georeferenceOf(await tiff.getImage());
  if (!place?.epsg) throw new Error("it has no coordinate system");
  const { image, scale, fromFullSize } = await overviewFor(tiff, metresPerPixel / place.pixelSize);
  const encoding = await encodingOf(image, tiff.littleEndian);
  return {
    epsg: place.epsg,
    encoding,
    pixelMetres: place.pixelSize / scale,
    width: image.getWidth(),
    height: image.getHeight(),
    tileWidth: encoding.tileWidth,
    tileHeight: encoding.tileHeight,
    toPixel: (world) => fromFullSize(place.toPixel(world)),
    async readTile(index) {
      const [offset, length] = await Promise.all([
        image.fileDirectory.loadValueIndexed("TileOffsets", index),
        image.fileDirectory.loadValueIndexed("TileByteCounts", index),
      ]);
      if (Number(length) > MAX_TILE_BYTES) throw new Error("a tile is too large");
      return length ? read(Number(offset), Number(length)) : undefined;
    },
  };
}

async function encodingOf(image: GeoTIFFImage, littleEndian: boolean): Promise<Encoding> {
  const [tileWidth, tileHeight] = [image.getTileWidth(), image.getTileHeight()];
  const bytesPerPixel = image.getBytesPerPixel();
  const layout = `${image.getSamplesPerPixel()}×${image.getBitsPerSample()}`;
  const isReadable =
    image.isTiled &&
    tileWidth * tileHeight * bytesPerPixel <= MAX_TILE_BYTES &&
    (layout === "1×8" ||
      (layout === "1×16" && littleEndian) ||
      (layout === "4×8" && image.planarConfiguration === 1));
  if (!isReadable) throw new Error(`its layout, ${layout} bits, is not one that can be read`);
  const compression = image.fileDirectory.getValue("Compression") ?? 1;
  const differenced = (await image.fileDirectory.loadValue("Predictor")) === 2;
  return { compression, differenced, bytesPerPixel, tileWidth, tileHeight };
}

/** Errors never hold the address, since its query is a signature. */
function rangeReader(href: string, { sign, signal }: Access): ReadRange {
  return async (offset, length) => {
    const options = { signal, headers: { range: `bytes=${offset}-${offset + length - 1}` } };
    const url = (await sign?.(href)) ?? href;
    let reply = await request(url, options);
    if (reply.status === 403 && sign) reply = await request(await sign(href, url), options);
    if (reply.status === 416) return Buffer.alloc(0);
    if (reply.status !== 206) throw new Error(`HTTP ${reply.status}`);
    return reply.body;
  };
}

/** geotiff.js asks for a header a few bytes at a time. */
function headerSource(read: ReadRange): Parameters<typeof GeoTIFF.fromSource>[0] {
  const blocks = new Map<number, Promise<Buffer>>();
  const block = (index: number) => {
    const reading = blocks.get(index) ?? read(index * HEADER_BLOCK, HEADER_BLOCK);
    blocks.set(index, reading);
    return reading;
  };
  let bytesAsked = 0;
  async function fetchSlice({ offset, length }: { offset: number; length: number }) {
    // Also ends a chain of directories that loops.
    bytesAsked += length;
    if (bytesAsked > MAX_HEADER_BYTES) throw new Error("its header is damaged");
    const first = Math.floor(offset / HEADER_BLOCK);
    const count = Math.ceil((offset + length) / HEADER_BLOCK) - first;
    const parts = await Promise.all(Array.from({ length: count }, (_, i) => block(first + i)));
    const start = offset - first * HEADER_BLOCK;
    const bytes = Buffer.concat(parts).subarray(start, start + length);
    return { offset, length, data: new Uint8Array(bytes).buffer };
  }
  return {
    fetchSlice,
    fetch: (slices) => Promise.all(slices.map(async (slice) => (await fetchSlice(slice)).data)),
    fileSize: null,
    close: async () => {},
  };
}
