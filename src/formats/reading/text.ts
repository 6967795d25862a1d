import iconv from "iconv-lite";
import { parseDelimited } from "../csv/read.ts";
import { parseGpx } from "../gpx.ts";
import { parseJsonFile } from "../json/read.ts";
import { parseKml } from "../kml.ts";
import { decode } from "./decode.ts";
import type { ParseJob } from "./stage.ts";
import { quoted, type Table } from "./table.ts";

/** Goes by how the text starts: a file's ending is often wrong, and a URL may have none. */
export async function parseText(job: ParseJob): Promise<Table[]> {
  const { encoding } = job.reading;
  if (encoding && !iconv.encodingExists(encoding)) {
    throw new Error(`There is no encoding ${quoted(encoding)}. Try utf-8 or windows-1252.`);
  }
  let start = "";
  for await (const chunk of decode(job.file, encoding).chunks) {
    start = chunk.slice(0, 8192).trimStart();
    if (start) break;
  }
  if (/^(\{\s*["}]|\[\s*[[{\]])/.test(start)) return parseJsonFile(job);
  if (/^(\/\/|\/\*|```).*\s+[[{]/.test(start)) {
    throw new Error("It is JSON with a comment or a code fence above it. Remove that line.");
  }
  if (!/^<[?!\w][^,;\t\n]*[>\s]/.test(start)) return parseDelimited(job);
  if (/<(\w+:)?gpx\b/.test(start)) return parseGpx(job);
  if (/<(\w+:)?(kml|Placemark)\b/.test(start)) return parseKml(job);
  throw new Error(
    /<(!doctype )?html/i.test(start)
      ? "It is a web page, not data. Use the page's link to the raw file."
      : "It is XML, but neither KML nor GPX. Save it as GeoJSON, GeoPackage or CSV.",
  );
}
