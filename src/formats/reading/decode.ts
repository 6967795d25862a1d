import { createReadStream } from "node:fs";
import { pipeline } from "node:stream";
import { buffer } from "node:stream/consumers";
import chardet from "chardet";
import iconv from "iconv-lite";
import { quoted } from "./table.ts";

const SAMPLE_BYTES = 1 << 20;

/** A sample shows only part of an encoding's characters, so these stand for the whole set. */
const WHOLE_SETS: Record<string, string> = {
  ascii: "utf-8",
  utf8: "utf-8",
  "iso-8859-1": "windows-1252",
};

/** The user's choice, or else chardet's. `start` passes over a binary header. */
export async function encodingOf(file: string, given?: string, start = 0): Promise<string> {
  const name = given ?? chardet.detect(await sampleOf(file, start));
  const lower = (name ?? "utf-8").toLowerCase();
  if (iconv.encodingExists(lower)) return WHOLE_SETS[lower] ?? lower;
  throw new Error(`There is no encoding ${quoted(name ?? "")}. Try utf-8 or windows-1252.`);
}

/** A short file is repeated, since chardet discounts any sign that it has seen under four times. */
async function sampleOf(file: string, start: number): Promise<Buffer> {
  const bytes = await buffer(createReadStream(file, { start, end: start + SAMPLE_BYTES - 1 }));
  return bytes.length ? Buffer.alloc(Math.min(bytes.length * 4, SAMPLE_BYTES), bytes) : bytes;
}

/** The only place where a file's bytes become text. */
export function decode(file: string, encoding: string): AsyncIterable<string> {
  const decoder = iconv.decodeStream(encoding as iconv.Encoding);
  pipeline(createReadStream(file), decoder, () => {});
  return decoder as AsyncIterable<string>;
}
