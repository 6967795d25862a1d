import { XMLParser } from "fast-xml-parser";
import { z } from "zod";
import { hexColor } from "../../map/gibs-colors.ts";
import type { Bin, Colormap } from "../../wire/gibs.ts";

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

const parser = new XMLParser({
  ignoreAttributes: false,
  attributeNamePrefix: "",
  removeNSPrefix: true,
  parseTagValue: false,
  htmlEntities: true,
  processEntities: { maxTotalExpansions: Infinity },
});

/** XML does not show whether an element may repeat. */
function many<Item extends z.ZodType>(item: Item) {
  return z.preprocess((found) => (found ? [found].flat() : []), z.array(item));
}

const text = z.union([z.string(), z.object({ "#text": z.string() }).transform((t) => t["#text"])]);

const layerSchema = z.object({
  Identifier: text,
  Title: text.optional().catch(undefined),
  Metadata: many(z.object({ href: z.string().default("") })),
  Dimension: many(z.object({ Identifier: text, Value: many(text) })),
  TileMatrixSetLink: many(z.object({ TileMatrixSet: text })).catch([]),
  ResourceURL: many(
    z.object({ resourceType: z.string(), format: z.string(), template: z.string() }),
  ),
});

const capabilitiesSchema = z.object({
  Capabilities: z.object({ Contents: z.object({ Layer: many(z.unknown()) }) }),
});

/** The layers of a WMTS capabilities document. One that cannot be read costs only itself. */
export function parseCapabilities(xml: string): Listing[] {
  const layers = capabilitiesSchema.parse(parser.parse(xml)).Capabilities.Contents.Layer;
  return layers.flatMap((layer) => {
    const { data } = layerSchema.safeParse(layer);
    return data ? [listingOf(data)] : [];
  });
}

function listingOf(layer: z.output<typeof layerSchema>): Listing {
  const periods = layer.Dimension.find(({ Identifier }) => /^time$/i.test(Identifier))?.Value;
  const matrixSet = layer.TileMatrixSetLink[0]?.TileMatrixSet ?? "";
  const level = /^GoogleMapsCompatible_Level(\d+)$/.exec(matrixSet)?.[1];
  const template = layer.ResourceURL.find(
    ({ resourceType, format, template }) =>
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
  const colormap = layer.Metadata.map(
    ({ href }) => /\/colormaps\/(?:v[\d.]+\/)?(.+)/.exec(href)?.[1],
  ).find(Boolean);
  return {
    id: layer.Identifier,
    title: layer.Title || layer.Identifier,
    periods,
    tiles: path && level ? { path, matrixSet, maxZoom: Number(level) } : undefined,
    colormapPath: colormap && `/colormaps/v1.3/${colormap}`,
  };
}

const domainsSchema = z.object({
  Domains: z.object({ DimensionDomain: z.object({ Domain: text }) }),
});

/** Every period of a layer, from its DescribeDomains document. */
export function parseDomains(xml: string): string[] {
  return domainsSchema.parse(parser.parse(xml)).Domains.DimensionDomain.Domain.split(/\s*,\s*/);
}

const optional = z.string().optional();

const entrySchema = z.object({
  rgb: z.string(),
  transparent: optional,
  nodata: optional,
  value: optional,
  ref: optional,
});

const colormapsSchema = z.object({
  ColorMaps: z.object({
    ColorMap: many(
      z.object({
        title: z.string().default(""),
        units: optional,
        Entries: z.object({ ColorMapEntry: many(entrySchema) }),
        Legend: z
          .object({
            type: z.enum(["continuous", "discrete", "classification"]),
            minLabel: optional,
            maxLabel: optional,
            LegendEntry: many(z.object({ id: z.string(), tooltip: optional })),
          })
          .optional(),
      }),
    ),
  }),
});

/** The colormaps of a version 1.3 document, without the entries that are never seen. */
export function parseColormaps(xml: string): Colormap[] {
  const { ColorMap } = colormapsSchema.parse(parser.parse(xml)).ColorMaps;
  return ColorMap.map(({ title, units, Entries, Legend }): Colormap => {
    const labels = new Map(Legend?.LegendEntry.map(({ id, tooltip }) => [id, tooltip]));
    const bins = Entries.ColorMapEntry.filter(
      ({ transparent, nodata }) => transparent !== "true" && nodata !== "true",
    ).map(({ rgb, value, ref = "" }) => ({
      color: hexColor(rgb.split(",").map(Number)),
      label: labels.get(ref) ?? value ?? "",
      ...rangeOf(value),
    }));
    const hasValues = bins.some(({ low, high }) => low !== null || high !== null);
    const kind = hasValues ? (Legend?.type ?? "continuous") : "classification";
    return { title, units, kind, minLabel: Legend?.minLabel, maxLabel: Legend?.maxLabel, bins };
  }).filter(({ bins }) => bins.length > 0);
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
