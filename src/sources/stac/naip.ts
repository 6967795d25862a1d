import { Problem } from "../../base/problem.ts";
import { frameOver } from "../../raster/frame.ts";
import type { Bbox } from "../../wire/values.ts";
import { groupBy } from "../group-by.ts";
import { readMosaic } from "../raster/mosaic.ts";
import { account, type Capture, type CaptureRequest, loadFailed } from "./capture.ts";
import { dayOf, hrefOf, type Item, search } from "./search.ts";
import type { Signer } from "./signer.ts";

const FINEST_METRES = 0.3;
const SAMPLES_PER_SIDE = 20;
/** The newest year is taken unless an older one covers this much more of the area. */
const COVERAGE_MARGIN = 0.05;

const yearOf = (item: Item) => String(item.properties["naip:year"] ?? dayOf(item).slice(0, 4));

/** Aerial photographs of the United States, from Planetary Computer. */
export async function captureNaip(
  stacUrl: string,
  signer: Signer,
  asked: CaptureRequest,
): Promise<Capture> {
  const { bbox, start, end, signal, tally } = asked;
  // Every year at once: that tells which others there are, and fixes one frame for them all.
  const everyYear = { collection: "naip", bbox, parameters: { limit: 250 }, mostItems: 5000 };
  const found = (await search(stacUrl, everyYear, signal)).filter((item) => hrefOf(item, "image"));
  if (found.length === 0) {
    throw new Problem(
      "not_found",
      "NAIP has no imagery of this area. It covers only the United States: the lower 48 states, and parts of Hawaii, Puerto Rico and the US Virgin Islands.",
      { fixHint: "Offer Sentinel-2, which covers the world at 10 m: fetch_sentinel_image." },
    );
  }
  const byYear = groupBy(found, yearOf);
  const years = [...byYear.keys()].sort();
  const chosen = chooseYear(byYear, asked);
  if (!chosen) {
    const flown = years.map((year) => `${year} (${byYear.get(year)?.map(dayOf).sort()[0]})`);
    throw new Problem(
      "not_found",
      `NAIP did not fly this area from ${start} to ${end}. It has ${flown.join(", ")}.`,
      { fixHint: "Ask for one of those years, or use fetch_sentinel_image for other dates." },
    );
  }

  const { year, items } = chosen;
  const hrefs = items.flatMap((item) => hrefOf(item, "image") ?? []);
  const sign = signer(signal);
  // A failure to sign is the whole call's, and not each file's.
  await sign(hrefs[0] ?? "");
  const frame = frameOver(bbox, asked.size, Math.min(...found.map(resolutionOf)));
  const smooth = asked.view !== "ndvi";
  const mosaic = await readMosaic({ frame, hrefs, bytesPerPixel: 4, smooth, sign, signal, tally });
  const outcome = account(items, [mosaic]);
  if (outcome.scenes.length === 0 && outcome.faults.length > 0) throw loadFailed(outcome.faults);

  const others = years.filter((other) => other !== year);
  const remark = others.length ? `Other years here: ${others.join(", ")}.` : "No other year here.";
  if (outcome.scenes.length === 0) {
    throw new Problem("not_found", `NAIP ${year} comes near this area but misses it. ${remark}`);
  }
  const bands = { type: "bytes", canvas: mosaic.canvas } as const;
  return { ...outcome, frame, bands, label: year, remark };
}

/** One year only: a mosaic of several would show a place that never was. */
function chooseYear(byYear: Map<string, Item[]>, { bbox, start, end }: CaptureRequest) {
  const isInRange = (item: Item) => dayOf(item) >= start && dayOf(item) <= end;
  // A year's flights can slip into the next.
  const isWhollyAsked = (year: string) => start <= `${year}-01-01` && end >= `${year}-12-31`;
  const candidates = [...byYear]
    .filter(([year, items]) => items.some(isInRange) || isWhollyAsked(year))
    .map(([year, items]) => ({
      year,
      items: items.toSorted((a, b) => Number(isInRange(b)) - Number(isInRange(a))),
      coverage: shareCovered(bbox, items),
    }))
    .sort((a, b) => b.year.localeCompare(a.year));
  const best = Math.max(...candidates.map(({ coverage }) => coverage));
  return candidates.find(({ coverage }) => coverage >= best - COVERAGE_MARGIN);
}

/** An estimate, from the items' boxes. */
function shareCovered([west, south, east, north]: Bbox, items: Item[]): number {
  const steps = Array.from({ length: SAMPLES_PER_SIDE }, (_, i) => (i + 0.5) / SAMPLES_PER_SIDE);
  const hits = steps.flatMap((across) =>
    steps.filter((up) => {
      const [x, y] = [west + (east - west) * across, south + (north - south) * up];
      return items.some(({ bbox: [w = x, s = y, e = x, n = y] = [] }) => {
        return x >= w && x <= e && y >= s && y <= n;
      });
    }),
  );
  return hits.length / SAMPLES_PER_SIDE ** 2;
}

function resolutionOf({ properties: { gsd } }: Item): number {
  return typeof gsd === "number" && gsd > 0 ? gsd : FINEST_METRES;
}
