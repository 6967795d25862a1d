import { messageOf, Problem } from "../base/problem.ts";
import { splitAtDateLine } from "../geometry/boxes.ts";
import type { Bbox } from "../wire/values.ts";
import type { Host } from "./host.ts";
import { openTiff, type Tiff } from "./tiff/open.ts";

/** One GeoTIFF, or one for each square of a grid of degrees. */
export interface Dataset {
  /** How messages name it. */
  name: string;
  /** The first of these that exists is read. In a grid, `{lat}` is as `N37`, and `{lon}` as `W026`. */
  files: string[];
  /** The side of a grid's squares, which are named by their south-west corners. */
  degrees?: number;
}

const MAX_FILES = 1000;
/** A file whose cells are centred on whole degrees holds half a cell to its west and north. */
const OVERHANG_DEGREES = 0.005;

/** The files that may hold a part of these boxes. A grid has none for the open sea. */
export async function openFiles(
  dataset: Dataset,
  boxes: Iterable<Bbox>,
  host: Host,
  maxFiles = MAX_FILES,
) {
  const { files, degrees } = dataset;
  const squares = degrees ? squaresOver(boxes, degrees, dataset, maxFiles) : [["", ""]];
  const opened = await Promise.all(
    squares.map(async ([lat = "", lon = ""]) => {
      for (const template of files) {
        const file = degrees
          ? template.replaceAll("{lat}", lat).replaceAll("{lon}", lon)
          : template;
        const tiff = await openIfThere(file, host).catch(unreadable(dataset));
        if (tiff) return { tiff, isStandIn: template !== files[0] };
      }
      return undefined;
    }),
  );
  const found = opened.filter((each) => each !== undefined);
  if (!degrees && found.length === 0) {
    throw new Problem("source_missing", `${dataset.name} is not there. Check its address.`);
  }
  return {
    tiffs: found.map(({ tiff }) => tiff),
    hasStandIns: found.some((each) => each.isStandIn),
  };
}

async function openIfThere(file: string, host: Host): Promise<Tiff | undefined> {
  let isThere = true;
  const read = async (offset: number, length: number) => {
    const bytes = await host.read(file, offset, length);
    if (bytes) return bytes;
    isThere = false;
    throw new Error("it is no longer there");
  };
  return openTiff(read).catch((error) => (isThere ? Promise.reject(error) : undefined));
}

/** For `catch`, round anything that reads the dataset's bytes. */
export function unreadable({ name }: Dataset): (error: unknown) => never {
  return (error) => {
    if (error instanceof Problem) throw error;
    const detail = `${name} cannot be read as a GeoTIFF (${messageOf(error)}). Save it again, as a Cloud Optimized GeoTIFF if you can.`;
    throw new Problem("invalid_raster", detail);
  };
}

function squaresOver(
  boxes: Iterable<Bbox>,
  side: number,
  { name }: Dataset,
  maxFiles: number,
): string[][] {
  const floor = (degrees: number) => Math.floor(degrees / side) * side;
  const named = (degrees: number, signs: string, digits: number) =>
    signs.charAt(degrees < 0 ? 0 : 1) + String(Math.abs(degrees)).padStart(digits, "0");
  const squares = new Map<number, string[]>();
  for (const [left, bottom, right, top] of boxes) {
    const reach: Bbox = [left, bottom - OVERHANG_DEGREES, right + OVERHANG_DEGREES, top];
    for (const [west, south, east, north] of splitAtDateLine(reach)) {
      for (let lat = floor(Math.max(south, -90)); lat <= Math.min(north, 89); lat += side) {
        for (let lon = floor(west); lon <= Math.min(east, 179); lon += side) {
          const key = lat * 360 + lon;
          if (!squares.has(key)) squares.set(key, [named(lat, "SN", 2), named(lon, "WE", 3)]);
        }
      }
    }
    if (squares.size > maxFiles) {
      const detail = `That spans more than ${maxFiles.toLocaleString("en-US")} files of ${name}, of ${side}° each. Take a part at a time.`;
      throw new Problem("too_large", detail);
    }
  }
  return [...squares].sort(([a], [b]) => a - b).map(([, square]) => square);
}
