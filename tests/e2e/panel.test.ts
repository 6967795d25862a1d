import { readFile } from "node:fs/promises";
import { describe, expect, test } from "vitest";
import { accessibilityFaults, ask } from "../support/browser.ts";
import { lacks } from "../support/needs.ts";
import {
  button,
  columnOf,
  expectTexts,
  gate,
  messageBox,
  panelOf,
  threadIdOf,
  useWorkbench,
} from "../support/workbench.ts";

describe.skipIf(lacks("chromium"))("tables, charts and files", () => {
  const { app, model, open, withDepots } = useWorkbench();

  async function openDepots(options) {
    const thread = await withDepots();
    return { thread, page: await open(thread, options) };
  }

  async function openNewest(page) {
    await button(page, "Data in this conversation").click();
    await page.getByRole("menuitem").first().click();
  }

  const chips = (page) =>
    page.getByRole("list", { name: "The next question refers to" }).getByRole("listitem");

  test("a table sorts, searches and filters, and its selection is what the next message means", async () => {
    const { thread, page } = await openDepots();
    await openNewest(page);
    await button(page, "crates").click();
    await expectTexts(columnOf(page, 1), ["Belém", "Estrela", "Alfama", "Chiado"]);
    await button(page, "crates").click();
    await expectTexts(columnOf(page, 1), ["Chiado", "Alfama", "Estrela", "Belém"]);
    await page.getByLabel("Search rows").fill("belem");
    await expectTexts(columnOf(page, 1), ["Belém"]);
    await page.getByLabel("Search rows").fill("");
    await button(page, "Filter crates").click();
    await page.getByLabel("Value", { exact: true }).fill("100");
    await page.keyboard.press("Enter");
    await expectTexts(columnOf(page, 1), ["Chiado", "Alfama"]);
    await button(page, "Select 2 rows").click();
    await chips(page).getByText("2 selected rows").waitFor();
    expect(await accessibilityFaults(page)).toEqual([]);

    model.script("Those are the large ones.");
    await ask(page, "What about these?");
    expect((await thread.rows("selection_1")).map(({ name }) => name)).toEqual([
      "Alfama",
      "Chiado",
    ]);
    expect(JSON.stringify(model.requests[0].messages)).toContain("selection_1");
    expect(await chips(page).count()).toBe(0);

    await button(panelOf(page).locator("header"), "Download all rows").click();
    const [download] = await Promise.all([
      page.waitForEvent("download"),
      page.getByRole("menuitem", { name: /^CSV/ }).click(),
    ]);
    expect(await readFile(await download.path(), "utf8")).toContain("Estrela,80");
  });

  test("a million rows scroll to the last by keyboard, a few pages at a time", async () => {
    const thread = app.thread();
    await thread.call("query", { sql: "SELECT range + 1 AS n FROM range(1000000)" });
    const page = await open(thread);
    let pages = 0;
    page.on("request", (request) => request.url().endsWith("/rows") && pages++);
    await openNewest(page);
    await button(page, "Later rows").click();
    await panelOf(page).getByRole("row", { name: "500,001" }).press("End");
    await expectTexts(page.locator("tr:focus td:nth-child(2)"), ["1,000,000"]);
    expect(
      await page
        .locator("tr:focus td:nth-child(2)")
        .evaluate((cell) => cell.scrollWidth - cell.clientWidth),
    ).toBe(0);
    await page.keyboard.press("Space");
    for (const key of ["ArrowUp", "ArrowUp", "Shift+Space"]) await page.keyboard.press(key);
    await chips(page).getByText("3 selected rows").waitFor();
    expect(await panelOf(page).getByRole("row").count()).toBeLessThan(40);
    expect(pages).toBeLessThan(8);

    const height = async () => (await panelOf(page).boundingBox()).height;
    const before = await height();
    await page.getByRole("separator", { name: "Height of the map" }).press("ArrowUp");
    await expect.poll(height).toBeGreaterThan(before);
  });

  test("a chart opens by itself, and shares its selection with the table and the map", async () => {
    const { page } = await openDepots({ withMap: true });
    await ask(page, '/chart mark=bar x=name y=crates sql="SELECT * FROM depots"');
    const bar = (name) => panelOf(page).locator(`path[aria-label*="${name}"]`);
    await bar("Chiado").click();
    await button(page, "Rows").click();
    await expectTexts(page.locator("tr[aria-selected=true] td:nth-child(2)"), ["Chiado"]);
    await page.locator("[data-layer=rows_1]").waitFor();

    await panelOf(page).getByRole("cell", { name: "Belém" }).click();
    const opacities = () =>
      Promise.all(["Alfama", "Belém", "Chiado"].map((name) => bar(name).getAttribute("opacity")));
    await expect.poll(opacities).toEqual(["0.25", "1", "1"]);
    expect(await accessibilityFaults(page)).toEqual([]);

    await ask(page, "/chart mark=histogram x=crates sql=@state:depots");
    await panelOf(page).locator('path[aria-label*="300"]').click();
    await chips(page)
      .getByText(/1 selected row of depots/)
      .waitFor();
  });

  test("dates in a chart do not slip back a day west of Greenwich", async () => {
    const page = await open(undefined, { timezoneId: "America/Denver" });
    await ask(
      page,
      `/chart mark=point x=day y=n sql="SELECT DATE '2025-03-01' AS day, 5 AS n UNION ALL SELECT DATE '2025-04-01', 7 ORDER BY 1"`,
    );
    await panelOf(page).locator(".role-mark path").first().hover();
    expect(await page.locator("#vg-tooltip-element.visible").textContent()).toMatch(/Mar|03-01/);
  });

  test("Plotly figures and cards are drawn, with their words as text", async () => {
    const page = await open();
    const data = JSON.stringify([{ x: "<a href='https://example.org'>one</a>", y: 3 }]);
    const turn = await ask(
      page,
      `/create_card title=Stock data={"Crates":545}\n/create_plotly_chart data=${data} x_field=x y_field=y`,
    );
    await expectTexts(turn.locator(".figures").locator("dt, dd"), ["Crates", "545"]);
    await panelOf(page).getByText("<a href='https://example.org'>one</a>").waitFor();
    expect(await panelOf(page).locator("svg a").count()).toBe(0);
    expect(
      await panelOf(page)
        .getByLabel(/share|cloud/i)
        .count(),
    ).toBe(0);
  });

  test("the SQL behind a result can be edited and run again", async () => {
    const { page } = await openDepots();
    await ask(page, '/query sql="SELECT name FROM depots WHERE crates > 200"');
    await expectTexts(columnOf(page, 1), ["Chiado"]);
    await button(page, "SQL").click();
    await page
      .getByRole("textbox", { name: "SQL" })
      .fill('SELECT "name"\nFROM depots\nWHERE crates < 100');
    await button(page, "Run").click();
    await expectTexts(columnOf(page, 1), ["Belém", "Estrela"]);
  });

  test("a dropped file shows progress, then a preview whose guesses can be corrected", async () => {
    const page = await open();
    const arrival = gate();
    await page.route("**/files", (route) => arrival.opened.then(() => route.continue()));
    await button(page, "Attach a file").waitFor();
    const dataTransfer = await page.evaluateHandle(() => {
      const transfer = new DataTransfer();
      transfer.items.add(new File(["site;across;up\nKiosk;16,3738;48,2082\n"], "sites.csv"));
      return transfer;
    });
    await page.dispatchEvent(".map-area", "dragover", { dataTransfer });
    await page.getByText("Drop to add it").waitFor();
    await page.dispatchEvent(".map-area", "drop", { dataTransfer });
    await page.getByRole("progressbar", { name: "Sending sites.csv" }).waitFor();
    await messageBox(page).fill("Map these");
    await page.keyboard.press("Enter");
    await page.getByText("still on its way").waitFor();
    arrival.open();
    await panelOf(page)
      .getByText(/semicolon/i)
      .waitFor();
    await expectTexts(columnOf(page, 2), ["16.3738"]);

    await button(page, "Correct…").click();
    expect(await page.getByLabel("Cells are separated by").inputValue()).toBe(";");
    expect(await accessibilityFaults(page)).toEqual([]);
    await page.getByLabel("Longitude").selectOption("across");
    await page.getByLabel("Latitude").selectOption("up");
    await button(page, "Read it again").click();
    await panelOf(page).getByText("sites_2", { exact: true }).waitFor();
    const { features } = await app.thread(threadIdOf(page)).value("sites_2");
    expect(features[0].geometry.coordinates).toEqual([16.3738, 48.2082]);
    expect(await chips(page).count()).toBe(1);

    await page
      .locator("input[type=file]")
      .setInputFiles({ name: "empty.csv", mimeType: "text/plain", buffer: Buffer.alloc(0) });
    await page.getByRole("alert").getByText("empty.csv", { exact: true }).waitFor();
  });
});
