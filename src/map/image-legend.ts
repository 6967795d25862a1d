import type { ImageLegend } from "../wire/images.ts";
import { formatApart } from "./look.ts";

type Ramp = Extract<ImageLegend, { stops: unknown }>;

/** Each colour's place along the ramp from 0 to 1, and labels for its ends and its middle. */
export function layOutRamp({ stops, beyond }: Ramp) {
  const [low, high] = [stops[0]?.value ?? 0, stops.at(-1)?.value ?? 1];
  const [least, middle = "", most] = formatApart([low, (low + high) / 2, high]);
  return {
    stops: stops.map(({ value, color }) => ({ at: (value - low) / (high - low), color })),
    labels: [`${beyond?.low ? "≤ " : ""}${least}`, middle, `${beyond?.high ? "≥ " : ""}${most}`],
  };
}
