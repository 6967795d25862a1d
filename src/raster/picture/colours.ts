import { hcl, lab, color as parseColor, rgb } from "d3-color";
import { interpolateViridis, schemeTableau10 } from "d3-scale-chromatic";

/** Colours at even steps. Each grows steadily lighter or darker, and so suits colour blindness. */
export const RAMPS = {
  grey: ["#000000", "#ffffff"],
  viridis: Array.from({ length: 9 }, (_, step) => interpolateViridis(step / 8)),
  terrain: ["#1f5a4c", "#3f7d4e", "#7c9a52", "#bba868", "#dfbf95", "#f3dcc8", "#fdf8f3"],
};

const TABLE_STEPS = 512;
export const CLASS_COLOURS = 48;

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

/**
 * Gives each class that it is asked of a colour of its own, while any is left. A value mostly has
 * the same one in every file.
 */
export function classColourer(): (value: number) => string {
  const colours = farApart();
  const taken = new Set<number>();
  return (value) => {
    let at = Math.abs(value) % CLASS_COLOURS;
    while (taken.has(at) && taken.size < CLASS_COLOURS) at = (at + 1) % CLASS_COLOURS;
    taken.add(at);
    return colours[at] ?? "#000000";
  };
}

/** Glasbey's method: each next colour is the one farthest from all before it. */
function farApart(): string[] {
  const candidates = [32, 45, 58, 71, 84, 93]
    .flatMap((lightness) =>
      [18, 36, 54].flatMap((chroma) =>
        Array.from({ length: 24 }, (_, step) => hcl(step * 15, chroma, lightness)),
      ),
    )
    .filter((colour) => colour.displayable())
    .map((colour) => lab(colour));
  const chosen = schemeTableau10.map((colour) => lab(colour));
  while (chosen.length < CLASS_COLOURS) {
    const gaps = candidates.map(({ l, a, b }) =>
      Math.min(...chosen.map((other) => Math.hypot(l - other.l, a - other.a, b - other.b))),
    );
    chosen.push(...candidates.splice(gaps.indexOf(Math.max(...gaps)), 1));
  }
  return chosen.map((colour) => colour.formatHex());
}
