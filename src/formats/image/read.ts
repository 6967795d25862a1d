import { open } from "node:fs/promises";
import sharp from "sharp";
import { messageOf, Problem } from "../../base/problem.ts";
import type { Job } from "../../duckdb/parquet.ts";
import { checkPixelCount, formatCellSize } from "../../raster/size.ts";
import type { ImageFacts } from "../../wire/images.ts";
import { drawGeoTiff } from "./geotiff.ts";
import { readLocal } from "./host.ts";
import { MAX_SIDE_PIXELS, type Picture, shrinkNotes } from "./picture.ts";

const SIGNATURES = { png: /^89504e47/, jpeg: /^ffd8ff/, tiff: /^(49492[ab]00|4d4d002[ab])/ };

export async function readImage(file: string, job: Job): Promise<Picture> {
  const start = await firstBytes(file);
  if (!Object.values(SIGNATURES).some((signature) => signature.test(start))) {
    throw new Problem("invalid_image", "This is not a PNG, JPEG or TIFF. Save it as one of those.");
  }
  try {
    if (SIGNATURES.tiff.test(start)) return await readTiff(file, job);
    return await readPlain(file, SIGNATURES.jpeg.test(start) ? "image/jpeg" : "image/png");
  } catch (error) {
    job.signal?.throwIfAborted();
    if (error instanceof Problem) throw error;
    const reason = messageOf(error).replaceAll(file, "the file").split("\n")[0];
    throw new Problem("invalid_image", `The image cannot be read (${reason}). Save it again.`);
  }
}

async function readTiff(file: string, { engine, scratch, signal }: Job): Promise<Picture> {
  const task = {
    dataset: { name: "The image", files: [file] },
    maxPixels: MAX_SIDE_PIXELS,
    look: {},
  };
  try {
    const { size, cellMetres, ...drawn } = await drawGeoTiff(task, readLocal, {
      engine,
      scratch,
      signal,
    });
    const cells = cellMetres
      ? [`It has ${size.width} × ${size.height} cells of about ${formatCellSize(cellMetres)}.`]
      : [];
    return { ...drawn, notes: [...cells, ...drawn.notes, ...shrinkNotes(size)] };
  } catch (error) {
    if (!(error instanceof Problem)) throw error;
    if (error.kind === "invalid_raster") throw new Problem("invalid_image", error.message);
    if (!["unplaced_raster", "needs_spatial"].includes(error.kind)) throw error;
    const plain = await readPlain(file, "image/png");
    return { ...plain, notes: [`It is not on the map. ${error.message}`, ...plain.notes] };
  }
}

async function firstBytes(file: string): Promise<string> {
  const handle = await open(file);
  const { buffer } = await handle.read(Buffer.alloc(4)).finally(() => handle.close());
  return buffer.toString("hex");
}

/** Upright, and without the camera's metadata, which stays in the original. */
async function readPlain(file: string, mediaType: ImageFacts["mediaType"]): Promise<Picture> {
  const image = sharp(file, { autoOrient: true, limitInputPixels: false, failOn: "error" });
  const original = (await image.metadata()).autoOrient;
  checkPixelCount(original);
  image.resize(MAX_SIDE_PIXELS, MAX_SIDE_PIXELS, { fit: "inside", withoutEnlargement: true });
  const encoded = mediaType === "image/jpeg" ? image.jpeg({ quality: 92 }) : image.png();
  const { data, info } = await encoded.toBuffer({ resolveWithObject: true });
  const facts = { mediaType, width: info.width, height: info.height, details: {} };
  return { data, facts, notes: shrinkNotes(original) };
}
