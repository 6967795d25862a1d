import { join } from "node:path";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { createMcpHandler } from "@modelcontextprotocol/server";
import { afterAll, describe, expect, onTestFinished, test } from "vitest";
import { packagePath } from "../../src/base/package.ts";
import { useApp } from "../support/app.ts";
import { startLoopback } from "../support/loopback.ts";
import { callerOf, handleIn, useFolders } from "../support/mcp.ts";
import { newestServer } from "../support/newest-server.mjs";
import { startOutsideServer } from "../support/outside-server.ts";

const NEWEST = "2026-07-28";

const LINGER = `
import { defineTool, z } from ${JSON.stringify(packagePath("src/index.ts"))};
export default { name: "slow", description: "", tools: [
  defineTool({ name: "linger", description: "Waits.", input: z.object({}), run(_, { signal, progress }) {
    signal.addEventListener("abort", () => { globalThis.lingerStopped = true });
    progress(1, 2);
    return new Promise(() => {});
  } }),
] };`;

const newest = await startLoopback((request) =>
  createMcpHandler(newestServer, { legacy: "reject" }).fetch(request),
);
const older = await startOutsideServer(["get_place"]);
const brittle = await startLoopback(async (request) => {
  if (request.headers.get("mcp-method")) return new Response("KeyError", { status: 500 });
  const { method, headers } = request;
  return fetch(older.mcp, { method, headers, body: (await request.text()) || undefined });
});
afterAll(() => Promise.all([newest, brittle, older].map((server) => server.close())));

const write = useFolders();
const app = useApp(async () => {
  const toolsets = ["./slow.ts", packagePath("tests/support/probe-toolset.ts")];
  const mcpServers = {
    web: { url: `${newest.url}/mcp` },
    program: { command: process.execPath, args: [packagePath("tests/support/newest-server.mjs")] },
    brittle: { url: `${brittle.url}/mcp` },
  };
  const folder = await write({ "slow.ts": LINGER, "plumbline.json": { toolsets, mcpServers } });
  return { CONFIG_FILE: join(folder, "plumbline.json") };
});

describe(`a client that speaks only ${NEWEST}`, () => {
  async function connect(path = "/mcp") {
    const client = new Client(
      { name: "test", version: "1" },
      { versionNegotiation: { mode: { pin: NEWEST } } },
    );
    await client.connect(new StreamableHTTPClientTransport(new URL(app.url + path)));
    onTestFinished(() => client.close());
    await client.listTools();
    return client;
  }

  test("passes values on by handle, and reads them and the views", async () => {
    const client = await connect();
    const call = callerOf(client);
    const layer = handleIn(await call("scatter", { points: 3 }));
    const counted = await call("query", { sql: `SELECT count(*) AS n FROM ${layer}` });
    expect(counted.structuredContent.rows).toEqual([{ n: 3 }]);
    const { uri } = counted.structuredContent.values.rows;
    expect(JSON.parse((await client.readResource({ uri })).contents[0].text)).toEqual([{ n: 3 }]);
    expect((await client.listResources()).resources[0].uri).toMatch(/^ui:/);
    await expect(call("nothing", {})).rejects.toMatchObject({ code: -32602 });
  });

  test("shares short names only between calls that name the same session", async () => {
    const client = await connect("/probe/mcp");
    const call = async (session, name, given) =>
      (await client.callTool({ name, arguments: given, _meta: { "plumbline/session": session } }))
        .structuredContent;
    await call("a", "scatter", { points: 1 });
    await call("b", "scatter", { points: 2 });
    await call(undefined, "scatter", { points: 3 });
    const measure = (session) => call(session, "measure", { layer: "@state:points_1" });
    expect(await Promise.all(["a", "b", undefined].map(measure))).toMatchObject([
      { size: 1 },
      { size: 2 },
      { error: "unknown_handle" },
    ]);
  });

  test("hears progress, and stops the tool by hanging up", async () => {
    const stop = new AbortController();
    const onprogress = (progress) => stop.abort(JSON.stringify(progress));
    await expect(
      (await connect()).callTool({ name: "linger" }, { signal: stop.signal, onprogress }),
    ).rejects.toThrow(/"progress":1/);
    await expect.poll(() => globalThis.lingerStopped).toBe(true);
  });

  test("is not taken for a plain one when it accepts no stream", async () => {
    const _meta = {
      "io.modelcontextprotocol/protocolVersion": NEWEST,
      "io.modelcontextprotocol/clientCapabilities": {},
    };
    const { result } = await app.json("/probe/mcp", {
      json: { jsonrpc: "2.0", id: 1, method: "tools/list", params: { _meta } },
      headers: { "mcp-protocol-version": NEWEST, "mcp-method": "tools/list" },
    });
    expect(result.resultType).toBe("complete");
  });
});

describe("outside servers", () => {
  const ready = (name) =>
    expect
      .poll(async () => (await app.json("/")).toolsets.find((toolset) => toolset.name === name))
      .toMatchObject({ status: "ok" });

  test.each(["web", "program"])(`one that speaks only ${NEWEST} is used (%s)`, async (name) => {
    await ready(name);
    const thread = app.thread();
    const { stored } = await thread.call(`${name}__tides`, { port: "Leixões" });
    const rows = await thread.rows(stored.result);
    expect([rows.length, rows[199]]).toEqual([200, { port: "Leixões", hour: 199 }]);
  });

  test("an older one that fails when asked for its revisions is used", async () => {
    await ready("brittle");
    expect((await app.thread().call("brittle__get_place")).text).toBe("their get_place");
  });
});
