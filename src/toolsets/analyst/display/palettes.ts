import { color as parseColor } from "d3-color";
import * as ramps from "d3-scale-chromatic";
import { Problem } from "../../../base/problem.ts";
import { cut } from "../../../base/text.ts";
import type { PALETTES } from "../../../wire/style.ts";

type Palette = (typeof PALETTES)[number];

export const OTHER_COLOR = "#6b6b6b";
/** No ramp passes through this grey. */

/** The palest end is left off, where it would be taken for the basemap. */
const sequential = (ramp: (t: number) => string) => (t: number) => ramp(0.15 + 0.8 * t);

const RAMPS: Record<Palette, (t: number) => string> = {
  blues: sequential(ramps.interpolateBlues),
  greens: sequential(ramps.interpolateGreens),
  oranges: sequential(ramps.interpolateOranges),
  purples: sequential(ramps.interpolatePurples),
  reds: sequential(ramps.interpolateReds),
  viridis: (t) => ramps.interpolateViridis(1 - t),
  blue_red: (t) => ramps.interpolateRdBu(0.9 - 0.8 * t),
  brown_teal: (t) => ramps.interpolateBrBG(0.1 + 0.8 * t),
};

/** A colour for each class between `edges`. A diverging palette turns at zero, if zero is inside. */
export function classColors(palette: Palette, edges: number[]): string[] {
  const classes = edges.length - 1;
  const below = edges.slice(1).filter((edge) => edge <= 0).length;
  const above = edges.slice(0, -1).filter((edge) => edge >= 0).length;
  const turnsAtZero = ["blue_red", "brown_teal"].includes(palette) && below > 0 && above > 0;
  return Array.from({ length: classes }, (_, index) => {
    if (!turnsAtZero) return toHex(RAMPS[palette](classes > 1 ? index / (classes - 1) : 0.6));
    const steps = index < below ? index - below : Math.max(0, index + 1 - (classes - above));
    return toHex(RAMPS[palette](0.5 + steps / Math.max(below, above) / 2));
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
