import type { RasterStyling } from "../geoui/standard.ts";
import { type Bin, type Colormap, scalesOf } from "../wire/gibs.ts";

/** Worldview's palette ids, with colours of our own in the same hues. Lowest value first. */
export const PALETTES: Record<string, string[]> = {
  red_1: ["#fff5f0", "#fb6a4a", "#67000d"],
  red_2: ["#ffffcc", "#fd8d3c", "#800026"],
  orange_1: ["#fff5eb", "#fd8d3c", "#7f2704"],
  green_1: ["#f7fcf5", "#74c476", "#00441b"],
  green_2: ["#ffffe5", "#78c679", "#004529"],
  blue_1: ["#f7fbff", "#6baed6", "#08306b"],
  blue_2: ["#ffffd9", "#41b6c4", "#081d58"],
  blue_3: ["#f7fcf0", "#7bccc4", "#084081"],
  blue_4: ["#fff7fb", "#74a9cf", "#023858"],
  blue_5: ["#fff7fb", "#67a9cf", "#014636"],
  blue_6: ["#08306b", "#6baed6", "#f7fbff"],
  blue_7: ["#081d58", "#41b6c4", "#ffffd9"],
  blue_8: ["#053061", "#4393c3", "#f7f7f7", "#d6604d", "#67001f"],
  blue_9: ["#313695", "#74add1", "#ffffbf", "#f46d43", "#a50026"],
  purple_1: ["#fcfbfd", "#9e9ac8", "#3f007d"],
  purple_2: ["#fff7f3", "#f768a1", "#49006a"],
  rainbow_1: ["#7f00ff", "#0000ff", "#00ffff", "#00ff00", "#ffff00", "#ff0000"],
  rainbow_2: ["#5e4fa2", "#66c2a5", "#ffffbf", "#f46d43", "#9e0142"],
  rainbow_3: ["#30123b", "#28bceb", "#a4fc3c", "#fb7e21", "#7a0403"],
  rainbow_4: ["#00007f", "#007fff", "#7fff7f", "#ff7f00", "#7f0000"],
  rainbow_5: ["#ff0000", "#ffff00", "#00ff00", "#00ffff", "#0000ff", "#7f00ff"],
  cb_safe_1: ["#440154", "#3b528b", "#21918c", "#5ec962", "#fde725"],
  cb_safe_2: ["#00224e", "#434e6c", "#7d7c78", "#bcae6c", "#fee838"],
};

export interface Restyled {
  /** For the legend: the bins that remain, in their new colours. */
  colormaps: Colormap[];
  /** For `recolor`: a tile's 0xrrggbb to its new one, or to null to hide it. Empty if unchanged. */
  swaps: Map<number, number | null>;
}

/** `#rrggbb` as 0xrrggbb. */
function packColor(color: string): number {
  return Number.parseInt(color.slice(1), 16);
}

/** The 0xrrggbb of the pixel that starts at `offset` of RGBA bytes. */
export function colorAt(rgba: ArrayLike<number>, offset: number): number {
  return ((rgba[offset] ?? 0) << 16) | ((rgba[offset + 1] ?? 0) << 8) | (rgba[offset + 2] ?? 0);
}

export function hexColor(channels: number[]): string {
  return `#${channels.map((value) => Math.round(value).toString(16).padStart(2, "0")).join("")}`;
}

/** Applies a palette and limits as Worldview does: by a bin's place in the scale, not its value. */
export function restyle(colormaps: Colormap[], styling: Partial<RasterStyling> | null): Restyled {
  const swaps = new Map<number, number | null>();
  const scales = scalesOf(colormaps);
  const restyled = colormaps.map((colormap) => {
    const slot = scales.indexOf(colormap);
    if (slot < 0 || !styling) return colormap;
    // An intent has one pair of limits, and other scales have other units.
    const { min, max, squash } = slot === 0 ? styling : {};
    const kept = colormap.bins.filter((bin) => isWithin(bin, min ?? -Infinity, max ?? Infinity));
    const spread = squash ? kept : colormap.bins;
    const stops = paletteOf(styling.palettes?.[slot]);
    const bins = kept.map((bin) => {
      const share = spread.indexOf(bin) / Math.max(spread.length - 1, 1);
      const size = colormap.bins.length;
      const own = squash && colormap.bins[Math.min(Math.floor(share * size), size - 1)];
      return { ...bin, color: stops ? blend(stops, share) : (own || bin).color };
    });
    for (const bin of colormap.bins) {
      const color = bins[kept.indexOf(bin)]?.color;
      if (color !== bin.color) swaps.set(packColor(bin.color), color ? packColor(color) : null);
    }
    const [first, last] = [kept[0], kept.at(-1)];
    return {
      ...colormap,
      bins,
      minLabel: first === colormap.bins[0] ? colormap.minLabel : first?.low?.toString(),
      maxLabel: last === colormap.bins.at(-1) ? colormap.maxLabel : last?.high?.toString(),
    };
  });
  return { colormaps: restyled, swaps };
}

/** Swaps the colours of RGBA pixels in place. A colour that is not listed stays. */
export function recolor(rgba: Uint8Array | Uint8ClampedArray, swaps: Restyled["swaps"]): void {
  for (let offset = 0; offset < rgba.length; offset += 4) {
    const color = rgba[offset + 3] === 0 ? undefined : swaps.get(colorAt(rgba, offset));
    if (color === undefined) continue;
    if (color === null) {
      rgba[offset + 3] = 0;
      continue;
    }
    rgba[offset] = color >> 16;
    rgba[offset + 1] = (color >> 8) & 255;
    rgba[offset + 2] = color & 255;
  }
}

/** From a tile's 0xrrggbb back to the values that it stands for. */
export function binsByColor({ bins }: Colormap): Map<number, Bin> {
  const byColor = new Map<number, Bin>();
  for (const bin of bins) {
    const color = packColor(bin.color);
    // Bins that share a colour cannot be told apart, so it stands for them all.
    const lower = byColor.get(color);
    byColor.set(color, lower ? { ...bin, low: lower.low } : bin);
  }
  return byColor;
}

export function paletteOf(id: string | undefined): string[] | undefined {
  return id !== undefined && Object.hasOwn(PALETTES, id) ? PALETTES[id] : undefined;
}

/** A bin is a single value, or runs from `low` up to but not including `high`. */
function isWithin({ low, high }: Bin, min: number, max: number): boolean {
  if (low !== null && low === high) return low >= min && low <= max;
  return (high ?? Infinity) > min && (low ?? -Infinity) < max;
}

function blend(stops: string[], share: number): string {
  const position = share * (stops.length - 1);
  const [from = 0, to = from] = stops.slice(Math.floor(position)).map(packColor);
  const channel = (shift: number) => {
    const [a, b] = [(from >> shift) & 255, (to >> shift) & 255];
    return a + (b - a) * (position % 1);
  };
  return hexColor([16, 8, 0].map(channel));
}
