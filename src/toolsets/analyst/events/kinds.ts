import type { Category } from "../../../sources/eonet/service.ts";

export interface Kind {
  /** For titles. */
  label: string;
  /** Words that find the NASA layers which show it, besides true colour. */
  layers: string[];
}

export const KINDS: Record<Category, Kind> = {
  wildfires: { label: "Wildfires", layers: ["smoke aerosol", "fires"] },
  severeStorms: { label: "Severe storms", layers: ["precipitation"] },
  floods: { label: "Floods", layers: ["flooding"] },
  volcanoes: { label: "Volcanoes", layers: ["ash", "thermal anomalies"] },
  seaLakeIce: { label: "Sea and lake ice", layers: ["sea ice"] },
  dustHaze: { label: "Dust and haze", layers: ["dust"] },
  drought: { label: "Droughts", layers: ["soil moisture", "vegetation"] },
  earthquakes: { label: "Earthquakes", layers: [] },
  landslides: { label: "Landslides", layers: ["precipitation"] },
  snow: { label: "Snow", layers: ["snow cover"] },
  tempExtremes: { label: "Extreme temperatures", layers: ["land surface temperature"] },
  waterColor: { label: "Discoloured water", layers: ["chlorophyll"] },
  manmade: { label: "Man-made events", layers: [] },
};
