import { createWriteStream } from "node:fs";
import { pipeline } from "node:stream/promises";
import { Problem } from "../base/problem.ts";
import type { Config } from "../config/index.ts";
import { refusedBy, withGuardedClient } from "./guarded-client.ts";
import type { HostPolicy } from "./public-hosts.ts";

type Policy = HostPolicy & Pick<Config, "MAX_UPLOAD_MB">;

/** A step for `pipeline` that throws `refusal` once more than `limit` bytes have passed. */
export function atMost(limit: number, refusal: Problem) {
  return async function* (chunks: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array> {
    let bytes = 0;
    for await (const chunk of chunks) {
      bytes += chunk.length;
      if (bytes > limit) throw refusal;
      yield chunk;
    }
  };
}

export function fileTooLarge({ MAX_UPLOAD_MB }: Pick<Config, "MAX_UPLOAD_MB">): Problem {
  const detail = `The file is larger than ${MAX_UPLOAD_MB} MB (MAX_UPLOAD_MB). Zip it, save it as Parquet, or bring a part of it.`;
  return new Problem("too_large", detail, { status: 413 });
}

export interface Downloaded {
  /** Where the redirects ended. */
  url: URL;
  /** The name that its server suggests. */
  fileName?: string;
  /** Its `Link` header names a next page. */
  hasNext: boolean;
}

/** Saves what a user's URL names. */
export async function downloadTo(
  file: string,
  address: string | URL,
  policy: Policy,
  signal?: AbortSignal,
  progress?: (bytes: number, total: number) => void,
): Promise<Downloaded> {
  const disposition = await import("content-disposition");
  const limit = policy.MAX_UPLOAD_MB * 1e6;
  const { url, status, headers, saved } = await withGuardedClient(policy, signal, (client) =>
    client.send(address, {}, async ({ status, headers, body }) => {
      if (status !== 200 || !body) return { saved: false };
      const length = Number(headers.get("content-length"));
      if (length > limit) throw fileTooLarge(policy);
      const written = createWriteStream(file);
      if (length && !headers.has("content-encoding"))
        written.on("drain", () => progress?.(Math.min(written.bytesWritten, length), length));
      await pipeline(body, atMost(limit, fileTooLarge(policy)), written);
      return { saved: true };
    }),
  );
  if (!saved) throw refusedBy(url, status);
  const { filename } = disposition.parse(headers.get("content-disposition") ?? "").parameters;
  return { url, fileName: filename, hasNext: /rel="?next\b/i.test(headers.get("link") ?? "") };
}
