import { readFile } from "node:fs/promises";
import { describe, expect, test } from "vitest";
import { accessibilityFaults, ask } from "../support/browser.ts";
import { DEPOTS } from "../support/files.ts";
import { lacks } from "../support/needs.ts";
import { MUSEUM, placesFixture } from "../support/places-fixture.ts";
import { calling } from "../support/scripted-app.ts";
import { button, columnOf, expectTexts, panelOf, useWorkbench } from "../support/workbench.ts";

describe.skipIf(lacks("chromium"))("figures in an answer", () => {
  const { app, model, open, withDepots } = useWorkbench(async (scripted) => ({
    ...scripted.env,
    OVERTURE_PLACES: await placesFixture(),
  }));

  test("cafes near the museum are drawn, and after a restart their count opens its rows and steps", async () => {
    const page = await open(undefined, { withMap: true });
    model.script(
      calling("get_place", { place_name: MUSEUM.name }),
      calling("get_search_area", { place: "@state:place", buffer_km: 0.25 }),
      calling("places_within_area", { category: "cafe", area: "@state:search_area" }),
      "There are **14** cafes. The nearest is Cafe 5.",
    );
    const turn = await ask(page, `Find the ${MUSEUM.name} and show me cafes within 250 m`);
    const layer = page.locator("[data-layer=places_1]").getByText("14 points");
    await layer.waitFor();
    await app.restart();
    await page.reload();
    await layer.waitFor();

    await turn.getByText("2 facts traced to data").waitFor();
    await button(turn, "14").press("Enter");
    await panelOf(page).getByText("14 rows", { exact: true }).waitFor();
    await expectTexts(panelOf(page).getByRole("complementary").locator("li > strong"), [
      "Find the place",
      "Measure the search area",
      "Search for places",
    ]);
    expect(await panelOf(page).locator(":focus").count()).toBe(1);
    await button(turn, "Cafe 5").click();
    await expectTexts(columnOf(page, 1), ["Cafe 5"]);
    await page.getByText(/^1 selected row/).waitFor();
  });

  test("a figure that is not in the data stays marked, and the draft before it is folded", async () => {
    const thread = await withDepots();
    const page = await open(thread, { permissions: ["clipboard-read", "clipboard-write"] });
    const sql = "SELECT name, lon, crates FROM depots";
    model.script(
      calling("query", { sql }),
      "Chiado has 777 crates.",
      "Stock &amp; \\*notes\\*: Chiado has 300 crates, and Estrela has 999 crates.",
    );
    const turn = await ask(page, "How full are the depots?");
    await turn.getByText(/^1 of \d facts not traced to data/).waitFor();
    await expectTexts(turn.locator(".claim[data-status=unsupported]:visible"), ["999"]);
    await turn.getByText("A first draft").waitFor();

    await button(turn, "300").click();
    await expectTexts(columnOf(page, 2), ["300"]);
    await panelOf(page).getByText(sql).waitFor();
    expect(await accessibilityFaults(page)).toEqual([]);
    await button(page, "Method note").click();
    await button(page, "Copy").click();
    await page.getByText("Copied").waitFor();
    const method = await page.evaluate(() => navigator.clipboard.readText());
    expect(method).toContain("depots.csv");
    expect(method).toContain(sql);
    await page.keyboard.press("Escape");

    await button(turn, "999").click();
    await panelOf(page).getByText("Not found in this conversation's data").waitFor();
  });

  test("run again on a newer file says which figures moved, and the work downloads", async () => {
    const thread = await withDepots();
    model.script(
      calling("query", { sql: "SELECT name, crates FROM depots" }),
      "Chiado has 300 crates.",
    );
    await thread.ask("How full is Chiado?");
    await thread.upload("newer.csv", DEPOTS.replace("Chiado,300", "Chiado,350"));
    const page = await open(thread);

    await button(page, "More").click();
    const [download] = await Promise.all([
      page.waitForEvent("download"),
      page.getByRole("menuitem", { name: "Download the work" }).click(),
    ]);
    expect(download.suggestedFilename()).toMatch(/\.zip$/);
    expect(await readFile(await download.path(), "latin1")).toContain("report.html");

    await button(page, "More").click();
    await page.getByRole("menuitem", { name: "Run again" }).click();
    await page.getByLabel("In place of depots.csv").selectOption("newer");
    await button(page, "Run the steps").click();
    const dialog = page.getByRole("dialog");
    await dialog.locator(".notice").waitFor({ timeout: 90_000 });
    expect(await dialog.textContent()).toMatch(/“300”.*now 350/);
    expect(await accessibilityFaults(page)).toEqual([]);
    await button(page, "Open the new results").click();
    await page.getByRole("list", { name: "Results" }).getByText("4 rows").waitFor();
    expect(page.url()).not.toContain(thread.id);
  });
});
