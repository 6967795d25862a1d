import { pipeline, Readable } from "node:stream";
import { ReadableStream as WebStream } from "node:stream/web";
import { createGzip } from "node:zlib";
import type { MiddlewareHandler } from "hono";
import { accepts } from "hono/accepts";
import { COMPRESSIBLE_CONTENT_TYPE_REGEX as COMPRESSIBLE } from "hono/compress";
import { isLoopback } from "./access/origins.ts";

const MIN_BYTES = 1024;
/** From here, squeezing a file hard takes longer than making it did. */
const LARGE_BYTES = 8e6;

/**
 * Gzips at the client's pace. Hono's middleware uses Node's CompressionStream, which takes a whole
 * body into memory however slowly it is read.
 */
export const compress: MiddlewareHandler = async (c, next) => {
  await next();
  const { body, headers, status } = c.res;
  const isWorthIt =
    COMPRESSIBLE.test(headers.get("Content-Type") ?? "") &&
    Number(headers.get("Content-Length") ?? Infinity) >= MIN_BYTES &&
    !headers.has("Content-Encoding") &&
    !headers.get("Cache-Control")?.includes("no-transform");
  if (!body || status === 206 || !isWorthIt) return;
  c.header("Vary", "Accept-Encoding", { append: true });
  const encoding = accepts(c, { header: "Accept-Encoding", supports: ["gzip"], default: "" });
  const isLarge = Number(headers.get("Content-Length")) >= LARGE_BYTES;
  const staysHere = isLoopback(new URL(c.req.url).hostname) && !c.req.header("X-Forwarded-For");
  if (!encoding || c.req.method === "HEAD" || (isLarge && staysHere)) return;

  const plain = Readable.fromWeb(c.res.body as WebStream);
  // A failure on either side ends both, and reaches the client as a broken response.
  const zipped = pipeline(plain, createGzip({ level: isLarge ? 1 : undefined }), () => {});
  c.res = new Response(WebStream.from(zipped) as ReadableStream, c.res);
  c.res.headers.delete("Content-Length");
  c.res.headers.set("Content-Encoding", "gzip");
  const tag = c.res.headers.get("ETag");
  if (tag && !tag.startsWith("W/")) c.res.headers.set("ETag", `W/${tag}`);
};
