import { isBaseLayer } from "../../geoui/worldview/layers.ts";
import type { GibsLayer } from "../../wire/gibs.ts";
import { type Entry, summaryOf } from "./catalogue.ts";
import { fetchDocument } from "./listings.ts";

/** Capabilities list only a layer's latest periods. */
const MAX_LISTED_PERIODS = 100;
const WMS_MAX_ZOOM = 12;

/** Worldview takes these from other servers. */
const NOT_IN_GIBS = new Set(["World_Imagery", "Reference_Labels_15m"]);

/** All that is needed to draw a layer, label it, and read values back from it. */
export async function describeEntry(
  entry: Entry,
  url: string | undefined,
  signal: AbortSignal,
): Promise<GibsLayer> {
  const { id, tiles, colormapPath } = entry;
  const { parseColormaps, parseDomains } = await import("./documents.ts");
  const isCutShort = tiles && (entry.periods?.length ?? 0) >= MAX_LISTED_PERIODS;
  const domains = `${url}/wmts/epsg3857/best/1.0.0/${id}/default/${tiles?.matrixSet}/all/all.xml`;
  const [colormaps, periods] = await Promise.all([
    colormapPath ? fetchDocument(url + colormapPath, signal).then(parseColormaps) : [],
    isCutShort ? fetchDocument(domains, signal).then(parseDomains) : entry.periods,
  ]);
  return { ...outline({ ...entry, periods }, url), colormaps };
}

/** A layer as far as the catalogue alone describes it: enough to draw it, but with no legend. */
export function outline(entry: Entry, url: string | undefined): GibsLayer {
  const { id, periods, tiles } = entry;
  const unavailable = whyUnavailable(entry, url);
  const fromOpenStreetMap = /^(Coastlines|Reference_|Land_Mask|Land_Water_Map|OSM_)/.test(id);
  return {
    ...summaryOf(entry),
    base: isBaseLayer(id),
    tiles: unavailable ? null : url + (tiles?.path ?? wmsPath(entry)),
    unavailable,
    incomplete: entry.listed ? undefined : "NASA GIBS's catalogue is out of reach or lacks it.",
    maxZoom: tiles?.maxZoom ?? WMS_MAX_ZOOM,
    dated: periods !== undefined,
    periods: periods ?? [],
    colormaps: [],
    attribution: fromOpenStreetMap ? "NASA GIBS, © OpenStreetMap contributors" : "NASA GIBS",
  };
}

function whyUnavailable({ id, listed }: Entry, url: string | undefined): string | undefined {
  if (!url) return "NASA's imagery is switched off on this server (OFFLINE=1 without GIBS_URL).";
  return !listed && NOT_IN_GIBS.has(id) ? "Worldview takes it from outside NASA GIBS." : undefined;
}

/** The map service draws any layer by its id alone, vector layers included. */
function wmsPath({ id, periods }: Entry): string {
  const query = new URLSearchParams({
    SERVICE: "WMS",
    REQUEST: "GetMap",
    VERSION: "1.1.1",
    LAYERS: id,
    STYLES: "",
    FORMAT: "image/png",
    TRANSPARENT: "true",
    SRS: "EPSG:3857",
    WIDTH: "256",
    HEIGHT: "256",
  });
  return `/wms/epsg4326/best/wms.cgi?${query}&BBOX={bbox-epsg-3857}${periods ? "&TIME={time}" : ""}`;
}
