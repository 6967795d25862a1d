import type { LayerSpecification, SourceSpecification } from "maplibre-gl";

/** Some sources, and the layers that draw them, lowest first. */
export interface Fragment {
  sources: Record<string, SourceSpecification>;
  layers: LayerSpecification[];
}

export const INK = { light: "#22303a", dark: "#e8edf0" };
export const PAPER = { light: "#ffffff", dark: "#12181d" };
export const SELECTED_COLOR = "#ffd21f";
