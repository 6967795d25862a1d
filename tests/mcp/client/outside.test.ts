import { join } from "node:path";
import { afterAll, describe, expect, test } from "vitest";
import { packagePath } from "../../../src/base/package.ts";
import { startApp, useApp } from "../../support/app.ts";
import { useFolders } from "../../support/mcp.ts";
import { startOutsideServer } from "../../support/outside-server.ts";
import { calling, PROBE, useScriptedModel } from "../../support/scripted-app.ts";

const node = (...args) => ({ command: process.execPath, args });
const [river, small, late] = await Promise.all(
  [undefined, ["get_place", "peak", "hang"], ["get_place"]].map(startOutsideServer),
);
afterAll(() => Promise.all([river, small, late].map((server) => server.close())));

const write = useFolders();
const model = useScriptedModel();
const app = useApp(async () => {
  late.isDown = true;
  const mcpServers = {
    river: { url: river.mcp },
    "duckdb-analyst": { url: small.mcp },
    late: { url: late.mcp },
    local: {
      ...node(packagePath("tests/support/outside-stdio.mjs")),
      env: { RIVER_KEY: `\${MY_RIVER_KEY}` },
    },
    everything: node(
      packagePath("node_modules/@modelcontextprotocol/server-everything/dist/index.js"),
    ),
    exits: node("-e", "console.error('no licence file'); process.exit(3)"),
    silent: { ...node("-e", "process.stdin.resume()"), timeout: 0.2 },
    absent: { command: "no-such-program-anywhere" },
    keyless: { url: river.mcp, headers: { authorization: `Bearer \${UNSET_KEY}` } },
  };
  const folder = await write({ "plumbline.json": { mcpServers } });
  return {
    ...model.env,
    CONFIG_FILE: join(folder, "plumbline.json"),
    MCP_URL: river.url,
    MY_RIVER_KEY: "river-key-123",
  };
});
const standing = async (name) =>
  (await app.json("/")).toolsets.find((toolset) => toolset.name === name);
const ready = (name) => expect.poll(async () => (await standing(name)).status).toBe("ok");
const said = async (tool, given) => (await app.thread().call(tool, given)).text;

describe("lost servers", () => {
  test("one that exits, never answers or lacks its key does not stop the rest", async () => {
    await expect
      .poll(() => standing("exits"))
      .toMatchObject({ status: "unreachable", detail: expect.stringContaining("no licence file") });
    expect((await standing("silent")).detail).toContain("no answer in 0.2 s");
    expect((await standing("absent")).detail).toContain("ENOENT");
    expect(await standing("keyless")).toBeUndefined();
    expect(await said("river__get_place")).toBe("their get_place");
  });

  test("one that was down at the start is used once it is up", async () => {
    late.isDown = false;
    await expect.poll(async () => (await standing("late")).status, { timeout: 90_000 }).toBe("ok");
    expect(await said("late__get_place")).toBe("their get_place");
  });

  test("a process that dies is started again by the next call, and its stderr is drained", async () => {
    await ready("local");
    const first = await said("local__pid");
    expect(await said("local__chatter")).toBe("said");
    expect((await app.thread().attempt("local__exit")).error).toBe("server_unavailable");
    expect(await said("local__pid")).not.toBe(first);
  });

  test("an HTTP server that went down or forgot the session is reconnected to", async () => {
    river.forgetSessions();
    expect(await said("river__get_place")).toBe("their get_place");
    river.isDown = true;
    expect((await app.thread().attempt("river__get_place")).error).toBe("server_unavailable");
    river.isDown = false;
    expect(await said("river__get_place")).toBe("their get_place");
  });
});

test("awkward and clashing names get distinct legal aliases, which reach the right tool", async () => {
  const { tools } = await standing("river");
  expect(tools.filter((name) => !/^[\w-]{1,64}$/.test(name))).toEqual([]);
  const awkward = tools.filter((name) => /tiles|summarise/.test(name));
  expect(await Promise.all(awkward.map((name) => said(name)))).toEqual([
    "dotted",
    "plain",
    "long a",
    "long b",
  ]);
  expect(await said("duckdb-analyst-2__get_place")).toBe("their get_place");
  expect((await app.thread().call("get_place", { place_name: "41.1, -8.6" })).stored.place).toBe(
    "place_1",
  );
});

describe("results", () => {
  test("240 rows are charted and sent to another server, and never pass through the model", async () => {
    model.script(
      calling("river__flows"),
      {
        calls: [
          {
            name: "chart",
            arguments: { sql: "@state:data_rows_1", mark: "line", x: "hour", y: "flow" },
          },
          { name: "duckdb-analyst-2__peak", arguments: { rows: "@state:data_rows_1" } },
        ],
      },
      "The chart is beside this.",
    );
    const thread = app.thread();
    const { calls } = await thread.ask("Chart the flow.");
    expect(calls.map(({ error }) => error)).toEqual([undefined, undefined, undefined]);
    expect(calls[2].text).toBe("peak 1717.5 of 240");
    expect((await thread.value("spec_1")).data.values).toHaveLength(240);
    const sent = JSON.stringify(model.requests);
    expect(sent).toContain("Ribeira");
    expect(sent).not.toContain("1300.5");
    expect(sent + JSON.stringify(await thread.read())).not.toContain("k-in-result");
  });

  test("JSON in text becomes a table, GeoJSON a layer, and long prose a document", async () => {
    const thread = app.thread();
    expect(
      await thread.rows((await thread.call("river__flows_as_text")).stored.result),
    ).toHaveLength(240);
    expect(await thread.rows((await thread.call("river__basin")).stored.basin)).toEqual([
      { name: "Douro" },
    ]);
    const essay = await thread.call("river__essay");
    expect(essay.text.length).toBeLessThan(2100);
    expect(await thread.value(essay.stored.text)).toHaveLength(25_000);
    expect(await thread.attempt("river__refuse")).toMatchObject({
      error: "server_error",
      detail: "The gauge is down.",
    });
  });

  test("a key from the environment reaches its server and does not come back", async () => {
    await ready("local");
    expect(await said("local__whoami")).toBe("key [hidden] of length 13; login false");
  });

  test("a caller's credential goes to the toolset that declared it, for that call", async () => {
    const headers = { "X-User-Key": "user-key-45", authorization: "Bearer my-login" };
    const { calls } = await app.thread().ask("/keyed__whoami\n/river__whoami", {}, { headers });
    expect(calls.map(({ text }) => text)).toEqual([
      "key [hidden] of length 11; login false",
      "key  of length 0; login false",
    ]);
    expect(await said("keyed__whoami")).toContain("length 0");
  });
});

test("a model is offered eight outside tools at most, and loads the others", async () => {
  model.script(calling("load_tools", { query: "river__basin" }), "Loaded.");
  await app.thread().ask("Find the basin.");
  const [before, after] = model.requests.map(({ tools }) =>
    tools.map((tool) => tool.function.name).filter((name) => name.includes("__")),
  );
  expect(before).toContain("duckdb-analyst-2__peak");
  expect(before.length).toBeLessThanOrEqual(8);
  expect([before.includes("river__basin"), after.includes("river__basin")]).toEqual([false, true]);
});

test("a view is served in a sandbox that reaches only the origins it declared", async () => {
  const [{ uri, framed }] = (await app.thread().ask("/river__dial")).activities("mcp.view");
  const { headers } = await app.request(uri.replace("ui://", "/views/"));
  expect(framed).toBe(true);
  expect(headers.get("content-security-policy")).toMatch(
    /^sandbox allow-scripts;.*connect-src data: blob: https:\/\/tiles.example; worker/,
  );
  expect((await standing("river")).tools).not.toContain("river__refresh");
});

test("the reference server works, with its structured results, progress and pictures", async () => {
  await ready("everything");
  const thread = app.thread();
  expect(await said("everything__get-sum", { a: "2", b: 3 })).toContain("5");
  expect(await said("everything__get-structured-content", { location: "Chicago" })).toContain(
    "temperature",
  );
  const { activities } = await thread.ask(
    "/everything__trigger-long-running-operation duration=0.2 steps=2",
  );
  expect(activities("tool.progress")[0]).toMatchObject({ total: 2 });
  const { stored } = await thread.call("everything__get-tiny-image");
  expect((await thread.value(stored.image)).media_type).toBe("image/png");
  expect(await said("everything__get-env")).not.toContain("river-key");
});

test("another Plumbline's directory gives its toolsets, and a call has its server's deadline", async () => {
  const theirs = await startApp(PROBE);
  const folder = await write({
    "plumbline.json": { mcpServers: { slow: { url: small.mcp, timeout: 1 } } },
  });
  try {
    await app.restart({ MCP_URL: theirs.url, CONFIG_FILE: join(folder, "plumbline.json") });
    await Promise.all(["probe", "slow"].map(ready));
    const thread = app.thread();
    const { stored, text } = await thread.call("probe__scatter", { points: 300 });
    expect(text.match(/@state:[\w.]+/g)).toEqual(["@state:points_1"]);
    expect(
      (await thread.call("probe__measure", { layer: `@state:${stored.points}` })).text,
    ).toContain('"size":300');
    expect((await thread.attempt("slow__hang")).error).toBe("timeout");
  } finally {
    await theirs.close();
  }
});
