import { request } from "../../outbound/request.ts";
import type { Point } from "../../raster/frame.ts";
import { apply, coarsened, inverse, pixelSize } from "../../raster/tiff/georeference.ts";
import type { Level, ReadRange } from "../../raster/tiff/level.ts";
import { levelFor, openTiff } from "../../raster/tiff/open.ts";

/** Makes an address readable. `refused` is an earlier result that the store has just turned down. */
export type Sign = (href: string, refused?: string) => Promise<string>;

export interface Access {
  sign?: Sign;
  signal: AbortSignal;
}

/** One size of a scene, whose coordinates are metres. */
export interface PlacedLevel extends Level {
  crs: string;
  pixelMetres: number;
  toPixel(world: Point): Point;
}

/** Reads the header, and picks the coarsest level that serves a picture of that resolution. */
export async function openLevel(
  href: string,
  metresPerPixel: number,
  access: Access,
): Promise<PlacedLevel> {
  const tiff = await openTiff(rangeReader(href, access));
  const { place, full } = tiff;
  if (!place?.crs) throw new Error("it has no coordinate system");
  const level = levelFor(tiff, metresPerPixel / pixelSize(place.toWorld));
  const [across, down] = [full.width / level.width, full.height / level.height];
  const fromWorld = inverse(coarsened(place.toWorld, across, down));
  return {
    ...level,
    crs: place.crs,
    pixelMetres: pixelSize(place.toWorld) * across,
    toPixel: (world) => apply(fromWorld, world),
  };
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
