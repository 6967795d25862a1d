import { Problem } from "../../base/problem.ts";
import { type Reply, request } from "../../outbound/request.ts";
import type { Range } from "./footer.ts";

export interface RemoteFile {
  url: string;
  /** From the file index, where there is one. */
  rowGroups?: number;
}

/** What tells one content at an address from another. */
export interface Version {
  size: number;
  etag: string | null;
}

/** A row group takes about 3.1 kB of a real footer. Guessing high saves a round trip. */
const FOOTER_BYTES_PER_GROUP = 3400;
const MIN_FOOTER_GUESS = 65_536;
const MAX_FOOTER_BYTES = 100e6;
const TRAILER_BYTES = 8;

/** The end of a Parquet file: its metadata, that metadata's length, and "PAR1". */
export async function fetchFooter(
  { url, rowGroups }: RemoteFile,
  signal: AbortSignal,
): Promise<{ footer: Buffer; version: Version }> {
  const guess = MIN_FOOTER_GUESS + (rowGroups ?? 0) * FOOTER_BYTES_PER_GROUP;
  // Overture's bucket can count from the end of a file. Other hosts must be asked its size first.
  const first = await fetchBytes(url, rowGroups ? `-${guess}` : "0-0", signal);
  const version = versionOf(first);
  const last = (bytes: number, but = 0) =>
    fetchRange(url, version, [Math.max(0, version.size - bytes), version.size - but], signal);
  const tail = rowGroups || first.status === 200 ? first.body : await last(guess);

  const isParquet = tail.length > TRAILER_BYTES && tail.subarray(-4).toString() === "PAR1";
  const length = isParquet ? tail.readUInt32LE(tail.length - TRAILER_BYTES) + TRAILER_BYTES : 0;
  if (!isParquet || length > Math.min(version.size, MAX_FOOTER_BYTES))
    throw new Problem("source_unreadable", `${nameOf(url)} is not a Parquet file.`);
  const rest = length > tail.length ? [await last(length, tail.length)] : [];
  return { footer: Buffer.concat([...rest, tail.subarray(-length)]), version };
}

export async function fetchRange(
  url: string,
  expected: Version,
  [start, end]: Range,
  signal: AbortSignal,
): Promise<Buffer> {
  const reply = await fetchBytes(url, `${start}-${end - 1}`, signal);
  const { size, etag } = versionOf(reply);
  if (size !== expected.size || etag !== expected.etag)
    throw new Problem("source_changed", `${nameOf(url)} changed while it was in use. Ask again.`);
  // A plain web server may ignore the range and send everything.
  const body = reply.status === 206 ? reply.body : reply.body.subarray(start, end);
  if (body.length !== end - start) throw refused(url, "only part of what was asked for");
  return body;
}

async function fetchBytes(url: string, range: string, signal: AbortSignal): Promise<Reply> {
  const reply = await request(url, { headers: { range: `bytes=${range}` }, signal });
  if (reply.status === 404)
    throw new Problem("source_missing", `${nameOf(url)} is no longer there (404).`);
  if (!reply.ok) throw refused(url, `status ${reply.status}`);
  return reply;
}

function versionOf({ headers, body }: Reply): Version {
  const size = Number(headers.get("content-range")?.split("/")[1] ?? body.length);
  return { size, etag: headers.get("etag") };
}

export function refused(url: string, answer: string): Problem {
  return new Problem("unreachable", `${new URL(url).host} answered with ${answer}.`, {
    status: 502,
  });
}

/** Never the query string, which may hold a signature. */
function nameOf(url: string): string {
  const { host, pathname } = new URL(url);
  return `${pathname.split("/").at(-1)} on ${host}`;
}
