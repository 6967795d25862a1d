import { createWriteStream } from "node:fs";
import { pipeline } from "node:stream/promises";
import type { Scratch } from "../base/scratch.ts";
import { shapefilePart } from "../base/shapefile.ts";
import type { LocalFile } from "./reading/read.ts";

const READ = ["shp", "shx", "dbf", "prj", "cpg"];
const NEEDED = ["shp", "shx", "dbf"];

/** The endings that are still needed, such as ".dbf". */
export function missingParts(names: string[]): string[] {
  const endings = names.map((name) => shapefilePart(name)?.ending);
  return NEEDED.filter((ending) => !endings.includes(ending)).map((ending) => `.${ending}`);
}

/** One archive, so that the parts are kept, read again and replayed as one file. The last of a kind counts. */
export async function zipParts(parts: LocalFile[], scratch: Scratch): Promise<LocalFile> {
  const { ZipFile } = await import("yazl");
  const stem = shapefilePart(parts.at(-1)?.name ?? "")?.stem;
  const zip = new ZipFile();
  for (const ending of READ) {
    const part = parts.findLast(({ name }) => shapefilePart(name)?.ending === ending);
    // With no date and no compression, the same parts always give the same bytes.
    const options = {
      mtime: new Date(2000, 0),
      mode: 0o100644,
      compress: false,
      forceDosTimestamp: true,
    };
    if (part) zip.addFile(part.path, `${stem}.${ending}`, options);
  }
  zip.end();
  const path = await scratch("zip");
  await pipeline(zip.outputStream, createWriteStream(path));
  return { path, name: `${stem}.zip` };
}
