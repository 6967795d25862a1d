import dns from "node:dns/promises";
import { once } from "node:events";
import { readFileSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { getGlobalDispatcher, setGlobalDispatcher } from "undici";
import {
  afterAll,
  beforeAll,
  beforeEach,
  describe,
  expect,
  onTestFinished,
  test,
  vi,
} from "vitest";
import { loadConfig, loadProxies } from "../../src/config/index.ts";
import { downloadTo } from "../../src/outbound/download.ts";
import { prepareNetwork } from "../../src/outbound/network.ts";
import { pacedLimit } from "../../src/outbound/pace.ts";
import { request } from "../../src/outbound/request.ts";
import { startLoopback } from "../support/loopback.ts";
import { temporaryFolder } from "../support/storage.ts";

async function serve(handle) {
  const server = await startLoopback(handle);
  onTestFinished(() => server.close());
  return server;
}

describe("behind a proxy", () => {
  const folder = temporaryFolder();
  const direct = getGlobalDispatcher();
  let asked;
  // It answers for every host by itself, and passes nothing on.
  const proxy = createServer(({ url, headers }, response) => {
    asked.push([url, headers["proxy-authorization"] ?? headers.host]);
    response.end("from the proxy");
  }).on("connect", ({ url }, socket) => {
    asked.push(["CONNECT", url]);
    socket.end("HTTP/1.1 403 Forbidden\r\n\r\n");
  });
  const address = () => `127.0.0.1:${proxy.address().port}`;
  beforeAll(() => once(proxy.listen(0, "127.0.0.1"), "listening"));
  beforeEach(() => {
    asked = [];
  });
  afterAll(() => {
    setGlobalDispatcher(direct);
    proxy.closeAllConnections();
    proxy.close();
    rmSync(folder, { recursive: true });
  });
  const download = (url, settings) =>
    downloadTo(
      join(folder, "file"),
      url,
      loadConfig({ HTTP_PROXY: address(), ...settings }, folder),
    );

  test("services are asked through it, with its login, and this machine directly", async () => {
    await prepareNetwork(loadProxies({ http_proxy: `me:p%40ss@${address()}` }));
    expect(String((await request("http://stac.invalid/search")).body)).toBe("from the proxy");
    await expect(request("https://stac.invalid/", { retries: 0 })).rejects.toThrow(
      /stac.invalid cannot be reached \(Proxy response \(403\)/,
    );
    const local = await serve(() => new Response("from here"));
    expect(String((await request(local.url)).body)).toBe("from here");
    expect(asked).toEqual([
      ["http://stac.invalid/search", `Basic ${btoa("me:p@ss")}`],
      ["CONNECT", "stac.invalid:443"],
    ]);
  });

  test("a user's address is still checked, unless its host is listed", async () => {
    const local = await serve(() => new Response("a,b"));
    for (const url of [local.url, local.url.replace("127.0.0.1", "localhost")]) {
      await expect(download(url)).rejects.toMatchObject({ kind: "forbidden_host" });
    }
    expect([asked, local.requests]).toEqual([[], []]);
    await download("http://files.invalid/a.csv", { ALLOWED_DATA_HOSTS: "files.invalid" });
    expect(readFileSync(join(folder, "file"), "utf8")).toBe("from the proxy");
  });

  test("the proxy is sent to the address that was checked, and to no name that was not", async () => {
    const lookup = vi.spyOn(dns, "lookup");
    onTestFinished(() => lookup.mockRestore());
    lookup.mockResolvedValueOnce([{ address: "93.184.216.34", family: 4 }]);
    await expect(download("https://files.invalid/a.csv")).rejects.toThrow(/Proxy response/);
    lookup.mockRejectedValueOnce(Object.assign(new Error(), { code: "ENOTFOUND" }));
    await expect(download("https://files.invalid/a.csv")).rejects.toThrow(/ALLOWED_DATA_HOSTS/);
    expect(asked).toEqual([["CONNECT", "93.184.216.34:443"]]);
  });
});

describe("on a slow link", () => {
  test("a reply may take longer than its time-out, but not fall silent for that long", async () => {
    let body;
    const server = await serve(
      () =>
        new Response(
          new ReadableStream({
            start(stream) {
              body = stream;
              stream.enqueue(Buffer.from("a"));
            },
          }),
        ),
    );
    const trickling = request(server.url, { timeoutMs: 1500, retries: 0 });
    await expect.poll(() => body).toBeDefined();
    for (let piece = 0; piece < 20; piece++) body.enqueue(await sleep(90, Buffer.from("a")));
    body.close();
    expect((await trickling).body).toHaveLength(21);
    await expect(request(server.url, { timeoutMs: 50, retries: 0 })).rejects.toThrow(/in time/);
  });

  test("fewer downloads run at once, and more again when it clears", async () => {
    vi.useFakeTimers();
    onTestFinished(() => vi.useRealTimers());
    const limit = pacedLimit(32);
    let running = 0;
    const runningAtLastStart = async (msEach) => {
      const counts = Array.from({ length: 200 }, () =>
        limit(async () => {
          const count = ++running;
          await new Promise((resolve) => setTimeout(resolve, msEach * count));
          running--;
          return count;
        }),
      );
      await vi.runAllTimersAsync();
      return (await Promise.all(counts)).at(-1);
    };
    expect(await runningAtLastStart(2000)).toBeLessThanOrEqual(4);
    expect(await runningAtLastStart(10)).toBe(32);
  });
});
