import { readFileSync } from "node:fs";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { chromium } from "playwright-core";
import { build } from "vite";
import { afterAll, beforeAll, describe, expect, it, vi } from "vitest";
import { packagePath } from "../../src/base/package.ts";
import { createBridge } from "../../src/geoui/bridge/index.ts";
import { useApp } from "../support/app.ts";
import { startLoopback } from "../support/loopback.ts";
import { chromiumPath, lacks } from "../support/needs.ts";
import { runCommand } from "../support/process.ts";

const RENDER = "geo_ui_render_intent_tool";

let folder;
beforeAll(async () => {
  folder = await mkdtemp(join(tmpdir(), "geoui-"));
});
afterAll(() => rm(folder, { recursive: true }));

const conformance = (...args) =>
  runCommand(["geoui", "conformance", ...args], { OFFLINE: "1", DATA_DIR: folder });

it("fails a broken adapter from the command line, naming the fault", async () => {
  const module = join(folder, "adapter.mjs");
  await writeFile(
    module,
    `let state = {};
     export default {
       describe: () => ({ extensions: [], layers: [{ id: "a" }] }),
       getState: () => structuredClone(state),
       render: async (intent) => ({ ok: true, state: (state = intent), settled: true }),
     };`,
  );
  const { code, stdout } = await conformance(module);
  expect(code).toBe(1);
  expect(stdout).toMatch(
    /ok +round trip.*FAIL +unknown layers are refused\s+An unknown id in layers was accepted/s,
  );
});

describe.skipIf(lacks("chromium"))("the example app, over CDP", () => {
  let site;
  let browser;
  let endpoint;

  beforeAll(async () => {
    const built = await build({
      root: packagePath("examples/geoui-app"),
      logLevel: "error",
      build: { write: false, minify: false },
    });
    site = await startLoopback(({ url }) => {
      const name = new URL(url).pathname.slice(1) || "index.html";
      const { code, source } = built.output.find(({ fileName }) => fileName === name) ?? {};
      return new Response(code ?? source, {
        headers: { "content-type": code ? "text/javascript" : "text/html" },
      });
    });
    const profile = join(folder, "profile");
    browser = await chromium.launchPersistentContext(profile, {
      executablePath: chromiumPath,
      args: [
        "--remote-debugging-port=0",
        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
      ],
    });
    const readPort = () =>
      /^(\d+)\n/.exec(readFileSync(join(profile, "DevToolsActivePort"), "utf8"))[1];
    endpoint = `http://127.0.0.1:${await vi.waitFor(readPort, 30_000)}`;
  });
  const app = useApp(() => ({ PLAYWRIGHT_CDP_ENDPOINT: endpoint, GEOUI_APP_URL: site.url }));
  afterAll(() => Promise.all([browser?.close(), site?.close()]));

  const tabs = () => browser.pages().filter((tab) => tab.url().startsWith(site.url));
  async function theTab() {
    await expect.poll(tabs, { timeout: 30_000 }).toHaveLength(1);
    return tabs()[0];
  }

  it("opens one tab, which outlives the connection", async () => {
    const bridge = createBridge({ endpoint, appUrl: site.url });
    const [description] = await Promise.all([bridge.describe(), bridge.getState()]);
    await bridge.close();
    expect(description.extensions.map(({ name }) => name)).toEqual(["raster-styling", "caption"]);
    expect(await (await theTab()).evaluate("window.geoui.ready")).toBe(true);
  });

  it("is driven by the three tools, which see what the user did", async () => {
    const thread = app.thread();
    expect((await thread.call("geo_ui_list_intent_extensions_tool")).text).toMatch(
      /caption:text \(required\).*sun \(/s,
    );

    const intent = {
      viewport: { bbox: [-90, -45, 90, 45] },
      time: { instant: "2024-06-20" },
      layers: [{ id: "sun", "raster-styling:palettes": ["red_1"] }],
      "caption:text": "Solstice",
    };
    const { stored } = await thread.call(RENDER, { intent });
    expect(await thread.value(stored.settled)).toBe(true);
    const tab = await theTab();
    expect(await tab.locator("svg").getAttribute("viewBox")).toBe("-90 -45 180 90");
    expect(await tab.locator("#sun").getAttribute("stroke")).toBe("red");
    expect(await tab.locator("#sun").getAttribute("d")).toMatch(/^M-180 -23.4/);
    await tab.locator("pre", { hasText: "Solstice" }).waitFor();

    await tab.getByLabel("Tropics").check();
    await thread.call(RENDER, { shift_days: 1 });
    const state = await thread.value((await thread.call("geo_ui_get_state_tool")).stored.intent);
    expect(state).toMatchObject({
      ...intent,
      time: { instant: "2024-06-21" },
      layers: [...intent.layers, { id: "tropics" }],
    });
    expect((await thread.map()).revision).toBe(0);
  });

  it.each([
    [{ "compare:layers": [{ id: "sun" }] }, "unsupported_extension", "raster-styling, caption"],
    [{ layers: [{ id: "moon" }] }, "unknown_layer", "tropics, polar-circles, sun"],
    [{ viewport: { crs: "EPSG:3413" } }, "unsupported_value", "EPSG:4326"],
    [{ time: { start: "2024-01-01", end: "2024-01-02" } }, "unsupported_value", "one date"],
    [{ "caption:text": 5 }, "invalid_intent", "caption:text"],
  ])("passes on the refusal of %j", async (intent, error, words) => {
    expect(await app.thread().attempt(RENDER, { intent })).toMatchObject({
      error,
      detail: expect.stringContaining(words),
    });
  });

  it("opens the page again after its tab is closed", async () => {
    await (await theTab()).close();
    expect((await app.thread().call("geo_ui_get_state_tool")).text).toContain("tropics");
  });

  it("says when there is no browser, or the page has no window.geoui", async () => {
    const blank = await startLoopback(
      () => new Response("", { status: 200, headers: { "content-type": "text/html" } }),
    );
    const bridges = [
      createBridge({ endpoint: blank.url, appUrl: site.url }),
      createBridge({ endpoint, appUrl: blank.url, timeoutMs: 1 }),
    ];
    const [noBrowser, noGlobal] = await Promise.all(bridges.map((bridge) => bridge.render({})));
    await Promise.all([...bridges, blank].map((open) => open.close()));
    expect(noBrowser).toMatchObject({
      code: "not_ready",
      error: expect.stringContaining("--remote-debugging-port"),
    });
    expect(noGlobal).toMatchObject({
      code: "not_ready",
      error: expect.stringContaining("no window.geoui"),
    });
  });

  it("passes conformance from the command line", async () => {
    const { code, stdout } = await conformance(site.url, "--cdp", endpoint, "--json");
    expect(JSON.parse(stdout).checks.filter(({ passed }) => !passed)).toEqual([]);
    expect(code).toBe(0);
  });
});
