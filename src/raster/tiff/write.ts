import { deflateSync } from "node:zlib";

/** geotiff.js writes neither tiles nor compression, and takes seconds over a large image. */
export interface TiffImage {
  width: number;
  height: number;
  /** One, or four: red, green, blue and alpha. */
  bands: 1 | 4;
  data: Uint8Array | Uint16Array | Float32Array | Float64Array;
}

export interface GeoTiffOptions {
  /** A projected system, or 4326. */
  epsg: number;
  placement: { left: number; top: number; across: number; down: number };
  overviews?: TiffImage[];
  tileSize?: number;
  description?: string;
  copyright?: string;
}

type Field = [tag: number, values: Uint8Array | Uint16Array | Uint32Array | Float64Array];

/** TIFF's type numbers, by the bytes in a value: text, short, long and double. */
const FIELD_TYPES: Record<number, number> = { 1: 2, 2: 3, 4: 4, 8: 12 };
const HEADER = Buffer.from([0x49, 0x49, 42, 0, 8, 0, 0, 0]);

const shorts = (...values: number[]) => Uint16Array.from(values);
const text = (value: string) => Buffer.from(`${value}\0`);
const bytesOf = (values: ArrayBufferView) =>
  Buffer.from(values.buffer, values.byteOffset, values.byteLength);

/** Tiled and deflated, with every directory ahead of the pixels so that it reads well by range. */
export function writeGeoTiff(image: TiffImage, options: GeoTiffOptions): Buffer {
  const { overviews = [], tileSize = 512 } = options;
  const pages = [image, ...overviews].map((page, index) => {
    const tiles = compressTiles(page, tileSize);
    const offsets = new Uint32Array(tiles.length);
    const fields: Field[] = [
      [254, Uint32Array.of(index === 0 ? 0 : 1)], // NewSubfileType
      [324, offsets], // TileOffsets
      [325, Uint32Array.from(tiles, (tile) => tile.length)], // TileByteCounts
      ...layoutFields(page, tileSize),
      ...(index === 0 ? geoFields(options) : []),
    ];
    return { tiles, offsets, fields, size: directory(fields, 0, true).length };
  });

  let position = pages.reduce((total, { size }) => total + size, HEADER.length);
  for (const { tiles, offsets } of pages) {
    tiles.forEach((tile, index) => {
      offsets[index] = position;
      position += tile.length;
    });
  }
  position = HEADER.length;
  const directories = pages.map((page) => {
    position += page.size;
    return directory(page.fields, position - page.size, page === pages.at(-1));
  });
  return Buffer.concat([HEADER, ...directories, ...pages.flatMap(({ tiles }) => tiles)]);
}

function layoutFields({ width, height, bands, data }: TiffImage, tileSize: number): Field[] {
  const perBand = (value: number) => new Uint16Array(bands).fill(value);
  const isFloat = data.BYTES_PER_ELEMENT >= 4;
  const fields: Field[] = [
    [256, Uint32Array.of(width)], // ImageWidth
    [257, Uint32Array.of(height)], // ImageLength
    [258, perBand(data.BYTES_PER_ELEMENT * 8)], // BitsPerSample
    [259, shorts(8)], // Compression: Deflate
    [262, shorts(bands === 4 ? 2 : 1)], // PhotometricInterpretation: RGB or grey
    [277, shorts(bands)], // SamplesPerPixel
    [284, shorts(1)], // PlanarConfiguration: interleaved
    [317, shorts(isFloat ? 1 : 2)], // Predictor
    [322, shorts(tileSize)], // TileWidth
    [323, shorts(tileSize)], // TileLength
    [339, perBand(isFloat ? 3 : 1)], // SampleFormat
  ];
  if (bands === 4) fields.push([338, shorts(2)]); // ExtraSamples: alpha
  if (isFloat) fields.push([42113, text("nan")]); // GDAL_NODATA
  return fields;
}

function geoFields({ epsg, placement, description, copyright }: GeoTiffOptions): Field[] {
  const { left, top, across, down } = placement;
  const [model, key] = epsg === 4326 ? [2, 2048] : [1, 3072];
  const fields: Field[] = [
    [33550, Float64Array.of(across, down, 0)], // ModelPixelScale
    [33922, Float64Array.of(0, 0, 0, left, top, 0)], // ModelTiepoint
    // GeoKeyDirectory: the kind of system, a pixel is an area, and the system's code.
    [34735, shorts(1, 1, 0, 3, 1024, 0, 1, model, 1025, 0, 1, 1, key, 0, 1, epsg)],
  ];
  if (description) fields.push([270, text(description)]);
  if (copyright) fields.push([33432, text(copyright)]);
  return fields;
}

/** The entries, then the values too long to fit in them. The next directory follows at once. */
function directory(fields: Field[], position: number, isLast: boolean): Buffer {
  const entries = Buffer.alloc(2 + fields.length * 12 + 4);
  const parts: Buffer[] = [entries];
  let end = position + entries.length;
  entries.writeUInt16LE(fields.length);
  for (const [index, [tag, values]] of fields.toSorted(([a], [b]) => a - b).entries()) {
    const at = 2 + index * 12;
    const bytes = bytesOf(values);
    entries.writeUInt16LE(tag, at);
    entries.writeUInt16LE(FIELD_TYPES[values.BYTES_PER_ELEMENT] ?? 0, at + 2);
    entries.writeUInt32LE(values.length, at + 4);
    if (bytes.length <= 4) bytes.copy(entries, at + 8);
    else {
      entries.writeUInt32LE(end, at + 8);
      parts.push(bytes, Buffer.alloc(bytes.length % 2));
      end += bytes.length + (bytes.length % 2);
    }
  }
  entries.writeUInt32LE(isLast ? 0 : end, entries.length - 4);
  return Buffer.concat(parts);
}

function compressTiles({ width, height, bands, data }: TiffImage, size: number): Buffer[] {
  const isFloat = data.BYTES_PER_ELEMENT >= 4;
  const Samples = data.constructor as new (length: number) => TiffImage["data"];
  const tiles: Buffer[] = [];
  for (let top = 0; top < height; top += size) {
    for (let left = 0; left < width; left += size) {
      const tile = new Samples(size * size * bands);
      const length = Math.min(size, width - left) * bands;
      for (let row = 0; row < Math.min(size, height - top); row++) {
        const [from, to] = [((top + row) * width + left) * bands, row * size * bands];
        tile.set(data.subarray(from, from + length), to);
        if (isFloat) continue;
        for (let at = to + length - 1; at >= to + bands; at--) {
          tile[at] = (tile[at] ?? 0) - (tile[at - bands] ?? 0);
        }
      }
      tiles.push(deflateSync(bytesOf(tile), { level: 1 }));
    }
  }
  return tiles;
}
