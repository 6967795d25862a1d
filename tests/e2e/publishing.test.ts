import { copyFile, readFile } from "node:fs/promises";
import { pathToFileURL } from "node:url";
import { decodePDFRawStream, PDFDocument } from "pdf-lib";
import sharp from "sharp";
import { describe, expect, test } from "vitest";
import { accessibilityFaults } from "../support/browser.ts";
import { box } from "../support/files.ts";
import { drawnView } from "../support/map.ts";
import { lacks } from "../support/needs.ts";
import { calling } from "../support/scripted-app.ts";
import {
  button,
  columnOf,
  expectTexts,
  panelOf,
  saved,
  useWorkbench,
} from "../support/workbench.ts";

describe.skipIf(lacks("chromium"))("publishing", () => {
  const { app, model, open, withDepots } = useWorkbench();

  test("a link opens in another site's frame, and its file offline, without the withheld rows", async () => {
    const thread = await withDepots();
    await thread.upload("staff.csv", "person,pay\nZenobia,71\nYsolde,52");
    model.script(
      calling("chart", { sql: "SELECT name, crates FROM depots", x: "name", y: "crates" }),
      "The depots hold {{545 | sum(crates) FROM depots}} crates, and {{2 | count(*) FROM staff}} people work there.",
    );
    await thread.ask("How full are the depots?");
    const page = await open(thread);
    await button(page, "More").click();
    await page.getByRole("menuitem", { name: "Share" }).click();
    await page.getByText("person, pay").waitFor();
    await page.getByRole("checkbox", { name: /^staff/i }).uncheck();
    await page.getByText("a link would open only here").waitFor();
    const download = await saved(page, button(page, "Download as a file"));
    await button(page, "Make a link").click();
    const url = await page.getByLabel("Link", { exact: true }).inputValue();
    expect(await accessibilityFaults(page)).toEqual([]);

    const host = await page.context().newPage();
    const elsewhere = `${app.url.replace("127.0.0.1", "localhost")}/health`;
    await host.goto(elsewhere);
    await host.setContent(`<iframe src="${url}" width="1100" height="640"></iframe>`);
    const framed = host.frameLocator("iframe");
    await button(framed, "2").click();
    await framed.getByText("Its query and rows are withheld").waitFor();
    await host.close();

    await button(page, "End this link").click();
    await expect.poll(async () => (await fetch(url)).status).toBe(404);

    const file = `${download}.html`;
    await copyFile(download, file);
    expect(await readFile(file, "utf8")).not.toContain("Zenobia");
    await page.context().setOffline(true);
    await page.goto(pathToFileURL(file).href);
    await page.locator(".map-canvas[data-state=idle]").waitFor();
    await button(page, "545").click();
    await button(panelOf(page), "crates").click();
    await button(panelOf(page), "crates").click();
    await expectTexts(columnOf(page, 1).first(), ["Chiado"]);
    await panelOf(page).getByLabel("Search rows").fill("CHIADO");
    await expectTexts(columnOf(page, 1), ["Chiado"]);
    expect(await accessibilityFaults(page)).toEqual([]);
    await page.getByRole("button", { name: /Chart/ }).first().click();
    await expect.poll(() => panelOf(page).locator(".role-mark > path").count()).toBe(4);
  });

  test("a map prints at 300 dpi with its legend's colours, and a chart as SVG", async () => {
    const thread = app.thread();
    const features = [10, 90].map((rate, at) => ({
      type: "Feature",
      properties: { name: `Zone ${at}`, cases_per_1000: rate },
      geometry: box(-8 + at / 10, 39.5, -7.9 + at / 10, 39.6),
    }));
    await thread.upload("zones.geojson", JSON.stringify({ type: "FeatureCollection", features }));
    await thread.call("show_layer", {
      layer: "@state:zones",
      color_by: "cases_per_1000",
      breaks: [50],
    });
    await thread.call("chart", { sql: "@state:zones", x: "name", y: "cases_per_1000" });
    const { colors } = (await thread.map()).intent["plumbline:layers"][0].style.color;
    const page = await open(thread, { withMap: true, colorScheme: "dark" });
    await drawnView(page);

    await button(page, "Make a map for print").click();
    expect(await page.getByRole("dialog").getByLabel("Legend").inputValue()).toBe(
      "Cases per 1,000",
    );
    const picture = sharp(await saved(page, button(page, "PNG")));
    expect(await picture.metadata()).toMatchObject({ width: 1004, height: 1299, density: 300 });
    const pixels = await picture.removeAlpha().raw().toBuffer();
    const colorAt = (x, y) =>
      `#${pixels.toString("hex", (y * 1004 + x) * 3, (y * 1004 + x + 1) * 3)}`;
    expect([colorAt(1, 1), colorAt(300, 720), colorAt(700, 720)]).toEqual(["#ffffff", ...colors]);
    const legend = pixels.subarray(0, 230 * 1004 * 3);
    for (const color of colors)
      expect(legend.includes(color.slice(1).repeat(99), "hex")).toBe(true);
    const pdf = await PDFDocument.load(await readFile(await saved(page, button(page, "PDF"))));
    expect(pdf.getPage(0).getWidth()).toBeCloseTo(240.94, 1);
    const drawn = decodePDFRawStream(pdf.getPage(0).node.Contents().lookup(0)).decode();
    expect(Buffer.from(drawn).toString()).toMatch(
      new RegExp(`<${Buffer.from("Zones").toString("hex")}> Tj`, "i"),
    );
    expect(await accessibilityFaults(page)).toEqual([]);
    await page.keyboard.press("Escape");

    await page
      .getByRole("list", { name: "Results" })
      .getByRole("button", { name: /Chart/ })
      .first()
      .click();
    await button(page, "Make a chart for print").click();
    await page.getByRole("dialog").getByLabel("Title", { exact: true }).fill("Zones <b> & cases");
    const svg = await readFile(await saved(page, button(page, "SVG")));
    expect(String(svg)).toContain(">Cases per 1,000</text>");
    expect(String(svg)).toContain(">Zones &lt;b&gt; &amp; cases</text>");
    expect((await sharp(svg).metadata()).format).toBe("svg");
  });
});
