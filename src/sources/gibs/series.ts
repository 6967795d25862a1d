import pLimit from "p-limit";
import { Problem } from "../../base/problem.ts";
import { count } from "../../base/text.ts";
import { binsByColor, colorAt } from "../../map/gibs-colors.ts";
import { resolveTime, timesBetween } from "../../map/gibs-time.ts";
import { request } from "../../outbound/request.ts";
import {
  type Bin,
  type Colormap,
  type GibsLayer,
  type GibsSeries,
  type SeriesQuery,
  type SeriesRow,
  scalesOf,
  tilesAt,
} from "../../wire/gibs.ts";
import { type PixelWindow, pixelWindow, TILE_SIZE, type TilePart } from "./pixel-window.ts";

const MAX_SERIES_DATES = 120;

const PARALLEL_TILES = 6;
const LISTED = 5;

/** The colormap through which a layer's values can be read back, or else why there is none. */
function measuringScale(layer: GibsLayer): Colormap {
  const refusal = (reason: string) => new Problem("not_measurable", `${layer.id} ${reason}`);
  const obstacle = layer.unavailable ?? layer.incomplete;
  if (obstacle) throw refusal(`cannot be read. ${obstacle}`);
  const [scale] = scalesOf(layer.colormaps);
  if (!scale && layer.colormaps.length > 0) throw refusal("shows classes, which have no mean.");
  if (!scale || !layer.tiles?.includes("{z}")) {
    throw refusal(
      "is a picture: its colours do not stand for values, so no figure can be taken from it. " +
        "Two dates can still be compared by eye.",
    );
  }
  if (!layer.dated) throw refusal("is the same on every date, so it has no series.");
  return scale;
}

/** A layer's values within an area, date by date, read from the colours of its tiles. */
export async function readSeries(
  layer: GibsLayer,
  { area, start, end }: SeriesQuery,
  signal: AbortSignal,
): Promise<GibsSeries> {
  const scale = measuringScale(layer);
  const { times, total, gaps } = timesBetween(layer, start, end, MAX_SERIES_DATES);
  if (total === 0) {
    const span = `${layer.time?.start} to ${layer.time?.end}`;
    throw new Problem(
      "no_data",
      `${layer.id} has nothing from ${start} to ${end}. It runs from ${span}, with gaps.`,
    );
  }
  const window = pixelWindow(area, layer.maxZoom);
  const bins = binsByColor(scale);
  const limit = pLimit(PARALLEL_TILES);
  const unserved = new Set<string>();
  const readRow = async (time: string) => {
    const weights = new Map<Bin, number>();
    for (const part of window.parts) {
      const rgba = await fetchTile(tilesAt(layer, time) ?? "", window.zoom, part, signal);
      if (rgba) tally(rgba, part, bins, weights);
      else unserved.add(time);
    }
    return { time, ...summarize(weights, window.weight) };
  };
  const rows = await limit.map(times, readRow).finally(limit.clearQueue);

  const empty = rows.filter(({ time, mean }) => mean === null && !unserved.has(time));
  const notes = [
    total > MAX_SERIES_DATES &&
      `${count(total, "date")} fall in the range; ${times.length} evenly spread were read.`,
    !resolveTime(layer, start).available &&
      `The layer has no image for ${start}; the series begins on ${times[0]}.`,
    !resolveTime(layer, end).available &&
      `The layer has no image for ${end}; the series ends on ${times.at(-1)}.`,
    listOf(
      "The layer has no images",
      gaps.map(([after, before]) => `between ${after} and ${before}`),
    ),
    listOf("GIBS lists but did not serve tiles for", [...unserved].sort()),
    listOf(
      "No pixel of the area has a value on",
      empty.map(({ time }) => time),
    ),
    rows.some(({ saturated }) => saturated > 0) &&
      "Some values lie beyond an end of the scale and count as that end: see `saturated`.",
  ].filter((note) => typeof note === "string");
  const { id, title } = layer;
  return {
    layer: id,
    title,
    units: scale.units,
    rows,
    method: methodOf(window, rows, scale),
    notes,
  };
}

function listOf(lead: string, items: string[]): string | false {
  const rest = items.length > LISTED ? ` and ${items.length - LISTED} more` : "";
  return items.length > 0 && `${lead} ${items.slice(0, LISTED).join(", ")}${rest}.`;
}

function methodOf({ pixelKm }: PixelWindow, rows: SeriesRow[], { units }: Colormap): string {
  const precision = Math.max(0, ...rows.map((row) => row.precision ?? 0));
  return (
    `Read back from the colours of NASA GIBS tiles (pixels of ${Number(pixelKm.toPrecision(2))} km), ` +
    "not from the source data. Each is the area-weighted mean of the pixels that have a value; " +
    `the colour bins limit its precision to ±${precision}${units ? ` ${units}` : ""}.`
  );
}

/** A tile as RGBA, or undefined when GIBS has no file for it. */
async function fetchTile(
  template: string,
  zoom: number,
  { x, y }: TilePart,
  signal: AbortSignal,
): Promise<Buffer | undefined> {
  const url = template.replace("{z}", `${zoom}`).replace("{y}", `${y}`).replace("{x}", `${x}`);
  const { ok, status, body, headers } = await request(url, { signal });
  if (status === 400 || status === 404) return undefined;
  if (!ok || headers.get("content-type")?.includes("png") !== true) {
    throw new Problem(
      "unreachable",
      `NASA GIBS sent no image (status ${status}). Try again later.`,
      { status: 502 },
    );
  }
  const { default: sharp } = await import("sharp");
  // A colour profile would shift the colours, which must match the colormap's exactly.
  return sharp(body, { ignoreIcc: true })
    .resize(TILE_SIZE, TILE_SIZE, { kernel: "nearest" })
    .toColourspace("srgb")
    .ensureAlpha()
    .raw()
    .toBuffer();
}

function tally(
  rgba: Buffer,
  part: TilePart,
  bins: Map<number, Bin>,
  weights: Map<Bin, number>,
): void {
  part.rowWeights.forEach((rowWeight, row) => {
    if (rowWeight === 0) return;
    part.columnWeights.forEach((columnWeight, column) => {
      const offset = (row * TILE_SIZE + column) * 4;
      const bin = columnWeight > 0 && rgba[offset + 3] !== 0 && bins.get(colorAt(rgba, offset));
      if (bin) weights.set(bin, (weights.get(bin) ?? 0) + rowWeight * columnWeight);
    });
  });
}

/** A bin counts as its middle; one with an open end, as the end that it has. */
function summarize(weights: Map<Bin, number>, areaWeight: number): Omit<SeriesRow, "time"> {
  const tallies = [...weights].flatMap(([bin, weight]) => {
    const [low, high] = [bin.low ?? bin.high, bin.high ?? bin.low];
    const isOpen = bin.low === null || bin.high === null;
    return low === null || high === null ? [] : [{ low, high, isOpen, weight }];
  });
  const covered = tallies.reduce((sum, { weight }) => sum + weight, 0);
  if (covered === 0) {
    return { mean: null, precision: null, min: null, max: null, coverage: 0, saturated: 0 };
  }
  const average = (digits: number, of: (item: (typeof tallies)[number]) => number) =>
    round(tallies.reduce((sum, item) => sum + of(item) * item.weight, 0) / covered, digits);
  const round = (value: number, digits: number) => Number(value.toPrecision(digits));
  return {
    mean: average(5, ({ low, high }) => (low + high) / 2),
    precision: average(2, ({ low, high }) => (high - low) / 2),
    min: Math.min(...tallies.map(({ low }) => low)),
    max: Math.max(...tallies.map(({ high }) => high)),
    coverage: round(covered / areaWeight, 3),
    saturated: average(3, ({ isOpen }) => Number(isOpen)),
  };
}
