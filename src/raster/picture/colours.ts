import { hcl, color as parseColor, rgb } from "d3-color";
import { interpolateViridis } from "d3-scale-chromatic";

/** Colours at even steps. Each grows steadily lighter or darker, and so suits colour blindness. */
export const RAMPS = {
  grey: ["#000000", "#ffffff"],
  viridis: Array.from({ length: 9 }, (_, step) => interpolateViridis(step / 8)),
  terrain: ["#1f5a4c", "#3f7d4e", "#7c9a52", "#bba868", "#dfbf95", "#f3dcc8", "#fdf8f3"],
};

const TABLE_STEPS = 512;
const GOLDEN_ANGLE = 137.508;

/** Red, green, blue and full opacity in an integer's four bytes. */
export function packed(colour: string): number {
  const { r, g, b } = parseColor(colour)?.rgb() ?? rgb(0, 0, 0);
  return r | (g << 8) | (b << 16) | (255 << 24);
}

/** Blended as CSS blends a gradient, so that the legend is true. */
export function rampTable(colours: string[]): Int32Array {
  return Int32Array.from({ length: TABLE_STEPS + 1 }, (_, step) => {
    const along = (step / TABLE_STEPS) * (colours.length - 1);
    const [from, to] = [Math.floor(along), Math.ceil(along)].map((at) => rgb(colours[at] ?? ""));
    const mixed = (channel: "r" | "g" | "b") =>
      (from?.[channel] ?? 0) * (1 - (along % 1)) + (to?.[channel] ?? 0) * (along % 1);
    return packed(rgb(mixed("r"), mixed("g"), mixed("b")).formatHex());
  });
}

/** The same for a value in every file, and far from its neighbours'. */
export function classColour(value: number): string {
  return hcl((value * GOLDEN_ANGLE) % 360, 48, 45 + (Math.abs(value) % 3) * 18).formatHex();
}
