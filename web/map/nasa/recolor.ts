import { addProtocol } from "maplibre-gl";
import { type Restyled, recolor } from "../../../src/map/gibs-colors.ts";

const swapsByName = new Map<string, Restyled["swaps"]>();

/** A tile template that gives the same tiles in other colours. `name` must identify the swaps. */
export function recolored(template: string, name: string, swaps: Restyled["swaps"]): string {
  const key = encodeURIComponent(name);
  swapsByName.set(key, swaps);
  return `recolor://${key}/${template}`;
}

addProtocol("recolor", async ({ url }, { signal }) => {
  const [, key = "", address = ""] = /^recolor:\/\/([^/]*)\/(.*)$/.exec(url) ?? [];
  const response = await fetch(address, { signal });
  if (!response.ok) throw new Error(`GIBS answered ${response.status} for ${address}`);
  // Colours are matched exactly, so the browser must not manage them.
  const tile = await createImageBitmap(await response.blob(), { colorSpaceConversion: "none" });
  const { width, height } = tile;
  const canvas = new OffscreenCanvas(width, height).getContext("2d", { willReadFrequently: true });
  if (!canvas) throw new Error("This browser cannot recolour tiles.");
  canvas.drawImage(tile, 0, 0);
  tile.close();
  const pixels = canvas.getImageData(0, 0, width, height);
  recolor(pixels.data, swapsByName.get(key) ?? new Map());
  return { data: await createImageBitmap(pixels) };
});
