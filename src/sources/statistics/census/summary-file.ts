import { appendFile } from "node:fs/promises";
import { literal } from "../../../duckdb/sql.ts";
import { cached, get, succeeded, unreadableReply } from "../documents.ts";
import type { StatisticsJob } from "../publisher.ts";
import type { Geography } from "./geography.ts";

/** Several of the widest table's lines fit in this. */
const PROBE_BYTES = 32_768;
/** Searching for a closer start would take longer than reading this. */
const CLOSE_BYTES = 1e6;
const PIECE_BYTES = 4e6;
const NEWLINE = 10;

export const FIRST_FILE_YEAR = 2021;

export function summaryFileUrl({ root }: StatisticsJob, year: number, path: string): string {
  return `${root}/programs-surveys/acs/summary_file/${year}/table-based-SF/${path}`;
}

export function readPipes(file: string): string {
  return `read_csv(${literal(file)}, delim = '|', quote = '', header = true, all_varchar = true)`;
}

/**
 * A copy of a summary file's header and its lines of one level, with a few of their neighbours.
 * A file holds every level in order and can be 200 MB, so the level's start is searched for by ranges.
 */
export function linesOfLevel(
  url: string,
  { prefix }: Geography,
  asker: StatisticsJob,
): Promise<string> {
  const level = Number(prefix.slice(0, 3));
  return cached(`${url} ${level}`, asker, async (job) => {
    const file = await job.scratch("txt");
    const head = await readRange(url, 0, PROBE_BYTES, job);
    const { size } = head;
    const afterHeader = head.bytes.indexOf(NEWLINE) + 1;
    const header = head.bytes.toString("utf8", 0, afterHeader);
    if (!header.includes("GEO_ID|")) throw unreadableReply(url);
    if (head.bytes.length === size) {
      await appendFile(file, head.bytes.toString());
      return file;
    }

    // Each bound is the start of a line. The level begins after the first and before the second.
    let [start, beyond] = [afterHeader, size];
    while (beyond - start > CLOSE_BYTES) {
      const middle = Math.floor((start + beyond) / 2);
      const { bytes } = await readRange(url, middle, PROBE_BYTES, job);
      const lineStart = bytes.indexOf(NEWLINE) + 1;
      if (levelOf(bytes.subarray(lineStart), url) < level) start = middle + lineStart;
      else beyond = middle + lineStart;
    }

    await appendFile(file, header);
    for (let length = CLOSE_BYTES; start < size; length = PIECE_BYTES) {
      const { bytes } = await readRange(url, start, length, job);
      const isLast = start + bytes.length >= size;
      const lines = isLast ? bytes : bytes.subarray(0, bytes.lastIndexOf(NEWLINE) + 1);
      await appendFile(file, lines.toString());
      if (isLast || levelOf(lines.subarray(lines.lastIndexOf(NEWLINE, -2) + 1), url) > level) break;
      start += lines.length;
    }
    return file;
  });
}

function levelOf(line: Buffer, url: string): number {
  const [, level] = /(?:^|\|)(\d{3})\w{4}US/.exec(line.toString("latin1", 0, 1000)) ?? [];
  if (!level) throw unreadableReply(url);
  return Number(level);
}

/** A server that ignores ranges sends the whole file. */
async function readRange(
  url: string,
  start: number,
  length: number,
  job: StatisticsJob,
): Promise<{ bytes: Buffer; size: number }> {
  const range = `bytes=${start}-${start + length - 1}`;
  const { status, headers, body } = succeeded(await get(url, job, { range }), url);
  if (status !== 206) return { bytes: body.subarray(start), size: body.length };
  const size = Number(headers.get("content-range")?.split("/")[1]);
  if (!size) throw unreadableReply(url);
  return { bytes: body, size };
}
