import { LRUCache } from "lru-cache";
import { Problem } from "../../base/problem.ts";
import { readLocal } from "../../formats/image/host.ts";
import { pacedLimit } from "../../outbound/pace.ts";
import { type Reply, request } from "../../outbound/request.ts";
import type { Host } from "../../raster/host.ts";

const REQUESTS_AT_ONCE = 16;
const CACHE_BYTES = 64e6;

/** Ranges of published datasets, which never change. A turn often reads one place several times. */
const published = new LRUCache<string, Uint8Array>({
  maxSize: CACHE_BYTES,
  sizeCalculation: (bytes) => bytes.buffer.byteLength + 1,
});

export const isUrl = (address: string) => /^https?:\/\//i.test(address);

/** For one call, of the files that the operator named by path or URL. */
export function configuredReader(isPublished: boolean, signal?: AbortSignal): Host["read"] {
  const remote = rangeReader((url, headers) => request(url, { headers, signal }));
  return async (file, offset, length) => {
    if (!isUrl(file)) return readLocal(file, offset, length);
    const key = `${offset}+${length} ${file}`;
    const bytes = published.get(key) ?? (await remote(file, offset, length));
    if (isPublished) published.set(key, bytes);
    return bytes;
  };
}

type Get = (url: string, headers: Record<string, string>) => Promise<Reply>;

function rangeReader(get: Get): Host["read"] {
  const limit = pacedLimit(REQUESTS_AT_ONCE);
  const firstReplies = new Map<string, Reply>();
  return async (url, offset, length) => {
    const first = firstReplies.get(url);
    const range = `bytes=${offset}-${offset + length - 1}`;
    // A plain web server ignores the range, and has then sent everything.
    const reply = first?.status === 200 ? first : await limit(() => get(url, { range }));
    if (reply.status === 404) return undefined;
    if (reply.status === 416) return new Uint8Array();
    // Never the query string, which may hold a signature.
    const { host } = new URL(url);
    if (!reply.ok) {
      throw new Problem("unreachable", `${host} answered with status ${reply.status}.`, {
        status: 502,
      });
    }
    if (!first) firstReplies.set(url, reply);
    else if (first.headers.get("etag") !== reply.headers.get("etag")) {
      throw new Problem(
        "source_changed",
        `The file on ${host} changed while it was in use. Ask again.`,
      );
    }
    const from = reply.status === 206 ? 0 : offset;
    return new Uint8Array(reply.body.subarray(from, from + length));
  };
}
