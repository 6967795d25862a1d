import { readFile } from "node:fs/promises";
import { parse } from "csv-parse/sync";
import sharp from "sharp";
import { describe, expect, test } from "vitest";
import { accessibilityFaults, ask } from "../support/browser.ts";
import { lacks } from "../support/needs.ts";
import {
  button,
  columnOf,
  expectTexts,
  messageBox,
  panelOf,
  saved,
  useWorkbench,
} from "../support/workbench.ts";

const WELLS = `name,kind,depth,phone,lon,lat
${Array.from({ length: 600 }, (_, n) => `Poço ${n},${["dug", "bored", "driven"][n % 3]},${n},+351 21-${1000 + n},${n / 100},40`).join("\n")}`;

describe.skipIf(lacks("chromium"))("tables and charts as evidence", () => {
  const { app, open } = useWorkbench();

  async function openWells(options) {
    const thread = app.thread();
    await thread.upload("wells.csv", WELLS);
    return { thread, page: await open(thread, options) };
  }

  async function switchTo(page, title) {
    await button(page, "Data in this conversation").click();
    await page.getByRole("menuitem", { name: title }).first().click();
  }

  async function download(page, label, format) {
    await button(panelOf(page), label).click();
    return readFile(await saved(page, page.getByRole("menuitem", { name: format })));
  }

  test("a download holds what is shown, and an edit or a sort outlasts a look elsewhere", async () => {
    const { page } = await openWells();
    await switchTo(page, /^wells/);
    await button(page, "Filter depth").click();
    await page.getByLabel("Value", { exact: true }).fill("483");
    await page.keyboard.press("Enter");
    await button(page, "depth").click();
    await button(page, "depth").click();
    const csv = await download(page, "Download 117 rows", /^CSV/);
    expect([...csv.subarray(0, 3)]).toEqual([0xef, 0xbb, 0xbf]);
    const rows = parse(csv, { bom: true, columns: true });
    expect(rows).toHaveLength(117);
    expect(rows[0]).toMatchObject({ name: "Poço 599", phone: "+351 21-1599" });

    await panelOf(page).getByRole("cell", { name: "Poço 598" }).click();
    const { features } = JSON.parse(await download(page, "Download 1 selected", /^GeoJSON/));
    expect(features.map(({ properties }) => properties.depth)).toEqual([598]);
    expect(parse(await download(page, "Download all rows", /^CSV/))).toHaveLength(601);
    expect(await accessibilityFaults(page)).toEqual([]);

    const awkward =
      "SELECT TIMESTAMP '2024-03-01 09:30' AS seen, '=1+2' AS memo, geometry FROM wells LIMIT 1";
    await ask(page, `/query title=Visits sql="${awkward}"`);
    await switchTo(page, "Visits");
    const geoPackage = String(await download(page, "Download Visits", /^GeoPackage/));
    expect(geoPackage).toMatch(/2024-03-01T09:30:00(\.000)?=1\+2/);
    expect(String(await download(page, "Download Visits", /^CSV/))).toContain("'=1+2");

    await ask(page, '/query title="The deepest" sql="FROM wells WHERE depth = 599"');
    await switchTo(page, "The deepest");
    await button(page, "SQL").click();
    const editor = page.getByRole("textbox", { name: "SQL" });
    await editor.fill("FROM wells WHERE depth = 0");
    await switchTo(page, /^wells/);
    await button(page, "Download 117 rows").waitFor();
    await expect.poll(() => columnOf(page, 1).first().textContent()).toBe("Poço 599");
    await switchTo(page, "The deepest");
    expect(await editor.inputValue()).toBe("FROM wells WHERE depth = 0");

    await button(page, "Run").click();
    await expectTexts(columnOf(page, 1), ["Poço 0"]);
    expect(await panelOf(page).locator("h2").textContent()).not.toContain("deepest");
  });

  test("a chart of SQL selects the rows behind it, stays readable, and is saved in its colours", async () => {
    const { thread, page } = await openWells({ colorScheme: "dark" });
    const linked = page.waitForResponse("**/rows-behind");
    await ask(
      page,
      '/chart sql="SELECT kind, count(*) AS n FROM wells WHERE depth < 9 GROUP BY kind"',
    );
    await linked;
    const bar = panelOf(page).locator('path[aria-label*="bored"]');
    await expect
      .poll(async () => {
        await bar.click();
        return page.getByText("3 selected rows of wells").count();
      })
      .toBe(1);
    await ask(page, "/list_sources");
    expect((await thread.rows("selection_1")).map(({ depth }) => depth)).toEqual([1, 4, 7]);

    const fill = await bar.getAttribute("fill");
    const png = await download(page, /^Download/, /^PNG/);
    const pixels = await sharp(png).removeAlpha().raw().toBuffer();
    expect(pixels.includes(Buffer.from(fill.slice(1).repeat(50), "hex"))).toBe(true);

    await ask(page, '/chart mark=bar sql="SELECT name, depth FROM wells"');
    const names = panelOf(page).locator(".role-axis-label text", { hasText: "Poço" });
    await expect.poll(() => names.count()).toBe(600);
    const [first, second] = await Promise.all([0, 1].map((at) => names.nth(at).boundingBox()));
    expect(first.width).toBeGreaterThan(2 * first.height);
    expect(second.y).toBeGreaterThanOrEqual(first.y + first.height);
  });

  test("a double click sends and does not stop", async () => {
    const page = await open();
    let cancels = 0;
    page.on("request", (request) => request.url().endsWith("/cancel") && cancels++);
    await messageBox(page).fill('/query sql="SELECT 7 AS n"');
    await button(page, "Send").dblclick();
    await expectTexts(columnOf(page, 1), ["7"]);
    expect(cancels).toBe(0);
  });
});
