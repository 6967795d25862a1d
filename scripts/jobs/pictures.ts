import sharp from "sharp";

const GAP = 12;
const BUSY = "[data-loading=true], .map-canvas:not([data-state=idle]), .placeholder .spinner";

/** The page in each theme. Of a phone, each pane, unless a dialog covers them. */
export async function takePictures(page) {
  const tabs = page.getByRole("navigation", { name: "Panes" }).getByRole("button");
  const panes =
    (await page.locator("[role=dialog], [role=menu]").count()) > 0 ? [] : await tabs.all();
  const pressed = await tabs.evaluateAll((all) =>
    all.findIndex((tab) => tab.ariaPressed === "true"),
  );
  const pictures = [];
  for (const colorScheme of ["light", "dark"]) {
    await page.emulateMedia({ colorScheme });
    for (const pane of panes.length > 0 ? panes : [undefined]) {
      await pane?.click();
      await settled(page);
      pictures.push(await page.screenshot());
    }
  }
  await page.emulateMedia({ colorScheme: "light" });
  await panes[pressed]?.click();
  return pictures;
}

async function settled(page) {
  for (const _frame of [1, 2]) await page.evaluate(() => new Promise(requestAnimationFrame));
  await page.waitForFunction((busy) => !document.querySelector(busy), BUSY);
}

/** Rows of pictures as one. */
export async function saveSheet(rows, file) {
  const placed = [];
  let [width, height] = [0, 0];
  for (const row of rows) {
    const top = height;
    let left = 0;
    for (const input of row) {
      const size = await sharp(input).metadata();
      placed.push({ input, left, top });
      left += size.width + GAP;
      [width, height] = [Math.max(width, left), Math.max(height, top + size.height + GAP)];
    }
  }
  const create = { width, height, channels: 3, background: "#808080" };
  await sharp({ create }).composite(placed).toFile(file);
}
