import { z } from "zod";
import { childText, descendants, elementsIn, type XmlElement } from "../../base/xml.ts";
import { hexColor } from "../../map/gibs-colors.ts";
import { type Bin, type Colormap, colormapSchema } from "../../wire/gibs.ts";

/** A layer as GIBS lists it. Paths are taken from the root, so that a mirror serves them too. */
export interface Listing {
  id: string;
  title: string;
  /** Present for a dated layer. */
  periods?: string[];
  /** Present when it has Web Mercator image tiles. */
  tiles?: { path: string; matrixSet: string; maxZoom: number };
  colormapPath?: string;
}

/** The layers of a WMTS capabilities document. One that cannot be read costs only itself. */
export function parseCapabilities(xml: string): Listing[] {
  const [contents] = elementsIn(xml, "Contents");
  if (!contents) throw new Error("The document is not a list of layers.");
  return descendants(contents, "Layer").flatMap((layer) => listingOf(layer) ?? []);
}

function listingOf(layer: XmlElement): Listing | undefined {
  const id = childText(layer, "Identifier");
  if (!id) return undefined;
  const time = descendants(layer, "Dimension").find(
    (dimension) => childText(dimension, "Identifier")?.toLowerCase() === "time",
  );
  const periods = time && descendants(time, "Value").flatMap(({ text }) => text.trim() || []);
  const matrixSet = descendants(layer, "TileMatrixSet")[0]?.text.trim() ?? "";
  const level = /^GoogleMapsCompatible_Level(\d+)$/.exec(matrixSet)?.[1];
  const template = attributesOf(layer, "ResourceURL").find(
    ({ resourceType, format = "", template = "" }) =>
      resourceType === "tile" &&
      format.startsWith("image/") &&
      (!periods || /{time}/i.test(template)),
  )?.template;
  const path = /\/wmts\/.*/
    .exec(template ?? "")?.[0]
    .replace(/{time}/i, "{time}")
    .replace("{TileMatrixSet}", matrixSet)
    .replace("{TileMatrix}", "{z}")
    .replace("{TileRow}", "{y}")
    .replace("{TileCol}", "{x}");
  // Only version 1.3 has units and labels, and older documents link to 1.0 alone.
  const colormap = attributesOf(layer, "Metadata")
    .map((link) => /\/colormaps\/(?:v[\d.]+\/)?(.+)/.exec(link["xlink:href"] ?? "")?.[1])
    .find(Boolean);
  return {
    id,
    title: childText(layer, "Title") ?? id,
    periods,
    tiles: path && level ? { path, matrixSet, maxZoom: Number(level) } : undefined,
    colormapPath: colormap && `/colormaps/v1.3/${colormap}`,
  };
}

/** Every period of a layer, from its DescribeDomains document. */
export function parseDomains(xml: string): string[] {
  const [domain] = elementsIn(xml, "Domain");
  if (!domain) throw new Error("The document lists no dates.");
  return domain.text.trim().split(/\s*,\s*/);
}

/** The colormaps of a version 1.3 document, without the entries that are never seen. */
export function parseColormaps(xml: string): Colormap[] {
  const [root] = elementsIn(xml, "ColorMaps");
  if (!root) throw new Error("The document holds no colormaps.");
  return descendants(root, "ColorMap")
    .map(colormapOf)
    .filter(({ bins }) => bins.length > 0);
}

function colormapOf(map: XmlElement): Colormap {
  const { title = "", units } = map.attributes;
  const { type = "continuous", minLabel, maxLabel } = attributesOf(map, "Legend")[0] ?? {};
  const labels = new Map(attributesOf(map, "LegendEntry").map(({ id, tooltip }) => [id, tooltip]));
  const bins = attributesOf(map, "ColorMapEntry")
    .filter(({ transparent, nodata }) => transparent !== "true" && nodata !== "true")
    .map(({ rgb, value, ref = "" }) => ({
      color: hexColor(z.string().parse(rgb).split(",").map(Number)),
      label: labels.get(ref) ?? value ?? "",
      ...rangeOf(value),
    }));
  const hasValues = bins.some(({ low, high }) => low !== null || high !== null);
  const kind = hasValues ? colormapSchema.shape.kind.parse(type) : "classification";
  return { title, units, kind, minLabel, maxLabel, bins };
}

function attributesOf(element: XmlElement, name: string): XmlElement["attributes"][] {
  return descendants(element, name).map(({ attributes }) => attributes);
}

/** `[0.15,0.30)`, `[5]` or `[32,+INF)`. */
function rangeOf(interval = ""): Pick<Bin, "low" | "high"> {
  const [low = null, high = low] = interval
    .replace(/[[\]()]/g, "")
    .split(",")
    .map(Number.parseFloat)
    .map((end) => (Number.isFinite(end) ? end : null));
  return { low, high };
}
