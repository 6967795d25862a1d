import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { PUBLIC_SERVICES } from "../../src/config/settings.ts";
import { isPublicAddress } from "../../src/outbound/public-hosts.ts";
import { useApp } from "../support/app.ts";
import { startLoopback } from "../support/loopback.ts";

test("only public addresses are public, however they are written", () => {
  const refused = `127.0.0.1 0.0.0.0 10.1.2.3 172.16.0.1 192.168.1.1 169.254.0.1 100.64.0.1 224.0.0.1 255.255.255.255
    0x7f.1 2130706433 ::1 :: fe80::1 fc00::1 ::ffff:10.0.0.1 ::ffff:7f00:1 ::7f00:1 64:ff9b::a00:1 2002:a00:1:: nonsense`;
  expect(refused.split(/\s+/).filter(isPublicAddress)).toEqual([]);
  expect(["93.184.216.34", "172.32.0.1", "2606:2800:220:1::1"].map(isPublicAddress)).toEqual([
    true,
    true,
    true,
  ]);
});

describe("load_url", () => {
  let allowed;
  let other;
  beforeAll(async () => {
    other = await startLoopback(() => new Response("a,b\n1,2\n"));
    allowed = await startLoopback(({ url }) => {
      const { pathname, searchParams } = new URL(url);
      if (pathname === "/go") return Response.redirect(searchParams.get("to") ?? url, 302);
      if (pathname === "/gone") return new Response("", { status: 404 });
      if (pathname === "/endless")
        return new Response(
          new ReadableStream({ pull: (stream) => stream.enqueue(new Uint8Array(65_536)) }),
        );
      const headers =
        pathname === "/export"
          ? { "content-disposition": 'attachment; filename="../wells.csv"' }
          : {};
      return new Response("name;lat;lon\nA;1,5;2,5\n", { headers });
    });
  });
  afterAll(() => Promise.all([allowed.close(), other.close()]));
  // Names are resolved only when OFFLINE is off. Every address below is one of the two servers.
  const app = useApp(() => ({
    ALLOWED_DATA_HOSTS: new URL(allowed.url).host,
    MAX_UPLOAD_MB: "1",
    OFFLINE: "0",
    ...servicesAt(allowed.url),
  }));
  const servicesAt = (url) =>
    Object.fromEntries(Object.keys(PUBLIC_SERVICES).map((name) => [name, `${url}/gone`]));
  const load = (url) => app.thread().attempt("load_url", { url });

  test("stores a table named after the file, through a redirect, and credits no query string", async () => {
    const thread = app.thread();
    const { stored, text } = await thread.call("load_url", {
      url: `${allowed.url}/go?to=${allowed.url}/export&key=secret`,
    });
    expect(stored.table).toBe("wells");
    expect(text).toContain("semicolons");
    expect((await thread.value("wells")).features[0].geometry.coordinates).toEqual([2.5, 1.5]);
    expect((await thread.values())[0].origin.sources).toMatchObject([
      { name: "wells.csv", credit: `${allowed.url}/go` },
    ]);
    expect(JSON.stringify(await thread.values())).not.toContain("secret");
    expect((await load(`${allowed.url}/my%20shops.csv`)).stored.table).toBe("my_shops");
  });

  test("a private host is not reached by address, by name or by redirect", async () => {
    const byName = other.url.replace("127.0.0.1", "localhost");
    for (const url of [other.url, byName]) {
      expect(await load(url)).toMatchObject({ error: "forbidden_host" });
      expect(await load(`${allowed.url}/go?to=${url}`)).toMatchObject({ error: "forbidden_host" });
    }
    expect(other.requests).toEqual([]);
  });

  test.each([
    ["/gone", "load_failed"],
    ["/go", "load_failed"],
    ["/endless", "too_large"],
    ["/go?to=data:text/csv,a", "invalid_url"],
  ])("%s fails as %s", async (path, error) => {
    expect(await load(allowed.url + path)).toMatchObject({ error });
  });

  test("a path is not a URL", async () => {
    expect(await load("shops.csv")).toMatchObject({ error: "invalid_url" });
  });
});
