import { randomBytes } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { gunzipSync } from "node:zlib";
import { Hono } from "hono";
import { expect, test } from "vitest";
import { compress } from "../../src/http/compress.ts";

const serve = (body, accepted) =>
  new Hono()
    .use(compress)
    .get("/", (c) => c.body(body, 200, { "Content-Type": "application/json", ETag: '"1"' }))
    .request("/", { headers: { "accept-encoding": accepted } });

test("gzips a body no faster than it is read", async () => {
  const pieces = Array.from({ length: 100 }, () => randomBytes(100_000));
  const left = [...pieces];
  const body = new ReadableStream({
    pull: (stream) => (left.length ? stream.enqueue(left.shift()) : stream.close()),
  });
  const response = await serve(body, "br, gzip");
  await sleep(100);
  expect(left.length).toBeGreaterThan(90);
  expect(response.headers.get("etag")).toBe('W/"1"');
  expect(gunzipSync(await response.arrayBuffer()).equals(Buffer.concat(pieces))).toBe(true);
});

test.each(["", "identity", "gzip;q=0"])("leaves a body alone for %j", async (accepted) => {
  const response = await serve("[]".padEnd(2000), accepted);
  expect(await response.json()).toEqual([]);
  expect(response.headers.get("vary")).toBe("Accept-Encoding");
});
