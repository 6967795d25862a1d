import sharp from "sharp";
import { expect } from "vitest";

/** Wide enough for the layer card to lie open. Drawing without a GPU costs by the pixel. */
export const SMALL = { width: 1200, height: 600 };

const mercator = (latitude) => Math.log(Math.tan(Math.PI / 4 + (latitude * Math.PI) / 360));

/** Waits until the map has drawn all that it knows of, and gives its `[west, south, east, north]`. */
export async function drawnView(page) {
  const canvas = page.locator("[data-loading=false] .map-canvas[data-state=idle]");
  return (await canvas.getAttribute("data-view")).split(",").map(Number);
}

/** Where a place is on the page, in pixels. */
export async function pixelOf(page, [longitude, latitude]) {
  const [west, south, east, north] = await drawnView(page);
  const { x, y, width, height } = await page.locator(".map-canvas").boundingBox();
  const down = (mercator(north) - mercator(latitude)) / (mercator(north) - mercator(south));
  return { x: x + (width * (longitude - west)) / (east - west), y: y + height * down };
}

export async function clickAt(page, place) {
  const { x, y } = await pixelOf(page, place);
  await page.mouse.click(x, y);
}

/** The `[r, g, b]` on screen at each place. Poll it: the map may not have heard of a change yet. */
export async function colorsAt(page, ...places) {
  const pixels = await Promise.all(places.map((place) => pixelOf(page, place)));
  const shot = sharp(await page.screenshot({ scale: "css" })).removeAlpha();
  const { data, info } = await shot.raw().toBuffer({ resolveWithObject: true });
  return pixels.map(({ x, y }) => {
    const offset = (Math.floor(y) * info.width + Math.floor(x)) * 3;
    return [...data.subarray(offset, offset + 3)];
  });
}

/** Waits until each `[place, [r, g, b]]` is on screen, give or take `tolerance` in each part. */
export async function expectColors(page, wanted, tolerance = 3) {
  const snapped = async () => {
    const seen = await colorsAt(page, ...wanted.map(([place]) => place));
    return seen.map((color, index) =>
      color.map((part, channel) => {
        const near = wanted[index][1][channel];
        return Math.abs(part - near) <= tolerance ? near : part;
      }),
    );
  };
  await expect.poll(snapped).toEqual(wanted.map(([, color]) => color.slice(0, 3)));
}

/** Replaces parts of a thread's map, as the agent's tools would. */
export async function putMap(app, thread, parts) {
  const response = await app.request(`${thread.path}/map`);
  const { revision = 0, intent } = await response.json();
  const json = { revision, intent: { ...intent, ...parts } };
  await app.json(`${thread.path}/map`, { method: "PUT", json });
}

/** A row of the layer card, with its controls open. */
export async function openLayer(page, id) {
  const row = page.locator(`[data-layer="${id}"]`).first();
  await row.getByRole("button", { expanded: false }).first().click();
  return row;
}
