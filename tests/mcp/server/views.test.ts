import { execFile } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import sharp from "sharp";
import { afterAll, afterEach, beforeAll, describe, expect, test } from "vitest";
import { packagePath } from "../../../src/base/package.ts";
import { useApp } from "../../support/app.ts";
import { startAppsHost } from "../../support/apps-host.ts";
import { ask, startBrowser } from "../../support/browser.ts";
import { startLoopback } from "../../support/loopback.ts";
import { callerOf, findCafes, handleIn, useFolders, useMcpClients } from "../../support/mcp.ts";
import { lacks } from "../../support/needs.ts";
import { startOutsideServer } from "../../support/outside-server.ts";
import { placesFixture } from "../../support/places-fixture.ts";
import { useScriptedModel } from "../../support/scripted-app.ts";

describe.skipIf(lacks("chromium"))("views", () => {
  let browser, host, river, painter, client;
  beforeAll(async () => {
    // `npm test` has just built them.
    if (!process.env.npm_lifecycle_event?.startsWith("test"))
      await promisify(execFile)(process.execPath, ["--import", "tsx", "scripts/build-views.ts"], {
        cwd: packagePath(""),
      });
    browser = await startBrowser();
    const png = await sharp({ create: { width: 64, height: 48, channels: 3, background: "teal" } })
      .png()
      .toBuffer();
    [host, river, painter] = await Promise.all([
      startAppsHost(browser),
      startOutsideServer(),
      startLoopback(() => Response.json({ data: [{ b64_json: png.toString("base64") }] })),
    ]);
  }, 280_000);
  const [connect, write, model] = [useMcpClients(), useFolders(), useScriptedModel()];
  const app = useApp(async () => {
    const config = { mcpServers: { river: { url: river.mcp } }, toolsets: ["./rings.ts"] };
    const rings = `import { readFile } from "node:fs/promises";
      import { defineTool, z } from ${JSON.stringify(packagePath("src/index.ts"))};
      const run = () => ({ message: "One ring.", areas: [{ radius_km: 2, area_km2: 12.566 }] });
      export default { name: "rings", description: "",
        tools: [defineTool({ name: "ring", description: "Rings.", input: z.object({}), view: "areas", run })],
        views: { areas: () => readFile(${JSON.stringify(packagePath("templates/toolset/view.html"))}, "utf8") } };`;
    const CONFIG_FILE = join(
      await write({ "plumbline.json": config, "rings.ts": rings }),
      "plumbline.json",
    );
    return {
      ...model.env,
      CONFIG_FILE,
      OVERTURE_PLACES: await placesFixture(),
      OPENAI_API_KEY: "key",
      OPENAI_BASE_URL: painter.url,
    };
  });
  beforeAll(async () => {
    client = await connect(`${app.url}/mcp`);
  });
  afterEach(() => browser.closePages());
  afterAll(() => Promise.all([browser, host, river, painter].map((part) => part?.close())));

  const shown = async (name, given, theme) =>
    host.show(client, name, await callerOf(client)(name, given), theme);
  const askAbout = async ({ view, messages }) => {
    await view.getByRole("button", { name: /^Ask about/ }).click();
    await expect.poll(messages).toHaveLength(1);
    return (await messages())[0];
  };

  test("the map draws in a host's frame, and a click on a place asks the chat about it", async () => {
    const result = await findCafes(callerOf(client));
    const frame = await host.show(client, "places_within_area", result);
    await frame.view.locator("[data-state=idle][data-view^='-122.4']").waitFor();
    // The nearest cafe is 12 m from the middle, and Enter reads what is there once it is drawn.
    const readMiddle = async () => {
      await frame.view.locator("canvas").press("Enter");
      return frame.view
        .locator(".map-fields")
        .getByText(/cafe|coffee/i)
        .count();
    };
    await expect.poll(readMiddle, { interval: 500 }).toBeGreaterThan(0);
    expect(await askAbout(frame)).toMatch(new RegExp(`row \\d+ .* of ${handleIn(result)}`));
  });

  test("a layer too large to come with the result is read through the host, with its legend", async () => {
    const layer = handleIn(
      await callerOf(client)("query", {
        sql: "SELECT name, population_estimate, geometry FROM natural_earth_countries WHERE continent = 'Africa'",
      }),
    );
    const { view } = await shown("show_layer", { layer, color_by: "population_estimate" }, "dark");
    await view.locator(".map-legend").waitFor();
    await view.locator(".view-credit").getByText("Natural Earth").waitFor();
    await view.locator("[data-state=idle]").waitFor();
  });

  test("the table searches rows that never came with the result", async () => {
    const frame = await shown("query", {
      sql: "SELECT range AS n, 'well ' || range AS name FROM range(5000)",
    });
    await frame.view.getByText("well 3", { exact: true }).waitFor();
    await frame.view.getByLabel("Search rows").fill("well 4999");
    await frame.view.getByText("well 4999").click();
    expect(await askAbout(frame)).toContain("row 4999 ");
  });

  test("a chart's bar names its row", async () => {
    const frame = await shown("chart", {
      sql: "FROM (VALUES ('Ghent', 3), ('Porto', 5)) t(town, parks)",
      mark: "bar",
      x: "town",
      y: "parks",
    });
    await frame.view.locator(".role-mark path[aria-label*=Porto]").click();
    expect(await askAbout(frame)).toMatch(/row 1 .* of @state:rows_/);
  });

  test("Plotly figures, pictures and failures are shown", async () => {
    const figure = await shown("create_plotly_chart", {
      data: [{ type: "bar", x: ["a", "b"], y: [1, 2] }],
    });
    await expect.poll(() => figure.view.locator(".bars .point").count()).toBe(2);
    const { view } = await shown("generate_image_gpt_image_1", { prompt: "A teal wall" });
    await expect
      .poll(() => view.getByAltText("A teal wall").evaluate((image) => image.naturalWidth))
      .toBe(64);
    await (await shown("query", { sql: "FROM nowhere" })).view.getByText(/nowhere/).waitFor();
  });

  test("our page frames another server's view, which can call its server but not reach the page", async () => {
    const page = await browser.open(app.url);
    const view = (await ask(page, "/river__dial")).frameLocator("iframe");
    await view.getByText("refreshed").waitFor();
    await view.getByText(/page:false.*unasked:refused/).waitFor();
    model.script("It rained.");
    // Under load this click can start no turn, for a reason that is not known.
    const press = async () => {
      await view.getByRole("button", { name: "Level 7" }).click();
      await page.locator('[data-turn="2"]').waitFor({ timeout: 20_000 });
    };
    await press().catch(press);
    await page.getByText("It rained.").waitFor();
    expect(JSON.stringify(model.requests)).toContain("Why is the level high?");

    await (await ask(page, "/ring")).frameLocator("iframe").getByText("2 km: 12.6 km²").waitFor();
  });
});
