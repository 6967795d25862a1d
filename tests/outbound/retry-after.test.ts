import { expect, onTestFinished, test } from "vitest";
import { watchWaits } from "../../src/base/waiting.ts";
import { request } from "../../src/outbound/request.ts";
import { startLoopback } from "../support/loopback.ts";

const date = "Wed, 21 Oct 2015 07:00:00 GMT";

/** Refuses the first request. */
async function busyServer(retryAfter) {
  const headers = { date, "retry-after": retryAfter };
  const server = await startLoopback(
    () => new Response("", server.requests.length === 1 ? { status: 429, headers } : {}),
  );
  onTestFinished(server.close);
  return server;
}

test.each([
  ["45", "45 seconds"],
  ["Wed, 21 Oct 2015 07:01:00 GMT", "60 seconds"],
])("Retry-After: %s is waited out, visibly", async (retryAfter, wait) => {
  const { url, requests } = await busyServer(retryAfter);
  const stop = new AbortController();
  const listener = (notice) => {
    setTimeout(() => stop.abort(notice), 400);
    return () => {};
  };
  watchWaits(stop.signal, listener);
  await expect(request(url, { signal: stop.signal })).rejects.toThrow();
  expect(stop.signal.reason).toBe(`${new URL(url).host} is busy. Trying again in ${wait}.`);
  expect(requests).toHaveLength(1);
});

test.each([
  ["601", "11 minutes"],
  ["Thu, 22 Oct 2015 07:00:00 GMT", "24 hours"],
])("Retry-After: %s is stated, not waited for", async (retryAfter, wait) => {
  const { url, requests } = await busyServer(retryAfter);
  await expect(request(url)).rejects.toThrow(`Try again in ${wait}.`);
  expect(requests).toHaveLength(1);
});

test.each(["soon", "Tue, 20 Oct 2015 07:00:00 GMT"])(
  "Retry-After: %s is no wait",
  async (given) => {
    expect((await request((await busyServer(given)).url)).ok).toBe(true);
  },
);
