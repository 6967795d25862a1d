import { Problem } from "../../base/problem.ts";
import type { Bands } from "../../raster/bands.ts";
import type { Frame } from "../../raster/frame.ts";
import type { Shape } from "../../raster/shapes.ts";
import type { ImageView } from "../../wire/images.ts";
import type { Bbox } from "../../wire/values.ts";
import type { Mosaic, Tally } from "../raster/mosaic.ts";
import { dayOf, type Item } from "./search.ts";

export interface CaptureRequest {
  bbox: Bbox;
  /** The area itself, inside that box. */
  shapes: Shape[];
  /** Days, both included. */
  start: string;
  end: string;
  view: ImageView;
  /** Pixels on the longer side, at most. */
  size: number;
  tally: Tally;
  signal: AbortSignal;
}

/** One survey's or one satellite pass's pixels over an area. */
export interface Capture {
  frame: Frame;
  bands: Bands;
  /** Which survey or pass: a year or a day. */
  label: string;
  /** Those that gave pixels, oldest first. */
  scenes: { id: string; day: string }[];
  /** The pixel size of the coarsest of them. */
  pixelMetres: number;
  /** `<scene> (<reason>)` for each that could not be read in full. */
  faults: string[];
  /** How it was chosen, and what else there is. */
  remark: string;
}

/** What became of the items, given a mosaic of each band that was read from them. */
export function account(
  items: Item[],
  mosaics: Mosaic[],
): Pick<Capture, "scenes" | "pixelMetres" | "faults"> {
  const outcomes = items.map((item, index) => {
    const files = mosaics.flatMap(({ files }) => files[index] ?? []);
    return {
      item,
      isUsed: files.every(({ pixels }) => pixels > 0),
      metres: Math.min(...files.map(({ pixelMetres }) => pixelMetres)),
      fault: files.find(({ fault }) => fault)?.fault,
    };
  });
  const used = outcomes.filter(({ isUsed }) => isUsed);
  return {
    scenes: used
      .map(({ item }) => ({ id: item.id, day: dayOf(item) }))
      .sort((a, b) => a.day.localeCompare(b.day)),
    pixelMetres: Math.max(...used.map(({ metres }) => metres)),
    faults: outcomes.flatMap(({ item, fault }) => (fault ? [`${item.id} (${fault})`] : [])),
  };
}

export function listFaults(faults: string[]): string {
  return faults.slice(0, 3).join("; ") + (faults.length > 3 ? `; ${faults.length - 3} more` : "");
}

export function loadFailed(faults: string[]): Problem {
  return new Problem(
    "load_failed",
    `No image file could be read: ${listFaults(faults)}. Try again, or try other dates.`,
  );
}
