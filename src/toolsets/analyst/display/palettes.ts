import { color as parseColor } from "d3-color";
import * as ramps from "d3-scale-chromatic";
import { Problem } from "../../../base/problem.ts";
import { cut } from "../../../base/text.ts";
import type { PALETTES } from "../../../wire/style.ts";

type Palette = (typeof PALETTES)[number];

export const OTHER_COLOR = "#6b6b6b";
/** For a class about the middle of a diverging palette, whose own white is the colour of land. */
const MIDDLE_COLOR = "#f3e9b9";

/** The palest end is left off, where it would be taken for the sea or the land. */
const sequential = (ramp: (t: number) => string) => (t: number) => ramp(0.3 + 0.68 * t);

const RAMPS: Record<Palette, (t: number) => string> = {
  blues: sequential(ramps.interpolateBlues),
  greens: sequential(ramps.interpolateGreens),
  oranges: sequential(ramps.interpolateOranges),
  purples: sequential(ramps.interpolatePurples),
  reds: sequential(ramps.interpolateReds),
  viridis: (t) => ramps.interpolateViridis(1 - t),
  blue_red: (t) => ramps.interpolateRdBu(0.95 - 0.9 * t),
  brown_teal: (t) => ramps.interpolateBrBG(0.05 + 0.9 * t),
};

export const diverges = (palette?: Palette) => palette === "blue_red" || palette === "brown_teal";

/** A colour for each class between `edges`. A diverging palette turns at zero, if zero is inside. */
export function classColors(palette: Palette, edges: number[]): string[] {
  const classes = edges.length - 1;
  const hasZero = Math.min(...edges) < 0 && Math.max(...edges) > 0;
  const half = Math.floor(classes / 2);
  const below = hasZero ? edges.slice(1).filter((edge) => edge <= 0).length : half;
  const above = hasZero ? edges.slice(0, -1).filter((edge) => edge >= 0).length : half;
  return Array.from({ length: classes }, (_, index) => {
    if (!diverges(palette)) return toHex(RAMPS[palette](classes > 1 ? index / (classes - 1) : 0.6));
    const steps = index < below ? index - below : Math.max(0, index + 1 - (classes - above));
    if (steps === 0) return MIDDLE_COLOR;
    // Here too the palest colours are left out.
    const most = Math.max(below, above);
    const strength = most > 1 ? 0.36 + (0.64 * (Math.abs(steps) - 1)) / (most - 1) : 0.65;
    return toHex(RAMPS[palette](0.5 + (Math.sign(steps) * strength) / 2));
  });
}

export function toHex(color: string): string {
  const hex = parseColor(color.replace(/\s/g, ""))?.formatHex();
  if (hex) return hex;
  throw new Problem(
    "invalid_style",
    `"${cut(color, 40)}" is not a colour. Try "teal" or "#0072b2".`,
  );
}
