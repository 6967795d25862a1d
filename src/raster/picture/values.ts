import type { ImageLegend } from "../../wire/images.ts";
import { isClassed, type Meaning } from "../tiff/bands.ts";
import type { Level } from "../tiff/level.ts";
import type { Tiff } from "../tiff/open.ts";
import { readBands } from "../tiff/read-bands.ts";
import { HUGE, isMarker } from "../zonal/tally.ts";
import { CLASS_COLOURS, classColourer, packed, RAMPS, rampTable } from "./colours.ts";

/** What the caller knows of a raster. The rest is taken from its file. */
export interface Look extends Partial<Meaning> {
  /** From 0. Default: a photograph's colours, or the first. */
  band?: number;
  title?: string;
  ramp?: keyof typeof RAMPS;
  /** Exactly 0 is the sea, which is left clear. */
  isSeaZero?: boolean;
}

interface Coloured {
  legend?: ImageLegend;
  notes: string[];
}

const RANGE_SAMPLE = 100_000;
const WHITE_IS_ZERO = 0;

/** A tile's values, as the bits of 32-bit floats. A canvas takes 0 for empty, so zero is −0. */
export async function valuesOf(tiff: Tiff, level: Level, index: number, band: number) {
  const [stored = []] = await readBands(level, index, [band]);
  const { nodata } = tiff;
  const { scale = 1, offset = 0 } = tiff.bands[band] ?? {};
  const values = new Float32Array(stored.length);
  for (let at = 0; at < values.length; at++) {
    const value = stored[at] ?? Number.NaN;
    if (Math.abs(value) < HUGE && value !== nodata && !(value < 0 && isMarker(value))) {
      values[at] = value * scale + offset || -0;
    }
  }
  return new Int32Array(values.buffer);
}

/** Turns what `valuesOf` painted into colours, in place. */
export function colourValues(pixels: Int32Array, tiff: Tiff, look: Look): Coloured {
  const band = tiff.bands[look.band ?? 0];
  const unit = band?.unit ? ` (${band.unit})` : "";
  const asClasses = look.isClassed ?? isClassed(tiff, look.band ?? 0);
  const title = look.title ?? `${band?.name ?? (asClasses ? "Class" : "Value")}${unit}`;
  const { legend, notes } = asClasses ? byClass(pixels, tiff, look) : byRamp(pixels, tiff, look);
  const isOneOfMany = look.band === undefined && tiff.bands.length > 1;
  return {
    legend: legend && { title, ...legend },
    notes: [
      ...(isOneOfMany ? [`Of ${tiff.bands.length} bands, the first is shown.`] : []),
      ...notes,
    ],
  };
}

function byClass(pixels: Int32Array, { palette, classNames }: Tiff, look: Look) {
  const values = new Float32Array(pixels.buffer);
  const found = new Map<number, { color: string; packed: number }>();
  const classColour = classColourer();
  let [last, colour] = [0, 0];
  for (let at = 0; at < pixels.length; at++) {
    if (pixels[at] !== last) {
      last = pixels[at] ?? 0;
      const value = Math.round(values[at] ?? 0) || 0;
      if (last && !found.has(value)) {
        const color = palette?.[value] ?? classColour(value);
        found.set(value, { color, packed: packed(color) });
      }
      colour = last && (found.get(value)?.packed ?? 0);
    }
    pixels[at] = colour;
  }
  const names = look.classNames ?? classNames;
  const classes = [...found]
    .sort(([a], [b]) => a - b)
    .map(([value, { color }]) => ({ label: names[value] ?? String(value), color }));
  // With more, a palette is a scanned map's or a scale's.
  if (classes.length <= CLASS_COLOURS) return { legend: { classes }, notes: [] };
  return { legend: undefined, notes: [`It has ${classes.length} colours, too many for a legend.`] };
}

function byRamp(pixels: Int32Array, tiff: Tiff, look: Look) {
  const values = new Float32Array(pixels.buffer);
  if (look.isSeaZero)
    for (let at = 0; at < values.length; at++) if (values[at] === 0) pixels[at] = 0;
  const range = rangeOf(values, pixels);
  if (!range) return { legend: undefined, notes: ["It has no data there."] };
  const { low, high, beyond } = range;
  const { bits, format } = tiff.full.encoding;
  // Bytes are as likely to be a grey photograph, a scan or a hillshade as a measurement.
  const isGrey = bits <= 8 && format === 1;
  const ramp = RAMPS[look.ramp ?? (isGrey ? "grey" : "viridis")];
  const colours = isGrey && tiff.photometric === WHITE_IS_ZERO ? ramp.toReversed() : ramp;
  const table = rampTable(colours);
  const steps = (table.length - 1) / (high - low);
  for (let at = 0; at < pixels.length; at++) {
    if (pixels[at] === 0) continue;
    const step = Math.round(((values[at] ?? 0) - low) * steps);
    pixels[at] = table[Math.max(0, Math.min(table.length - 1, step))] ?? 0;
  }
  const stops = colours.map((color, at) => ({
    value: low + ((high - low) * at) / (colours.length - 1),
    color,
  }));
  return { legend: { stops, beyond }, notes: [] };
}

/** The least and the greatest, but for a thin tail that would leave the rest all one colour. */
function rangeOf(values: Float32Array, pixels: Int32Array) {
  let [least, most, count] = [Infinity, -Infinity, 0];
  for (let at = 0; at < values.length; at++) {
    if (pixels[at] === 0) continue;
    least = Math.min(least, values[at] ?? 0);
    most = Math.max(most, values[at] ?? 0);
    count++;
  }
  if (count === 0) return undefined;
  const step = Math.ceil(count / RANGE_SAMPLE);
  const sample: number[] = [];
  for (let at = 0, seen = 0; at < values.length; at++) {
    if (pixels[at] !== 0 && seen++ % step === 0 && values[at] !== 0) sample.push(values[at] ?? 0);
  }
  const sorted = Float64Array.from(sample).sort();
  const [from = least, to = most] = [0.02, 0.98].map(
    (share) => sorted[Math.floor(sorted.length * share)],
  );
  const isTail = (length: number) => to > from && length > to - from;
  const beyond = { low: isTail(from - least), high: isTail(most - to) };
  const [low, high] = [beyond.low ? from : least, beyond.high ? to : most];
  return { low: low || 0, high: high > low ? high : low + (Math.abs(low) || 1), beyond };
}
