import { parseDelimited } from "../csv/read.ts";
import { parseGpx } from "../gpx.ts";
import { parseJsonFile } from "../json/read.ts";
import { parseKml } from "../kml.ts";
import { decode, encodingOf } from "./decode.ts";
import type { TextJob } from "./stage.ts";
import type { Table } from "./table.ts";

export async function parseText(given: Omit<TextJob, "encoding">): Promise<Table[]> {
  const encoding = await encodingOf(given.file, given.reading.encoding);
  const tables = await parseByStart({ ...given, encoding });
  for (const { reading, doubts } of tables) {
    reading.encoding = encoding;
    if (!given.reading.encoding && !encoding.startsWith("utf"))
      doubts.push(
        `The text was guessed to be ${encoding}. If letters look wrong, choose another encoding.`,
      );
  }
  return tables;
}

/** Goes by how the text starts: a file's ending is often wrong, and a URL may have none. */
async function parseByStart(job: TextJob): Promise<Table[]> {
  let start = "";
  for await (const chunk of decode(job.file, job.encoding)) {
    start = chunk.slice(0, 8192).trimStart();
    if (start) break;
  }
  if (/^\p{Cc}?(\{\s*["}]|\[\s*[[{\]])/u.test(start)) return parseJsonFile(job);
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
