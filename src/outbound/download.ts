import { createWriteStream } from "node:fs";
import { pipeline } from "node:stream/promises";
import { Problem } from "../base/problem.ts";
import type { Config } from "../config/index.ts";
import { guardedDispatcher, type HostPolicy } from "./public-hosts.ts";
import { USER_AGENT, unreachable } from "./request.ts";

const MAX_REDIRECTS = 5;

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

/** Saves what a user's URL names. Gives the name that its server suggests, if any. */
export async function downloadTo(
  file: string,
  address: string,
  policy: Policy,
  signal?: AbortSignal,
): Promise<{ fileName?: string }> {
  const [{ fetch }, disposition] = await Promise.all([
    import("undici"),
    import("content-disposition"),
  ]);
  let url = parseUrl(address);
  for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
    const dispatcher = await guardedDispatcher(url, policy);
    try {
      const { status, ok, headers, body } = await fetch(url, {
        dispatcher,
        signal,
        redirect: "manual",
        headers: { "user-agent": USER_AGENT },
      });
      const location = headers.get("location");
      if (location && status >= 300 && status < 400) {
        url = parseUrl(location, url);
        continue;
      }
      if (!ok || !body) {
        const detail = `${url.host} answered ${status}. Check the address; if the file needs a login, download it and upload it.`;
        throw new Problem("load_failed", detail);
      }
      const limit = policy.MAX_UPLOAD_MB * 1e6;
      if (Number(headers.get("content-length")) > limit) throw fileTooLarge(policy);
      await pipeline(body, atMost(limit, fileTooLarge(policy)), createWriteStream(file));
      return {
        fileName: disposition.parse(headers.get("content-disposition") ?? "").parameters.filename,
      };
    } catch (error) {
      signal?.throwIfAborted();
      throw error instanceof Problem ? error : unreachable(url.href, error);
    } finally {
      await dispatcher.destroy();
    }
  }
  throw new Problem("load_failed", `The address redirects more than ${MAX_REDIRECTS} times.`);
}

function parseUrl(address: string, base?: URL): URL {
  const url = URL.canParse(address, base?.href) ? new URL(address, base) : undefined;
  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password) {
    throw new Problem(
      "invalid_url",
      "Give an http:// or https:// address with no password in it, or upload the file.",
    );
  }
  return url;
}
