import { Problem } from "../../../base/problem.ts";
import { asking } from "../../../base/question.ts";
import { cut } from "../../../base/text.ts";
import type { Config } from "../../../config/index.ts";
import type { Look } from "../../../raster/picture/values.ts";
import {
  elevationRaster,
  isUrl,
  landCoverRaster,
  linkedRaster,
  type Raster,
  soundsLikeDensity,
} from "../../../sources/raster/datasets.ts";
import { bandsOf } from "../../../sources/raster/measure.ts";
import type { OpenRaster } from "../../../sources/raster/readers.ts";
import type { ToolContext } from "../../../tools/tool.ts";
import type { Value } from "../../../wire/values.ts";

export const HOLDINGS = ["levels", "counts", "per_km2", "classes"] as const;
export type Holds = (typeof HOLDINGS)[number];

/** What is being measured. */
export interface Subject extends Look {
  band: number;
  isClassed: boolean;
  /** Undefined when nobody has said, and the file does not. */
  holds: Holds | undefined;
  /** It is named as a density is, though of what is unknown. */
  seemsDensity: boolean;
  unit: string | undefined;
  /** Its overviews can be trusted. Those of counts or of unmarked classes are mostly averages. */
  mayShrink: boolean;
}

const MAX_BAND_OPTIONS = 12;

export async function rasterNamed(
  given: Value | string,
  config: Config,
  context: ToolContext,
): Promise<Raster> {
  if (typeof given !== "string") {
    const name = given.title ?? given.name;
    if (!given.originalHash)
      throw new Problem("invalid_raster", `${name} is a picture, not a GeoTIFF.`);
    return {
      origin: "upload",
      dataset: { name, files: [await context.thread.values.originalFile(given)] },
    };
  }
  if (isUrl(given.trim())) return linkedRaster(given.trim());
  const word = given.toLowerCase().replace(/[\s_-]/g, "");
  if (word === "elevation") return elevationRaster(config);
  if (word === "landcover") return landCoverRaster(config);
  throw new Problem(
    "invalid_raster",
    `${JSON.stringify(cut(given, 80))} is not a raster. Give elevation, land_cover, a GeoTIFF's URL, or an uploaded one's handle.`,
    { fixHint: word === "population" ? "count_population counts people." : undefined },
  );
}

/** What we know of it comes first, then the call's word on it, then what its file says. */
export async function subjectOf(
  raster: OpenRaster,
  given: { band?: number; holds?: Holds },
  context: ToolContext,
): Promise<Subject> {
  const { dataset, look } = raster;
  const bands = dataset.degrees ? [undefined] : await bandsOf(raster, context);
  if (!given.band && bands.length > 1 && !look) {
    const options = bands.slice(0, MAX_BAND_OPTIONS).map((band, at) => ({
      label: `Band ${at + 1}${band?.name ? `: ${band.name}` : ""}`,
      arguments: { band: at + 1 },
    }));
    throw asking("ambiguous_band", {
      text: `${dataset.name} has ${bands.length} bands. Which should be measured?`,
      options,
    });
  }
  const band = (given.band ?? 1) - 1;
  if (band >= bands.length) {
    throw new Problem(
      "invalid_raster",
      `${dataset.name} has no band ${band + 1}. Its last is ${bands.length}.`,
    );
  }
  const own = bands[band];
  const known = look && (look.isClassed ? "classes" : "levels");
  const holds = known ?? given.holds ?? (own?.isClassed ? "classes" : undefined);
  return {
    classNames: own?.classNames,
    ...look,
    band,
    holds,
    isClassed: holds === "classes",
    seemsDensity: !holds && soundsLikeDensity(`${dataset.name} ${own?.name} ${own?.unit}`),
    mayShrink: holds === "levels" || (holds === "classes" && (own?.isClassed ?? true)),
    unit: look?.unit ?? own?.unit,
  };
}
