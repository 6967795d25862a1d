import type { LayerSpecification, StyleSpecification } from "maplibre-gl";
import { isRecord } from "../../../src/base/json.ts";
import type { Fragment } from "./layer.ts";

/** With no `glyphs` address, MapLibre draws text in the page's own fonts. */
export const LOCAL_FONT = ["Inter Variable", "system-ui"];

/**
 * The whole map as one style, so that a change of basemap cannot lose a layer. From the ground up:
 * pictures, areas and lines; the basemap's names; points, which an area would hide; their names.
 */
export function composeStyle(
  basemap: StyleSpecification,
  fragments: Fragment[],
): StyleSpecification {
  const [ground, placeNames] = splitLabels(basemap.layers);
  const own = fragments.flatMap(({ layers }) => layers);
  const shapes = own.filter((layer) => precedenceOf(layer) === 0);
  const labels = own.filter((layer) => precedenceOf(layer) > 0);
  const isPoints = ({ type }: LayerSpecification) => type === "circle";
  return {
    ...basemap,
    sources: Object.assign({}, basemap.sources, ...fragments.map(({ sources }) => sources)),
    layers: [
      ...ground,
      ...shapes.filter((layer) => !isPoints(layer)),
      ...placeNames,
      ...shapes.filter(isPoints),
      ...labels.toSorted((a, b) => precedenceOf(a) - precedenceOf(b)),
    ],
  };
}

/** A font that the basemap's glyph server is known to have. */
export function fontOf({ glyphs, layers }: StyleSpecification): string[] {
  const fonts = layers.flatMap((layer) => {
    const font = layer.type === "symbol" && layer.layout?.["text-font"];
    return Array.isArray(font) && /regular/i.test(String(font[0])) ? [font.map(String)] : [];
  });
  return (glyphs && fonts[0]) || LOCAL_FONT;
}

/** Which text wins a crowded spot: MapLibre places the top layer's first. 0 is not a label. */
const precedenceOf = ({ metadata }: LayerSpecification) =>
  isRecord(metadata) ? Number(metadata.precedence ?? 0) : 0;

function splitLabels(layers: LayerSpecification[]): [LayerSpecification[], LayerSpecification[]] {
  const top = layers.findLastIndex(({ type }) => type !== "symbol") + 1;
  return [layers.slice(0, top), layers.slice(top)];
}
