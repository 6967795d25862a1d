import { EventEmitter, once } from "node:events";
import { join } from "node:path";
import sharp from "sharp";
import { describe, expect, test } from "vitest";
import { packagePath } from "../../../src/base/package.ts";
import { startApp, useApp } from "../../support/app.ts";
import { createClient } from "../../support/client.ts";
import {
  callerOf,
  findCafes,
  handleIn,
  textOf,
  useFolders,
  useMcpClients,
} from "../../support/mcp.ts";
import { lacks } from "../../support/needs.ts";
import { MUSEUM, placesFixture } from "../../support/places-fixture.ts";

/** A toolset that tells the test what happens inside it. */
const WATCHED = `
import { defineTool, handle, z } from ${JSON.stringify(packagePath("src/index.ts"))};
export default { name: "watched", description: "", credentialHeaders: ["X-Key"], tools: [
  defineTool({ name: "linger", description: "Waits.", input: z.object({}), run(_, { signal, progress }) {
    signal.addEventListener("abort", () => globalThis.watched.emit("aborted"));
    progress(1, 2);
    return new Promise(() => {});
  } }),
  defineTool({ name: "use_key", description: "Leaks.", input: z.object({}), run(_, { credentials }) {
    globalThis.watched.emit("credentials", credentials);
    throw new Error("refused " + credentials["x-key"]);
  } }),
  defineTool({ name: "image_width", description: "Measures.", input: z.object({ image: handle(["image"], "") }),
    run: ({ image }) => ({ message: String(image.image.width) }) }),
] };`;
globalThis.watched = new EventEmitter();

const login = (name) => ({ authorization: `Basic ${btoa(`${name}:password`)}` });
const connect = useMcpClients();
const write = useFolders();
const app = useApp(async () => {
  const toolsets = ["./watched.ts", packagePath("tests/support/probe-toolset.ts")];
  const folder = await write({ "watched.ts": WATCHED, "plumbline.json": { toolsets } });
  return {
    CONFIG_FILE: join(folder, "plumbline.json"),
    OVERTURE_PLACES: await placesFixture(),
    AUTH_USERS: "ana:password,ben:password",
    CORS_ORIGINS: "http://localhost:6274",
  };
});
const open = (path, headers = {}, url = app.url) =>
  connect(url + path, { ...login("ana"), ...headers });
const ana = createClient(() => app.url, login("ana"));
const readJson = async (client, uri) =>
  JSON.parse((await client.readResource({ uri })).contents[0].text);

describe("handles", () => {
  test("find, buffer and search run by handle, and the layer can be read", async () => {
    const client = await open("/duckdb-analyst/mcp");
    const result = await findCafes(callerOf(client));
    expect(textOf(result)).toContain("[state updated: duckdb-analyst/places_within_area/places]");
    const { uri, rows } = result.structuredContent.values.places;
    expect(rows).toBe(14);
    const { features } = await readJson(client, `${uri}?offset=0&limit=2`);
    expect(features).toHaveLength(2);
    expect(features[0].properties.name).toBe("Cafe 5");
    const counted = await callerOf(client)("query", { sql: "SELECT count(*) AS n FROM places_1" });
    expect(counted.structuredContent.rows).toEqual([{ n: 14 }]);
  });

  test("they work in other sessions, on other endpoints and in SQL, but not for another user", async () => {
    const scatter = async (points) =>
      handleIn(await callerOf(await open("/probe/mcp"))("scatter", { points }));
    const [three, five] = [await scatter(3), await scatter(5)];
    const sql = `SELECT (SELECT count(*) FROM ${three}) AS a, (SELECT count(*) FROM ${five}) AS b`;
    const both = await callerOf(await open("/duckdb-analyst/mcp"))("query", { sql });
    expect(both.structuredContent.rows).toEqual([{ a: 3, b: 5 }]);

    const ben = await open("/mcp", login("ben"));
    expect((await callerOf(ben)("measure", { layer: three })).structuredContent.error).toBe(
      "unknown_handle",
    );
    await expect(
      ben.readResource({ uri: both.structuredContent.values.rows.uri }),
    ).rejects.toMatchObject({ code: -32002 });
    expect((await ana.json("/threads")).total).toBe(0);
  });

  test("two clients do not see each other's newest value", async () => {
    const [first, second] = [callerOf(await open("/mcp")), callerOf(await open("/mcp"))];
    await first("scatter", { points: 1 });
    await second("scatter", { points: 2 });
    expect((await first("measure", { layer: "@state:points" })).structuredContent.size).toBe(1);
  });

  test("a large result is a preview and a handle", async () => {
    const result = await callerOf(await open("/probe/mcp"))("scatter", { points: 2000 });
    expect(JSON.stringify(result).length).toBeLessThan(5000);
    expect(result.structuredContent.values.points).toMatchObject({
      rows: 2000,
      preview: expect.stringContaining("index"),
    });
  });

  test("GeoJSON or an image may stand in a handle's place", async () => {
    const call = callerOf(await open("/mcp"));
    const area = handleIn(
      await call("get_search_area", { place: { type: "Point", coordinates: MUSEUM.at } }),
    );
    expect(
      (await call("places_within_area", { category: "cafe", area })).structuredContent.values.places
        .rows,
    ).toBe(14);
    const swapped = await call("get_search_area", {
      place: { type: "Point", coordinates: MUSEUM.at.toReversed() },
    });
    expect(swapped.structuredContent.error).toBe("invalid_geojson");
    const png = await sharp({ create: { width: 7, height: 5, channels: 3, background: "red" } })
      .png()
      .toBuffer();
    expect(textOf(await call("image_width", { image: { base64: png.toString("base64") } }))).toBe(
      "7",
    );
  });

  test("an expired handle never means a later value of the same name", async () => {
    const call = callerOf(await open("/probe/mcp"));
    const layer = handleIn(await call("scatter", { points: 1 }));
    await app.services.database.query("UPDATE threads SET updated_at = now() - interval '2 days'");
    await app.restart();
    await expect.poll(() => app.services.database.query("SELECT id FROM threads")).toEqual([]);
    expect(handleIn(await call("scatter", { points: 2 }))).toMatch(/^@state:points_1\./);
    expect((await call("measure", { layer })).structuredContent.detail).toMatch(/expire/);
  });
});

describe("the protocol", () => {
  async function cancelsAfterProgress(client) {
    const stop = new AbortController();
    const aborted = once(watched, "aborted");
    const onprogress = (progress) => stop.abort(JSON.stringify(progress));
    await expect(
      client.callTool({ name: "linger" }, undefined, { signal: stop.signal, onprogress }),
    ).rejects.toThrow('{"progress":1,"total":2}');
    await aborted;
  }

  test("progress comes out, and a cancellation reaches the tool", async () => {
    await cancelsAfterProgress(await open("/watched/mcp"));
  });

  test.skipIf(lacks("postgres"))(
    "a handle and a cancellation work through another process",
    async () => {
      const { DATABASE_URL, CONFIG_FILE, AUTH_USERS } = app.env;
      const other = await startApp({ DATABASE_URL, CONFIG_FILE, AUTH_USERS });
      try {
        const layer = handleIn(await callerOf(await open("/mcp"))("scatter", { points: 4 }));
        const there = await open("/mcp", {}, other.url);
        expect((await callerOf(there)("measure", { layer })).structuredContent.size).toBe(4);

        const headers = { accept: "application/json, text/event-stream", "mcp-session-id": "one" };
        const send = (client, message) =>
          client.request("/mcp", { headers, json: { jsonrpc: "2.0", ...message } });
        const params = { name: "linger", _meta: { progressToken: 1 } };
        const running = (await send(ana, { id: 9, method: "tools/call", params })).body.getReader();
        await running.read();
        const aborted = once(watched, "aborted");
        await send(createClient(other.url, login("ana")), {
          method: "notifications/cancelled",
          params: { requestId: 9 },
        });
        await aborted;
        expect((await running.read()).done).toBe(true);
      } finally {
        await other.close();
      }
    },
  );

  test("a failed call is a result, and an unknown tool an error", async () => {
    const call = callerOf(await open("/probe/mcp"));
    expect(await call("echo", {})).toMatchObject({
      isError: true,
      structuredContent: { error: "invalid_arguments" },
    });
    await expect(call("get_place", {})).rejects.toMatchObject({ code: -32602 });
  });

  test("a credential reaches its toolset for that call, and nothing else", async () => {
    const seen = once(watched, "credentials");
    const keyed = await callerOf(await open("/mcp", { "X-Key": "s3cret-value" }))("use_key");
    expect(await seen).toEqual([{ "x-key": "s3cret-value" }]);
    expect(keyed.structuredContent.detail).toBe("refused [hidden]");
    expect(textOf(await callerOf(await open("/mcp"))("use_key"))).toContain("refused undefined");

    const thread = ana.thread();
    await thread.ask("/use_key", {}, { headers: { "X-Key": "s3cret-value" } });
    expect(JSON.stringify(await thread.read())).toMatch(/^(?!.*s3cret).*refused \[hidden\]/);
  });

  test("dashboard tools give TethysDash's visualization", async () => {
    const result = await callerOf(await open("/dashboard/mcp"))("create_data_table", {
      data: [{ a: 1 }],
      title: "T",
    });
    expect(result.structuredContent.visualization).toMatchObject({
      vizType: "table",
      w: 50,
      inlineData: { title: "T", data: [{ a: 1 }] },
    });
  });

  test("an invited origin passes preflight and can read the session's id", async () => {
    const headers = {
      origin: "http://localhost:6274",
      "access-control-request-method": "POST",
      "access-control-request-headers": "mcp-session-id",
    };
    const { status, headers: allowed } = await app.request("/mcp", { method: "OPTIONS", headers });
    expect([
      status,
      allowed.get("access-control-allow-headers"),
      allowed.get("access-control-expose-headers"),
    ]).toEqual([204, "mcp-session-id", expect.stringContaining("Mcp-Session-Id")]);
  });
});

describe("health and the directory", () => {
  test("health needs no login, and names tools, credentials and state", async () => {
    expect(await app.json("/watched/health")).toEqual({
      status: "ok",
      tools: ["linger", "use_key", "image_width"],
      credential_headers: ["X-Key"],
      state: { produces: [], not_authored: ["image_width.image"] },
    });
    expect((await app.json("/probe/health")).state.produces).toContain("probe/scatter/points");
    expect((await app.request("/nothing/health")).status).toBe(404);
  });

  test("the directory connects only what is configured", async () => {
    const { connections, toolsets } = await ana.json("/");
    expect(connections.probe).toEqual({
      transport: "streamable_http",
      url: `${app.url}/probe/mcp`,
    });
    expect(connections.images).toBeUndefined();
    expect(toolsets.find(({ name }) => name === "images").status).toBe("not_configured");
    expect((await (await open("/mcp")).listTools()).tools.map(({ name }) => name)).not.toContain(
      "search_files",
    );
  });

  test.each([
    ["images", "OPENAI_API_KEY"],
    ["gdrive", "GOOGLE_SERVICE_ACCOUNT_INFO"],
  ])("%s answers 503 and names %s", async (name, setting) => {
    const response = await ana.request(`/${name}/mcp/tools/list`, { method: "POST" });
    expect([response.status, (await response.json()).detail]).toEqual([
      503,
      expect.stringContaining(setting),
    ]);
    expect(await app.json(`/${name}/mcp/health`)).toMatchObject({ status: "unhealthy", tools: 0 });
  });
});

describe("MATE's plain routes", () => {
  const call = (name, given, path = "/probe/mcp/tools/call") =>
    ana.json(path, {
      json: { jsonrpc: "2.0", id: 7, method: "tools/call", params: { name, arguments: given } },
    });

  test("describe, initialize and list", async () => {
    expect(await ana.json("/watched/mcp")).toMatchObject({
      name: "watched",
      tools: 3,
      endpoints: { tools_call: "/watched/mcp/tools/call" },
    });
    expect(await app.json("/watched/mcp/health")).toEqual({
      status: "healthy",
      service: "watched",
      tools: 3,
      endpoint: "/watched/mcp",
      protocol: "MCP",
    });
    expect((await ana.json("/mcp/initialize", { method: "POST" })).result.protocolVersion).toBe(
      "2024-11-05",
    );
    expect(
      (await ana.json("/watched/mcp/tools/list", { json: { id: 1 } })).result.tools,
    ).toHaveLength(3);
    expect((await app.request("/watched/mcp/tools/list", { json: {} })).status).toBe(401);
  });

  test("calls chain by handle with no session, also on the base path", async () => {
    const { id, result } = await call("scatter", { points: 2 });
    expect([id, result.raw_result.status, result.isError]).toEqual([7, "success", undefined]);
    expect(
      (await call("measure", { layer: handleIn(result) }, "/probe/mcp")).result.raw_result.size,
    ).toBe(2);
  });

  test("failures have MATE's codes", async () => {
    const codes = await Promise.all(
      ["nothing", "echo", "crash"].map(async (name) => (await call(name, {})).error.code),
    );
    expect(codes).toEqual([-32601, -32602, -32603]);
    expect((await call("keep", { content: "refuse" })).result.raw_result).toMatchObject({
      success: false,
      status: "error",
      error_message: "Refused.",
    });
  });

  test("the stream opens with connected", async () => {
    const reader = (await ana.request("/probe/mcp/sse")).body.getReader();
    expect(Buffer.from((await reader.read()).value).toString()).toMatch(
      /^event: connected\ndata: {"type":"connected"/,
    );
    await reader.cancel();
  });
});
