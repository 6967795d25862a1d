import { describe, expect, test } from "vitest";
import { accessibilityFaults, ask } from "../support/browser.ts";
import { lacks } from "../support/needs.ts";
import { button, expectTexts, useWorkbench } from "../support/workbench.ts";

describe.skipIf(lacks("chromium"))("threads", () => {
  const { app, model, open, withDepots } = useWorkbench();

  test("are listed, searched, opened by address, renamed and deleted", async () => {
    model.script("The Miño is one.", "Very well.");
    const [rivers, parks] = [app.thread(), app.thread()];
    await rivers.ask("Rivers of Spain");
    await parks.ask("Parks of Oslo");
    const page = await open(parks);
    await expect.poll(() => page.title()).toBe("Parks of Oslo · Plumbline");

    await button(page, "Conversations").click();
    const links = page.getByRole("dialog").getByRole("link").locator(".truncate");
    await expectTexts(links, ["Parks of Oslo", "Rivers of Spain"]);
    expect(await accessibilityFaults(page)).toEqual([]);
    await page.getByLabel("Search conversations").fill("glaciers");
    await page.getByText("No conversation mentions").waitFor();
    await page.getByLabel("Search conversations").fill("párks");
    await expectTexts(links, ["Parks of Oslo"]);
    await page.getByLabel("Search conversations").fill("MINO");
    await expectTexts(links, ["Rivers of Spain"]);
    await links.click();
    await expectTexts(page.locator(".question-text"), ["Rivers of Spain"]);
    expect(page.url()).toBe(`${app.url}/t/${rivers.id}`);
    await page.goBack();
    await expectTexts(page.locator(".question-text"), ["Parks of Oslo"]);

    await button(page, "Conversations").click();
    await button(page, "Rename Parks of Oslo").click();
    await page.getByLabel("Title").fill("Green Oslo");
    await page.keyboard.press("Enter");
    await expect.poll(() => page.title()).toBe("Green Oslo · Plumbline");
    await button(page, "Delete Green Oslo").click();
    await button(page, "Delete").click();
    await expectTexts(links, ["Rivers of Spain"]);

    await page.goto(`${app.url}/t/${parks.id}`);
    await page.getByText("There is no conversation at this address").waitFor();
  });

  test("an earlier turn shows the map as it was", async () => {
    const thread = await withDepots();
    await thread.call("show_layer", { layer: "@state:depots" });
    await thread.call("query", { sql: "SELECT * FROM depots WHERE crates > 100" });
    const page = await open(thread, { withMap: true });
    const later = page.locator("[data-layer=rows_1]");
    await later.waitFor();
    await button(page, "See the map as it was").click();
    await later.waitFor({ state: "detached" });
    await page.locator("[data-layer=depots]").waitFor();
    await button(page, "Back to now").click();
    await later.waitFor();
  });

  test("one of 200 turns opens at its end, and an answer redraws only its own turn", async () => {
    const thread = app.thread();
    model.respondWith(() => "**Noted.**");
    for (let turn = 0; turn < 200; turn++) await (await thread.start("Take note")).text();
    const page = await open(thread);
    const last = page.getByRole("article", { name: "Turn 200" });
    await last.locator(".prose strong").waitFor();
    expect(await page.getByRole("article").count()).toBe(20);
    await expect.poll(async () => (await button(last, "Retry").boundingBox()).y).toBeLessThan(760);

    await button(page, "Show 40 earlier turns").click();
    // An answer shows as plain text until the code for Markdown has redrawn it.
    await expect.poll(() => page.locator(".prose strong").count()).toBe(60);
    await page.getByRole("log").evaluate((log) => {
      window.changedTurns = new Set();
      new MutationObserver((changes) => {
        for (const { target } of changes) {
          const turn = (target.closest ? target : target.parentElement)?.closest("[data-turn]");
          if (turn) window.changedTurns.add(Number(turn.dataset.turn));
        }
      }).observe(log, { subtree: true, childList: true, characterData: true });
    });
    model.respondWith(() => "Still here. ".repeat(50));
    await ask(page, "Are you there?");
    expect(await page.evaluate(() => [...window.changedTurns].sort())).toEqual([200, 201]);
  });
});
