import { copyFile } from "node:fs/promises";
import { packagePath } from "../../src/base/package.ts";
import { pixelOf } from "../../tests/support/map.ts";

/** What a person does to the page, with a mouse or a finger. `look(moment)` takes its pictures. */
export function userAt(page, look) {
  const isPhone = page.viewportSize().width < 760;
  const button = (name, within = page) => within.getByRole("button", { name, exact: true });
  const panel = page.getByRole("region", { name: "Result" });

  async function turnTo(pane) {
    if (isPhone) await button(pane, page.getByRole("navigation", { name: "Panes" })).click();
  }

  return {
    page,
    panel,
    look,
    button,
    turnTo,
    press: (name) => button(name).click(),
    choose: (name) => page.getByRole("menuitem", { name }).first().click(),
    async attach(name, content) {
      const file = { name, mimeType: "application/octet-stream", buffer: Buffer.from(content) };
      const stored = page.waitForResponse("**/files");
      await page.locator("input[type=file]").first().setInputFiles(file);
      await stored;
      await page.locator(".upload").waitFor({ state: "detached" });
    },
    /** The newest result's card. */
    async openResult() {
      await turnTo("Chat");
      await page.locator("button.result-open").last().click();
    },
    /** The newest answer's first figure. */
    async openFigure(within = page.locator("[data-turn]").last()) {
      await turnTo("Chat");
      await within.locator(".claim").first().click();
      await panel.getByRole("row").nth(1).waitFor();
    },
    /** The controls of the top layer. */
    async openLayer() {
      await turnTo("Map");
      const closed = page.locator(".map-layers[data-open=false] > header > button").first();
      if (await closed.count()) await closed.click();
      await page.locator("[data-layer]").first().getByRole("button").first().click();
    },
    async touch(place) {
      const { x, y } = await pixelOf(page, place);
      await (isPhone ? page.touchscreen.tap(x, y) : page.mouse.click(x, y));
    },
    async dragDivider(pixels) {
      await turnTo("Map");
      const { x, y } = await page.getByRole("slider", { name: "Divider" }).boundingBox();
      await page.mouse.move(x + 12, y + 12);
      await page.mouse.down();
      await page.mouse.move(x + 12 + pixels, y + 12, { steps: 3 });
      await page.mouse.up();
    },
    /** Keeps the file that `act` downloads, beside the sheets. */
    async save(act) {
      const [download] = await Promise.all([page.waitForEvent("download"), act()]);
      const kept = packagePath(`.eval/pictures/${download.suggestedFilename()}`);
      await copyFile(await download.path(), kept);
    },
  };
}
