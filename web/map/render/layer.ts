import type { LayerSpecification, SourceSpecification } from "maplibre-gl";
import type { LayerStyle } from "../../../src/wire/style.ts";

/** Some sources, and the layers that draw them, lowest first. */
export interface Fragment {
  sources: Record<string, SourceSpecification>;
  layers: LayerSpecification[];
}

export const INK = { light: "#22303a", dark: "#e8edf0" };
export const PAPER = { light: "#ffffff", dark: "#12181d" };
export const SELECTED_COLOR = "#ffd21f";

/** The columns that drawing a style needs. */
export function fieldsOf({ color, size, label }: LayerStyle): string[] {
  const coloredBy = color?.type === "heat" ? color.weight : color;
  const fields = [coloredBy, size, label].flatMap((by) => (by && "field" in by ? by.field : []));
  return [...new Set(fields)];
}
