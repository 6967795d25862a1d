import { WORLD } from "../../../../geometry/boxes.ts";
import type { Parameters } from "../../address.ts";
import type { LinkJob, Page } from "../../service.ts";
import { isRefusal } from "../../web.ts";
import { liesIn, withAxesSwapped } from "./axes.ts";
import { getFeatures, type Layer } from "./features.ts";
import { filterParameters, hasOwnFilter, latitudeFirst, WGS_84 } from "./filter.ts";

const SAMPLE_ROWS = 10;

/** A way of asking that a server takes, and whose rows come out in the right place. */
export interface Approach {
  get(rows: number, parameters: Parameters): Promise<Page>;
  /** Some servers answer only within a box. */
  scope: Parameters;
  /** The first few rows. */
  sample: Page;
  doubts: string[];
}

/** Asks in degrees, and failing that in the layer's own system. GeoJSON may not say which that is, and GML does. */
export async function approach(layer: Layer, job: LinkJob): Promise<Approach> {
  const { url, version, type } = layer;
  const { box } = job.filter;
  // The link's own box is in the system that the link names.
  const systems: Parameters[] = hasOwnFilter(url)
    ? [{}]
    : [{ srsName: version === "1.0.0" ? "EPSG:4326" : WGS_84 }, { srsName: undefined }];
  const scopes =
    box && !hasOwnFilter(url) ? [{}, filterParameters({ box: latitudeFirst(box) }, version)] : [{}];
  const formats = type.geoJson
    ? [layer, { ...layer, type: { ...type, geoJson: undefined } }]
    : [layer];
  const ways = scopes.flatMap((scope) =>
    systems.flatMap((system) => formats.map((format) => ({ scope, system, format }))),
  );

  let failure: unknown;
  for (const { scope, system, format } of ways) {
    const get: Approach["get"] = (rows, parameters) =>
      getFeatures(job.web, format, rows, { ...system, ...parameters });
    try {
      const sample = await get(SAMPLE_ROWS, scope);
      const saysNoSystem = format.type.geoJson && !sample.crs && !(await liesAnywhere(sample, job));
      if (!saysNoSystem) return await upright({ get, scope, sample, doubts: [] }, layer, job);
    } catch (error) {
      if (!isRefusal(error)) throw error;
      failure ??= error;
    }
  }
  throw failure;
}

async function liesAnywhere(page: Page, job: LinkJob): Promise<boolean> {
  return (await liesIn(WORLD, page, job)) || liesIn(WORLD, withAxesSwapped(page), job);
}

/** Servers disagree on the order of the axes, so it is checked against where the layer says that it is. */
async function upright(
  given: Approach,
  { type: { extent } }: Layer,
  job: LinkJob,
): Promise<Approach> {
  const { get, scope, sample } = given;
  if (!extent || (await liesIn(extent, sample, job))) return given;
  if (!(await liesIn(extent, withAxesSwapped(sample), job)))
    return {
      ...given,
      doubts: ["Its first rows lie outside the extent that the service states for the layer."],
    };
  // Metres in GML come north first wherever the system says so, which is no fault.
  const isExpected = sample.crs !== undefined && !(await liesAnywhere({ rows: sample.rows }, job));
  return {
    get: async (rows, parameters) => withAxesSwapped(await get(rows, parameters)),
    scope,
    sample: withAxesSwapped(sample),
    doubts: isExpected
      ? []
      : [
          "Its two coordinates were exchanged, as only then do the rows lie where the service says that the layer is.",
        ],
  };
}
