import type { LayerSpecification, StyleSpecification } from "maplibre-gl";
import { isRecord } from "../../../src/base/json.ts";
import type { Fragment } from "./layer.ts";

/** With no `glyphs` address, MapLibre draws text in the page's own fonts. */
export const LOCAL_FONT = ["Inter Variable", "system-ui"];

/**
 * The whole map as one style, so that a change of basemap cannot lose a layer. The basemap's names
 * lie above pictures and polygons but below points, and the layers' own names above everything.
 */
export function composeStyle(
  basemap: StyleSpecification,
  fragments: Fragment[],
): StyleSpecification {
  const [ground, placeNames] = splitLabels(basemap.layers);
  const own = fragments.flatMap(({ layers }) => layers);
  const [shapes, labels] = [own.filter((layer) => !isLabel(layer)), own.filter(isLabel)];
  const firstPoints = shapes.findIndex(({ type }) => type === "circle");
  return {
    ...basemap,
    sources: Object.assign({}, basemap.sources, ...fragments.map(({ sources }) => sources)),
    layers: [
      ...ground,
      ...shapes.toSpliced(firstPoints < 0 ? shapes.length : firstPoints, 0, ...placeNames),
      // The top layer's names are placed first, and a pin's must not be crowded out.
      ...labels.toSorted((a, b) => Number(isPin(a)) - Number(isPin(b))),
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

const isLabel = ({ type }: LayerSpecification) => type === "symbol";

const isPin = ({ metadata }: LayerSpecification) => isRecord(metadata) && metadata.pin === true;

function splitLabels(layers: LayerSpecification[]): [LayerSpecification[], LayerSpecification[]] {
  const top = layers.findLastIndex((layer) => !isLabel(layer)) + 1;
  return [layers.slice(0, top), layers.slice(top)];
}
