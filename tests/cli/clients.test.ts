import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { packagePath } from "../../src/base/package.ts";
import { leaveAddress } from "../../src/cli/address.ts";
import { useApp } from "../support/app.ts";
import { callerOf, findCafes, useFolders, useMcpClients } from "../support/mcp.ts";
import { startOutsideServer } from "../support/outside-server.ts";
import { placesFixture } from "../support/places-fixture.ts";
import { plumbline, runCommand } from "../support/process.ts";
import { calling, PROBE, useScriptedModel } from "../support/scripted-app.ts";
import { isolatedSettings } from "../support/settings.ts";

const [connect, write, model] = [useMcpClients(), useFolders(), useScriptedModel()];
const stdio = (env, ...args) =>
  new StdioClientTransport({
    command: plumbline[0],
    args: [...plumbline.slice(1), "mcp", ...args],
    env,
    cwd: env.DATA_DIR,
  });

describe("beside a running server", () => {
  const app = useApp(async () => ({
    ...model.env,
    ...PROBE,
    OVERTURE_PLACES: await placesFixture(),
    AUTH_USERS: "ana:password",
  }));
  // Only what finds the server. With no tools or model of their own, the commands must be its clients.
  const env = () => ({ DATA_DIR: app.env.DATA_DIR, AUTH_USERS: app.env.AUTH_USERS, OFFLINE: "1" });
  const run = (args, options) => runCommand(args, env(), options);
  beforeAll(() => leaveAddress(app.services.config, app.url));

  test("mcp serves find, buffer and search over stdio", async () => {
    const result = await findCafes(callerOf(await connect(stdio(env(), "duckdb-analyst"))));
    expect(result.structuredContent.values.places.rows).toBe(14);
  });

  test("mcp also speaks 2026-07-28, and its calls share a thread", async () => {
    const versionNegotiation = { mode: { pin: "2026-07-28" } };
    const client = new Client({ name: "test", version: "1" }, { versionNegotiation });
    await client.connect(stdio(env(), "probe"));
    await callerOf(client)("scatter", { points: 4 });
    const measured = await callerOf(client)("measure", { layer: "@state:points_1" });
    await client.close();
    expect(measured.structuredContent.size).toBe(4);
  });

  test.each(["HTTP", "stdio"])(
    "the MCP Inspector runs the same chain over %s, a process for each call",
    async (transport) => {
      // It looks for its own package.json from the working folder.
      const cwd = packagePath("node_modules/@modelcontextprotocol/inspector-cli/build");
      const command = [process.execPath, "index.js"];
      const http = [`${app.url}/mcp`, "--header", `Authorization: Basic ${btoa("ana:password")}`];
      const result = await findCafes(async (name, given) => {
        const target =
          transport === "stdio"
            ? [
                "sh",
                join(await write({ "start.sh": `exec ${plumbline.join(" ")} mcp` }), "start.sh"),
              ]
            : http;
        const written = Object.entries(given).flatMap(([key, value]) => [
          "--tool-arg",
          `${key}=${value}`,
        ]);
        const { stdout, stderr } = await runCommand(
          [...target, "--method", "tools/call", "--tool-name", name, ...written],
          env(),
          { command, cwd },
        );
        return JSON.parse(stdout || stderr);
      });
      expect(result.structuredContent.values.places.rows).toBe(14);
    },
  );

  test("call keeps text as text, and a later command finds its value", async () => {
    const echoed = await run(["call", "echo", "place=1.50", "limit=3", "--json"]);
    expect(JSON.parse(JSON.parse(echoed.stdout).message)).toEqual({ place: "1.50", limit: 3 });
    const input = `keep content=[{"town":"Porto\\u001b[2J","people":231800}]\nquery sql="SELECT people * 2 AS twice FROM item_1"\nhelp measure\nquerry`;
    const { code, stdout, stderr } = await run(["repl"], { input });
    expect(stdout).toMatch(/│ Porto +│ 231800 │.*│ 463600 │.*│ layer/s);
    expect(stdout).not.toContain("\u001b");
    expect([code, stderr]).toEqual([1, expect.stringContaining("Did you mean query?")]);
  });

  test("wrong usage exits with 2", async () => {
    expect(await run(["call", "echo", "Porto"])).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("name=value"),
    });
  });

  test("tools lists any MCP server's", async () => {
    const river = await startOutsideServer();
    const { stdout } = await run(["tools", "--url", river.mcp]).finally(river.close);
    expect(stdout).toMatch(/│ tiles\.get\/info +│ Does tiles\.get\/info\./);
  });

  test("ask uploads a file, shows its steps, and prints the answer with its table", async () => {
    const folder = await write({ "wells.csv": "name,depth\nOld,12\nNew,30" });
    model.script(
      calling("query", { sql: "SELECT max(depth) AS deepest FROM wells" }),
      "The deepest is {{30 | max(depth) FROM wells}}.",
    );
    const { code, stdout, stderr } = await run([
      "ask",
      "-f",
      join(folder, "wells.csv"),
      "How",
      "deep?",
    ]);
    expect([code, stdout]).toEqual([
      0,
      expect.stringMatching(/^The deepest is 30 \[1\]\..*in wells\.csv.*deepest │.*30 │/s),
    ]);
    expect(stderr).toMatch(/Loaded wells: 2 rows.*query .*--thread \w+/s);
  });

  test("chat keeps the conversation", async () => {
    model.script("Hello.", "Goodbye.");
    expect((await run(["chat"], { input: "Hi\nBye\n" })).stdout).toBe("Hello.\nGoodbye.\n");
    expect(JSON.stringify(model.requests[1].messages)).toContain("Hello.");
  });

  test("doctor fails when the model cannot call a tool, and names what would bring the rest", async () => {
    model.respondWith(() => "I only talk.");
    const { code, stdout } = await run(["doctor"]);
    expect(code).toBe(1);
    expect(stdout).toMatch(
      /ok +Database.*ok +Model.*failed +Tool calling.*missing +Toolset gdrive.*GOOGLE_SERVICE/s,
    );
  });
});

describe("with no server running", () => {
  let settings;
  beforeAll(async () => {
    settings = await isolatedSettings();
  });
  afterAll(() => settings.remove());

  test("toolset new writes a toolset that works, in a folder with no packages", async () => {
    const { env } = settings;
    expect((await runCommand(["toolset", "new", "my-rings", "--with-ui"], env)).code).toBe(0);
    const config = JSON.parse(await readFile(join(env.DATA_DIR, "plumbline.json"), "utf8"));
    expect(config).toEqual({ toolsets: ["./toolsets/my-rings/index.mjs"] });

    const client = await connect(stdio(env, "my-rings"));
    const call = (radii_km) => callerOf(client)("my_rings_circle_areas", { radii_km });
    expect((await call([1])).structuredContent.areas[0].area_km2).toBeCloseTo(Math.PI);
    expect((await call([-1])).structuredContent.error).toBe("invalid_radius");
    expect((await client.readResource({ uri: "ui://my-rings/areas" })).contents[0].text).toContain(
      "<title>my-rings",
    );
    await client.close();
  });

  test.skipIf(!existsSync(packagePath("dist/index.js")))(
    "the test that it writes passes",
    async () => {
      const { env } = settings;
      await runCommand(["toolset", "new", "plain"], env);
      const { code, stdout } = await runCommand(["--test", "toolsets/plain/index.test.mjs"], env, {
        command: [process.execPath],
      });
      expect([code, stdout]).toEqual([0, expect.stringContaining("pass 2")]);
    },
  );
});
