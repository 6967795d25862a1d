import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { afterAll, describe, expect, test } from "vitest";
import { accessibilityFaults } from "../support/browser.ts";
import { unzip } from "../support/files.ts";
import { startLoopback } from "../support/loopback.ts";
import { useFolders } from "../support/mcp.ts";
import { lacks } from "../support/needs.ts";
import { runCommand } from "../support/process.ts";
import { calling } from "../support/scripted-app.ts";
import { isolatedSettings } from "../support/settings.ts";
import {
  button,
  expectTexts,
  messageBox,
  panelOf,
  saved,
  useWorkbench,
} from "../support/workbench.ts";

const MAY = "district,renters\nHarbour,4820\nHillside,3115\n";
const JUNE = "tenants,district\n2953,Harbour\n3115,Hillside\n";
let served = MAY;
const site = await startLoopback(() => new Response(served));
afterAll(() => site.close());
const folderWith = useFolders();

async function pick(page, control, name, text) {
  const [chooser] = await Promise.all([page.waitForEvent("filechooser"), control.click()]);
  await chooser.setFiles({ name, mimeType: "text/csv", buffer: Buffer.from(text) });
}

describe.skipIf(lacks("chromium"))("next month", () => {
  const { app, model, open } = useWorkbench(({ env }) => ({
    ...env,
    ALLOWED_DATA_HOSTS: new URL(site.url).host,
  }));

  test("last month's analysis runs on this month's file, in the page and then from cron", {
    timeout: 240_000,
  }, async () => {
    const thread = app.thread();
    await thread.upload("may.csv", MAY);
    model.script(
      calling("query", { sql: "FROM may ORDER BY renters DESC" }),
      "There are {{7,935 | sum(renters) FROM rows_1}} renters. {{Harbour | arg_max(district, renters) FROM rows_1}} has the most.",
    );
    await thread.ask("Where do renters live?");
    const page = await open(thread);
    await button(page, "More").click();
    await page.getByRole("menuitem", { name: "Run again" }).click();
    await pick(page, button(page, "New file in place of may"), "june.csv", JUNE);
    await expect.poll(() => page.getByLabel("In place of may.csv").inputValue()).toContain("june");
    await button(page, "Run the steps").click();
    expect(await page.getByLabel("renters is now").inputValue()).toBe('"tenants"');
    expect(await accessibilityFaults(page)).toEqual([]);
    await button(page, "Use these columns").click();
    const mapping = await saved(page, button(page, "Save the mapping"));
    await expectTexts(page.locator(".sentence"), [
      "UpdatedThere are 7,935 6,068 renters.",
      "No longer trueHarbour has the most.In place of “Harbour”, the data gives Hillside.",
    ]);
    expect(await accessibilityFaults(page)).toEqual([]);
    await button(page, "Open the new results").click();
    await page.getByText("(the data gives Hillside)").waitFor();
    expect((await thread.values()).map(({ name }) => name)).toEqual(["may", "rows_1"]);

    const folder = await folderWith({ "june.csv": JUNE });
    await writeFile(
      join(folder, "recipe.json"),
      await (await app.request(`${thread.path}/recipe`)).text(),
    );
    const isolated = await isolatedSettings("none");
    const replay = (...more) =>
      runCommand(
        ["replay", folder, "--input", `may=${join(folder, "june.csv")}`, ...more],
        isolated.env,
      );
    const out = join(folder, "june.zip");
    const [asked, mapped] = await Promise.all([
      replay(),
      replay("--mapping", mapping, "--out", out),
    ]).finally(isolated.remove);
    expect(asked).toMatchObject({
      code: 1,
      stdout: expect.stringContaining("Is “renters” now “tenants”?"),
    });
    expect(JSON.parse(asked.stdout.slice(asked.stdout.indexOf("{")))).toEqual(
      JSON.parse(await readFile(mapping, "utf8")),
    );
    expect(mapped.stdout).toMatch(/updated +There are \[7,935 → 6,068\] renters\.\n +FALSE/);
    expect(String((await unzip(await readFile(out)))["report.html"])).toContain("6,068");
  });

  test("a link is kept from its card, refreshed, opened in another conversation and removed", async () => {
    const thread = app.thread();
    await thread.call("load_url", { url: `${site.url}/feed.csv` });
    const page = await open(thread);
    await button(
      page.getByRole("list", { name: "Results" }),
      "Keep feed.csv in the library",
    ).click();
    await page.getByLabel("A name for").fill("City rents");
    await button(page, "Keep").click();
    await page.getByText("Kept as city_rents").waitFor();

    await button(page, "New conversation").click();
    await messageBox(page).pressSequentially("@city");
    await page.getByRole("option", { name: /city_rents/ }).waitFor();
    await button(page, "Library").click();
    served = `${MAY}Old Town,1260\n`;
    await button(page, "Refresh city_rents").click();
    await page.getByText("Now version 2. 2 rows, now 3: 1 added.").waitFor();
    await pick(page, button(page, "Add a file"), "june.csv", JUNE);
    await button(page, "Keep").click();
    await expectTexts(page.locator(".library-item code"), ["city_rents", "june"]);
    expect(await accessibilityFaults(page)).toEqual([]);

    await button(page, "More for june").click();
    await page.getByRole("menuitem", { name: "Remove" }).click();
    await button(page, "Remove").click();
    await expectTexts(page.locator(".library-item code"), ["city_rents"]);
    await button(page, "Open city_rents").click();
    await panelOf(page).getByText("Old Town").waitFor();
    expect((await app.json("/threads")).threads.filter(({ title }) => !title)).toHaveLength(1);
  });
});
