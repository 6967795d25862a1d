import { GeoTIFF, type GeoTIFFImage } from "geotiff";
import { type Band, bandsOf, classNamesOf, paletteOf, type Rights, rightsOf } from "./bands.ts";
import { type Georeference, georeferenceOf } from "./georeference.ts";
import { type Level, levelOf, type ReadRange } from "./level.ts";

/** A TIFF's header. Pixels are read a tile at a time, from one of its levels. */
export interface Tiff {
  place: Georeference | undefined;
  full: Level;
  /** Smaller copies, the largest first. */
  overviews: Level[];
  bands: Band[];
  /** As stored, before a band's scale. NaN if there is none. */
  nodata: number;
  /** What the bands mean as colours, by TIFF's own numbers. */
  photometric: number;
  /** A colour such as `#006400` for each value. */
  palette: string[] | undefined;
  classNames: Record<number, string>;
  rights: Rights;
}

/** One block holds every directory and tile index of most files. */
const HEADER_BLOCK = 16_384;
const MAX_HEADER_BYTES = 32e6;
const MAX_IMAGES = 10_000;
const [REDUCED, MASK] = [1, 4];

/** The one reader of GeoTIFFs, wherever their bytes come from. */
export async function openTiff(read: ReadRange): Promise<Tiff> {
  const file = await GeoTIFF.fromSource(headerSource(read));
  // geotiff.js takes the numbers that it reads on demand for little-endian, whatever the file says.
  file.parser.eager = !file.littleEndian;
  const [first, ...others] = await imagesOf(file);
  if (!first) throw new Error("it holds no image");
  const stated = first.getGDALNoData() ?? Number.NaN;
  const isFloat32 = first.getSampleFormat() === 3 && first.getBitsPerSample() === 32;
  const nodata = isFloat32 ? Math.fround(stated) : stated;

  const masked = async (image: GeoTIFFImage): Promise<Level> => {
    const isItsMask = (other: GeoTIFFImage) =>
      kindOf(other) & MASK && other.getWidth() === image.getWidth();
    const mask = others.find(isItsMask);
    const level = await levelOf(image, read, nodata);
    return { ...level, mask: mask && (await levelOf(mask, read, 0)) };
  };
  const overviews = await Promise.all(
    others.filter((each) => kindOf(each) === REDUCED).map(masked),
  );
  return {
    place: georeferenceOf(first),
    full: await masked(first),
    overviews: overviews.sort((a, b) => b.width - a.width),
    bands: await bandsOf(first),
    nodata,
    photometric: first.fileDirectory.getValue("PhotometricInterpretation") ?? 1,
    palette: await paletteOf(first),
    classNames: await classNamesOf(first),
    rights: await rightsOf(first),
  };
}

/** The smallest level that serves when the image is to be shrunk by that factor. */
export function levelFor({ full, overviews }: Tiff, shrinkage: number): Level {
  // GDAL's rule: an overview a little too coarse saves reading four times the bytes.
  const allowed = shrinkage * 1.2 + 0.1;
  return overviews.findLast(({ width }) => full.width / width < allowed) ?? full;
}

function kindOf({ fileDirectory }: GeoTIFFImage): number {
  return fileDirectory.getValue("NewSubfileType") ?? 0;
}

async function imagesOf(file: GeoTIFF): Promise<GeoTIFFImage[]> {
  const images: GeoTIFFImage[] = [];
  // Also ends a chain of directories that loops.
  while (images.length < MAX_IMAGES) {
    const image = await file.getImage(images.length);
    images.push(image);
    if (!image.fileDirectory.nextIFDByteOffset) return images;
  }
  throw new Error("its header is damaged");
}

/** geotiff.js asks for a header a few bytes at a time. */
function headerSource(read: ReadRange): Parameters<typeof GeoTIFF.fromSource>[0] {
  const blocks = new Map<number, Promise<Uint8Array>>();
  const block = (index: number) => {
    const reading = blocks.get(index) ?? read(index * HEADER_BLOCK, HEADER_BLOCK);
    blocks.set(index, reading);
    return reading;
  };
  let bytesAsked = 0;
  async function fetchSlice({ offset, length }: { offset: number; length: number }) {
    bytesAsked += length;
    if (bytesAsked > MAX_HEADER_BYTES) throw new Error("its header is damaged");
    const first = Math.floor(offset / HEADER_BLOCK);
    const count = Math.ceil((offset + length) / HEADER_BLOCK) - first;
    const parts = await Promise.all(Array.from({ length: count }, (_, i) => block(first + i)));
    const start = offset - first * HEADER_BLOCK;
    const whole = (count === 1 && parts[0]) || Buffer.concat(parts);
    return { offset, length, data: new Uint8Array(whole.subarray(start, start + length)).buffer };
  }
  return {
    fetchSlice,
    fetch: (slices) => Promise.all(slices.map(async (slice) => (await fetchSlice(slice)).data)),
    fileSize: null,
    close: async () => {},
  };
}
