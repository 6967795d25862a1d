import { describe, expect, test } from "vitest";
import { accessibilityFaults, ask } from "../support/browser.ts";
import { lacks } from "../support/needs.ts";
import {
  button,
  columnOf,
  expectTexts,
  messageBox,
  panelOf,
  threadIdOf,
  useWorkbench,
} from "../support/workbench.ts";

const SALES = "Sales in the north\nshop;sales;staff\nAlt;5.412;3\nBerg;12.871;9\nTotal;18.283;12\n";

describe.skipIf(lacks("chromium"))("a file's reading", () => {
  const { app, open } = useWorkbench();

  test("is asked about, previewed, corrected, redone and undone", async () => {
    const page = await open();
    const panel = panelOf(page);
    const file = { name: "sales.csv", mimeType: "text/csv", buffer: Buffer.from(SALES) };
    await page.locator("input[type=file]").setInputFiles(file);
    const comma = panel.getByRole("button", { name: /mark is a comma 5.412 → 5412/ });
    await comma.waitFor();
    expect(await accessibilityFaults(page)).toEqual([]);
    await comma.click();
    await expectTexts(columnOf(page, 2), ["5,412", "12,871"]);

    await messageBox(page).fill('/query sql="SELECT sum(sales) AS sales FROM sales_2"');
    await page.keyboard.press("Enter");
    await page.getByRole("list", { name: "Results" }).waitFor();
    await panel.getByTitle("Open another result").click();
    await page.getByRole("menuitem", { name: /sales.csv.*2 rows/ }).click();
    await button(panel, "Correct…").click();
    await page.getByLabel("Decimal mark").selectOption(".");
    await page.getByRole("table", { name: "Preview" }).getByText("12.871").waitFor();
    await button(page, "Read it again").click();
    await page.getByRole("list", { name: "Results" }).getByText("Out of date").waitFor();

    const refused = await ask(page, '/query sql="FROM sales_2"');
    await refused.getByText("Use sales_3 in its place").waitFor();

    await button(panel, "Redo it").click();
    await expectTexts(columnOf(page, 1), ["18.283"]);
    await panel.getByTitle("Open another result").click();
    await page.getByRole("menuitem", { name: /sales.csv.*2 rows/ }).click();
    await button(panel, "Undo").click();
    await expectTexts(columnOf(page, 2), ["5,412", "12,871"]);

    await button(panel, "2 rows set aside").click();
    await button(page, "Put back row 5").click();
    await expect
      .poll(() => app.thread(threadIdOf(page)).rows("sales_4").catch(String))
      .toHaveLength(3);
  });
});
