import { Problem } from "../../base/problem.ts";
import { count } from "../../base/text.ts";
import { BANDS_OF_VIEW, clearShare } from "../../raster/bands.ts";
import { type Frame, frameOver } from "../../raster/frame.ts";
import { slowWorkers } from "../../raster/pool.ts";
import { groupBy } from "../group-by.ts";
import { type Mosaic, readMosaic } from "../raster/mosaic.ts";
import { account, type Capture, type CaptureRequest, loadFailed } from "./capture.ts";
import { dayOf, hrefOf, type Item, search } from "./search.ts";

const FINEST_METRES = 10;
const CLASS_METRES = 20;
const FIRST_BASELINE_WITH_OFFSET = 4;

/** A pass is judged from a picture of its cloud classes this many pixels across. */
const SURVEY_SIZE = 256;
const PASSES_AT_ONCE = 6;
const MAX_PASSES = 36;
const CLEAR_ENOUGH = 0.995;
const MAX_ATTEMPTS = 3;

const HOUR_MS = 3_600_000;

/** The scenes of one day. An area can lie across several. */
interface Pass {
  items: Item[];
  clear: number;
  faults: string[];
}

/** Sentinel-2 surface reflectance, worldwide, from Earth Search. */
export async function captureSentinel(stacUrl: string, asked: CaptureRequest): Promise<Capture> {
  const days = await findDays(stacUrl, asked);
  const passes = await survey(days, asked);
  const frame = frameOver(asked.bbox, asked.size, FINEST_METRES);
  const faults = passes.flatMap((pass) => pass.faults);
  const readable = passes.filter((pass) => pass.clear > 0 || pass.faults.length === 0);

  for (const { items } of readable.slice(0, MAX_ATTEMPTS)) {
    const names = BANDS_OF_VIEW[asked.view];
    const [classes, ...read] = await Promise.all([
      readBand(items, "scl", frame, asked),
      ...names.map((name) => readBand(items, name, frame, asked)),
    ]);
    const outcome = account(items, [classes, ...read]);
    const [scene] = outcome.scenes;
    if (!scene) {
      faults.push(...outcome.faults);
      continue;
    }
    const bands = {
      type: "reflectance",
      canvases: Object.fromEntries(names.map((name, index) => [name, read[index]?.canvas])),
      mayHaveOffset: items.map(mayHaveOffset),
      classes: classes.canvas,
    } as const;
    const remark =
      days.length === 1
        ? "It is the only day with a scene in those dates."
        : `It is the clearest over the area of ${count(passes.length, "day")} checked.`;
    const allFaults = [...new Set([...outcome.faults, ...faults])];
    return { ...outcome, faults: allFaults, frame, bands, label: scene.day, remark };
  }
  throw faults.length > 0 ? loadFailed(faults) : notFound(asked);
}

/** Each day's scenes, starting with the days whose scenes have least cloud overall. */
async function findDays(stacUrl: string, asked: CaptureRequest): Promise<Item[][]> {
  const { bbox, start, end, signal } = asked;
  const parameters = {
    datetime: `${start}T00:00:00Z/${end}T23:59:59Z`,
    sortby: [{ field: "properties.eo:cloud_cover", direction: "asc" }],
    limit: 100,
  };
  const query = { collection: "sentinel-2-l2a", bbox, parameters, mostItems: 500 };
  const assets = ["scl", ...BANDS_OF_VIEW[asked.view]];
  const cloudOf = (item: Item) => Number(item.properties["eo:cloud_cover"] ?? 100);
  const items = (await search(stacUrl, query, signal))
    .filter((item) => assets.every((asset) => hrefOf(item, asset)))
    .sort((a, b) => cloudOf(a) - cloudOf(b));
  if (items.length === 0) throw notFound(asked);
  // By the sun's time, since midnight in Greenwich cuts a pass over the Pacific in two.
  const sunShift = (bbox[0] / 15) * HOUR_MS;
  const localDay = (item: Item) =>
    new Date(Date.parse(item.properties.datetime) + sunShift).toJSON()?.slice(0, 10) ?? dayOf(item);
  return [...groupBy(items, localDay).values()];
}

/** Clearest first. The catalogue's own cloud figure is for a whole tile, 110 km across. */
async function survey(days: Item[][], asked: CaptureRequest): Promise<Pass[]> {
  const frame = frameOver(asked.bbox, SURVEY_SIZE, CLASS_METRES);
  const mask = await slowWorkers.run("maskOf", { shapes: asked.shapes, frame });
  const passes: Pass[] = [];
  while (passes.length < Math.min(days.length, MAX_PASSES)) {
    const batch = days.slice(passes.length, passes.length + PASSES_AT_ONCE);
    const judged = batch.map(async (items) => {
      const mosaic = await readBand(items, "scl", frame, asked);
      const clear = clearShare(mosaic.canvas, mask);
      return { items, clear, faults: account(items, [mosaic]).faults };
    });
    passes.push(...(await Promise.all(judged)));
    if (passes.some(({ clear }) => clear >= CLEAR_ENOUGH)) break;
  }
  return passes.sort((a, b) => b.clear - a.clear);
}

function readBand(
  items: Item[],
  asset: string,
  frame: Frame,
  { view, signal, tally }: CaptureRequest,
): Promise<Mosaic> {
  const hrefs = items.flatMap((item) => hrefOf(item, asset) ?? []);
  const isClasses = asset === "scl";
  const smooth = !isClasses && view !== "ndvi";
  return readMosaic({ frame, hrefs, bytesPerPixel: isClasses ? 1 : 2, smooth, signal, tally });
}

/** `raster:bands` gives an offset even where Earth Search has already removed it. */
function mayHaveOffset({ properties }: Item): boolean {
  return (
    Number(properties["s2:processing_baseline"]) >= FIRST_BASELINE_WITH_OFFSET &&
    properties["earthsearch:boa_offset_applied"] !== true
  );
}

function notFound({ start, end }: CaptureRequest): Problem {
  return new Problem(
    "not_found",
    `Sentinel-2 has no scene of this area from ${start} to ${end}. It passes over land about every five days, and is complete from 2019. Widen the dates.`,
  );
}
