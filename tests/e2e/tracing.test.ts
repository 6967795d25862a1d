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
      "There are **{{14 | count(*) FROM places_1}}** cafes. The nearest is {{Cafe 5 | name FROM places_1 WHERE distance_m < 20}}.",
    );
    const turn = await ask(page, `Find the ${MUSEUM.name} and show me cafes within 250 m`);
    const layer = page.locator("[data-layer=places_1]").getByText("14 points");
    await layer.waitFor();
    await app.restart();
    await page.reload();
    await layer.waitFor();

    await turn.getByText("2 figures traced to data").waitFor();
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
    expect(await page.getByText(/selected row/).count()).toBe(0);
  });

  test("wrong and unchecked figures stay marked, in a copy too, and the draft is gone", async () => {
    const thread = await withDepots();
    const page = await open(thread, { permissions: ["clipboard-read", "clipboard-write"] });
    const sql = "SELECT name, lon, crates FROM depots";
    model.script(
      calling("query", { sql }),
      "Chiado has 777 crates.",
      "Stock &amp; \\*notes\\*: Chiado has {{300 | crates FROM rows_1 WHERE name = 'Chiado'}} crates, of {{999 | sum(crates) FROM rows_1}}, in 12 sheds.",
    );
    const turn = await ask(page, "How full are the depots?");
    await turn.getByText("1 figure traced to data, 1 wrong, 1 not checked").waitFor();
    await expectTexts(turn.locator(".prose"), [
      "Stock & *notes*: Chiado has 300 crates, of 999 (the data gives 545), in 12 (not checked) sheds.",
    ]);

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

    await button(turn, "12").click();
    await panelOf(page).getByText("Not checked: no query was given for it.").waitFor();
    await button(turn, "Copy the answer").click();
    await expect
      .poll(() => page.evaluate(() => navigator.clipboard.readText()))
      .toMatch(
        /300 \[1\] crates, of 999 \(the data gives 545\) \[2\], in 12 \(not checked\) sheds.\n\n\[1\] 300: crates in/,
      );
  });

  test("run again on a newer file says which figures moved, and the work downloads", async () => {
    const thread = await withDepots();
    model.script(
      calling("query", { sql: "SELECT name, crates FROM depots" }),
      "Chiado has {{300 | crates FROM rows_1 WHERE name = 'Chiado'}} crates.",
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
    await page.getByLabel("In place of depots.csv").selectOption({ label: "newer.csv (newer)" });
    await button(page, "Run the steps").click();
    const dialog = page.getByRole("dialog");
    await dialog.locator(".notice").waitFor({ timeout: 90_000 });
    expect(await dialog.textContent()).toContain("Chiado has 300 350 crates.");
    expect(await accessibilityFaults(page)).toEqual([]);
    await button(page, "Open the new results").click();
    await page.getByRole("list", { name: "Results" }).getByText("4 rows").first().waitFor();
    expect(page.url()).not.toContain(thread.id);
  });
});
