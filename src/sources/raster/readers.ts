import { createWriteStream } from "node:fs";
import { buffer } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import { LRUCache } from "lru-cache";
import { Problem } from "../../base/problem.ts";
import type { Config } from "../../config/index.ts";
import type { Job } from "../../duckdb/parquet.ts";
import { readLocal } from "../../formats/image/host.ts";
import { atMost } from "../../outbound/download.ts";
import { type GuardedClient, refusedBy, withGuardedClient } from "../../outbound/guarded-client.ts";
import { pacedLimit } from "../../outbound/pace.ts";
import type { Host } from "../../raster/host.ts";
import { isUrl, type Raster } from "./datasets.ts";

/** A raster whose bytes can be read, until the work that it was opened for ends. */
export interface OpenRaster extends Raster {
  read: Host["read"];
}

const REQUESTS_AT_ONCE = 16;
const CACHE_BYTES = 64e6;

/** Ranges of published datasets, which never change. A turn often reads one place several times. */
const recent = new LRUCache<string, Uint8Array>({
  maxSize: CACHE_BYTES,
  sizeCalculation: (bytes) => bytes.buffer.byteLength + 1,
});

export async function withRaster<Result>(
  raster: Raster,
  config: Config,
  job: Job,
  work: (opened: OpenRaster) => Promise<Result>,
): Promise<Result> {
  const { origin, dataset } = raster;
  if (origin !== "link" && !dataset.files.some(isUrl)) return work({ ...raster, read: readLocal });
  const chosen = origin === "link" ? [] : dataset.files.map((file) => new URL(file).hostname);
  const policy = { ...config, ALLOWED_DATA_HOSTS: [...config.ALLOWED_DATA_HOSTS, ...chosen] };
  return withGuardedClient(policy, job.signal, (client) => {
    const read = rangeReader(client, config, job);
    return work({ ...raster, read: origin === "published" ? remembering(read) : read });
  });
}

function remembering(read: Host["read"]): Host["read"] {
  return async (url, offset, length) => {
    const key = `${offset}+${length} ${url}`;
    const bytes = recent.get(key) ?? (await read(url, offset, length));
    recent.set(key, bytes);
    return bytes;
  };
}

function rangeReader(client: GuardedClient, { MAX_UPLOAD_MB }: Config, job: Job): Host["read"] {
  const limit = pacedLimit(REQUESTS_AT_ONCE);
  const firstReplies = new Map<string, { url: URL; etag: string | null; copy?: string }>();
  const tooLarge = new Problem(
    "too_large",
    `That server sends only whole files, and this one is over ${MAX_UPLOAD_MB} MB (MAX_UPLOAD_MB). Crop it, and upload that.`,
  );
  const fetchRange = (url: string | URL, offset: number, length: number) =>
    client.send(
      url,
      { headers: { range: `bytes=${offset}-${offset + length - 1}` } },
      async ({ status, headers, body }): Promise<{ bytes?: Uint8Array; copy?: string }> => {
        if (status === 416) return { bytes: new Uint8Array() };
        if (status === 206 && body) {
          const isAsAsked = headers.get("content-range")?.startsWith(`bytes ${offset}-`) ?? true;
          const other = new Problem(
            "load_failed",
            "The server sent other bytes than were asked for.",
          );
          if (!isAsAsked) throw other;
          return { bytes: new Uint8Array(await buffer(atMost(length, other)(body))) };
        }
        if (status !== 200 || !body) return {};
        // A plain web server ignores the range, and sends everything.
        if (Number(headers.get("content-length")) > MAX_UPLOAD_MB * 1e6) throw tooLarge;
        const copy = await job.scratch("tif");
        await pipeline(body, atMost(MAX_UPLOAD_MB * 1e6, tooLarge), createWriteStream(copy));
        return { copy };
      },
    );

  return async (address, offset, length) => {
    const first = firstReplies.get(address);
    if (first?.copy) return readLocal(first.copy, offset, length);
    const reply = await limit(() => fetchRange(first?.url ?? address, offset, length));
    const { url, status, bytes, copy } = reply;
    if (status === 404) return undefined;
    if (!bytes && !copy) throw refusedBy(url, status);
    const etag = reply.headers.get("etag");
    if (first && status !== 416 && first.etag !== etag) {
      throw new Problem(
        "source_changed",
        `The file on ${url.host} changed while it was in use. Ask again.`,
      );
    }
    if (!first || copy) firstReplies.set(address, { url, etag, copy });
    return copy ? readLocal(copy, offset, length) : bytes;
  };
}
