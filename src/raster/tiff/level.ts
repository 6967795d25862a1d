import type { GeoTIFFImage } from "geotiff";
import type { Tiling } from "../mesh.ts";
import { hasAlphaMask } from "./bands.ts";
import type { Encoding, StoredTile } from "./decode.ts";

/** Gives fewer bytes at the end of the file. */
export type ReadRange = (offset: number, length: number) => Promise<Uint8Array>;

/** One size of a TIFF's image. Where it is in strips, several of them make one tile. */
export interface Level extends Tiling {
  encoding: Encoding;
  /** Still compressed. `band` matters only where each band is stored apart. */
  readTile(index: number, band?: number): Promise<StoredTile>;
  /** Zero where there is no data. */
  mask?: Level;
  /** The band that is zero where there is no data. */
  alphaBand?: number;
}

const MAX_TILE_BYTES = 256e6;
const PIXELS_IN_JOINED_STRIPS = 2 ** 18;
/** GDAL leaves a few bytes between chunks. */
const MAX_GAP_BYTES = 64;
const BAND_BY_BAND = 2;

export async function levelOf(image: GeoTIFFImage, read: ReadRange, fill: number): Promise<Level> {
  const { fileDirectory: tags, isTiled } = image;
  const [width, height] = [image.getWidth(), image.getHeight()];
  const [tileWidth, chunkHeight] = [image.getTileWidth(), image.getTileHeight()];
  const joined = isTiled ? 1 : Math.ceil(PIXELS_IN_JOINED_STRIPS / (width * chunkHeight));
  const tileHeight = isTiled ? chunkHeight : Math.min(height, chunkHeight * joined);
  const isApart = image.planarConfiguration === BAND_BY_BAND;
  const encoding: Encoding = {
    tileWidth,
    tileHeight,
    chunkHeight,
    samples: isApart ? 1 : image.getSamplesPerPixel(),
    bits: image.getBitsPerSample(),
    format: image.getSampleFormat(),
    littleEndian: image.littleEndian,
    compression: tags.getValue("Compression") ?? 1,
    predictor: (await tags.loadValue("Predictor")) ?? 1,
    codec: {
      JPEGTables: tags.getValue("JPEGTables"),
      LercParameters: tags.getValue("LercParameters"),
    },
    fill,
  };
  if (!((tileWidth * tileHeight * encoding.samples * encoding.bits) / 8 <= MAX_TILE_BYTES)) {
    throw new Error(`it is stored in pieces of over ${MAX_TILE_BYTES / 1e6} MB, not in tiles`);
  }
  const across = Math.ceil(width / tileWidth);
  const chunksInBand = across * Math.ceil(height / chunkHeight);

  async function locate(chunk: number): Promise<Range> {
    const [offset, length] = await Promise.all([
      tags.loadValueIndexed(isTiled ? "TileOffsets" : "StripOffsets", chunk),
      tags.loadValueIndexed(isTiled ? "TileByteCounts" : "StripByteCounts", chunk),
    ]);
    if (!(Number(length) <= MAX_TILE_BYTES)) throw new Error("its index of tiles is damaged");
    return { offset: Number(offset), length: Number(length) };
  }

  async function readTile(index: number, band = 0): Promise<StoredTile> {
    const rows = Math.min(tileHeight, height - Math.floor(index / across) * tileHeight);
    const first = (isApart ? band * chunksInBand : 0) + index * joined;
    const chunks = Array.from({ length: Math.ceil(rows / chunkHeight) }, (_, at) => first + at);
    return { rows, chunks: await readAll(await Promise.all(chunks.map(locate)), read) };
  }
  return {
    width,
    height,
    tileWidth,
    tileHeight,
    encoding,
    readTile,
    alphaBand: hasAlphaMask(image) ? 1 : undefined,
  };
}

interface Range {
  offset: number;
  length: number;
}

/** In one read, if they lie together. A length of 0 marks a chunk that is left out as empty. */
async function readAll(ranges: Range[], read: ReadRange): Promise<StoredTile["chunks"]> {
  const present = ranges.filter(({ length }) => length > 0);
  let [start, end, needed] = [Infinity, 0, 0];
  for (const { offset, length } of present) {
    [start, end] = [Math.min(start, offset), Math.max(end, offset + length)];
    needed += length + MAX_GAP_BYTES;
  }
  if (needed > 2 * MAX_TILE_BYTES) throw new Error("its index of tiles is damaged");
  const whole = present.length > 0 && end - start <= needed && (await read(start, end - start));
  return Promise.all(
    ranges.map(({ offset, length }) => {
      if (length === 0) return undefined;
      return whole ? whole.subarray(offset - start, offset - start + length) : read(offset, length);
    }),
  );
}
