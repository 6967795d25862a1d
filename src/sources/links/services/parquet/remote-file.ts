import { Problem } from "../../../../base/problem.ts";
import { refusedBy } from "../../../../outbound/guarded-client.ts";
import { incomplete } from "../../problems.ts";
import type { Web } from "../../web.ts";

const PIECE_BYTES = 16e6;
const FOOTER_GUESS_BYTES = 65_536;
const MAX_FOOTER_BYTES = 64e6;
/** The footer's length, and "PAR1". */
const TRAILER_BYTES = 8;

export interface RemoteFile {
  /** Its metadata and trailer. */
  footer: Buffer;
  /** Throws if the file has changed since its footer was read. */
  read(start: number, end: number): AsyncGenerator<Buffer>;
}

/** Undefined if its server takes no ranges, or it is not Parquet. */
export async function openRemote(url: URL, web: Web): Promise<RemoteFile | undefined> {
  const get = async (start: number, end: number) => {
    const { status, headers, body } = await web(url, {
      headers: { range: `bytes=${start}-${end - 1}` },
    });
    if (![200, 206, 416].includes(status)) throw refusedBy(url, status);
    const size = status === 206 ? Number(headers.get("content-range")?.split("/")[1]) : 0;
    return { body, size, etag: headers.get("etag") };
  };
  const { size, etag } = await get(0, 1);
  if (!(size > TRAILER_BYTES)) return undefined;

  async function* read(start: number, end: number): AsyncGenerator<Buffer> {
    for (let from = start; from < end; from += PIECE_BYTES) {
      const to = Math.min(end, from + PIECE_BYTES);
      const piece = await get(from, to);
      if (piece.size !== size || piece.etag !== etag || piece.body.length !== to - from)
        throw incomplete(`A file on ${url.host} changed while it was being read. Try again.`);
      yield piece.body;
    }
  }
  async function last(bytes: number): Promise<Buffer> {
    const pieces: Buffer[] = [];
    for await (const piece of read(Math.max(0, size - bytes), size)) pieces.push(piece);
    return Buffer.concat(pieces);
  }

  const tail = await last(FOOTER_GUESS_BYTES);
  if (String(tail.subarray(-4)) !== "PAR1") return undefined;
  const length = tail.readUInt32LE(tail.length - TRAILER_BYTES) + TRAILER_BYTES;
  if (length > Math.min(size, MAX_FOOTER_BYTES))
    throw new Problem("unreadable_file", `A Parquet file on ${url.host} has a damaged footer.`);
  return { footer: length > tail.length ? await last(length) : tail.subarray(-length), read };
}
