import type { Description } from "../app.ts";
import { type GeoIntent, geoIntentSchema } from "../intent.ts";
import { DAY_MS, formatDate, parseTime } from "../time.ts";

/** Intents made from an app's own catalogue, each of which it should be able to show. */
export interface Samples {
  /** No extension in use. The two differ in every field. */
  plain: GeoIntent;
  other: GeoIntent;
  /** By the name of the standard extension that each uses. */
  extended: Map<string, GeoIntent>;
}

export const UNKNOWN_LAYER = "No_Such_Layer_In_Any_Catalogue";

export function samplesFor({ layers: catalogue }: Description, ids?: string[]): Samples {
  const chosen = ids ?? catalogue.slice(0, 2).map(({ id }) => id);
  const [first] = chosen;
  if (first === undefined) throw new Error("describe() lists no layers; name two to test with.");
  const starts = catalogue
    .filter(({ id }) => chosen.includes(id))
    .flatMap(({ time }) => parseTime(time?.start ?? "") ?? []);
  const day = (offset: number) =>
    formatDate((starts.length > 0 ? Math.max(...starts) : Date.UTC(2024, 2, 5)) + offset * DAY_MS);

  const plain = geoIntentSchema.parse({
    viewport: { bbox: [-125, 32, -114, 42] },
    time: { instant: day(0) },
    layers: chosen.map((id, index) => ({ id, opacity: index === 0 ? 0.75 : 0.5 })),
  });
  const other = geoIntentSchema.parse({
    viewport: { bbox: [5.5, -47.25, 15, -35] },
    time: { instant: day(1) },
    layers: chosen.toReversed().map((id, index) => ({ id, visible: index > 0, opacity: 0.25 })),
  });
  const compare = {
    "compare:layers": other.layers,
    "compare:time": other.time,
    "compare:mode": "opacity",
    "compare:value": 30,
    "compare:active_side": "B",
  };
  const chart = {
    "chart:layer": first,
    "chart:area": [-122, 36, -120, 38],
    "chart:time": { start: day(0), end: day(2) },
    "chart:autoload": true,
  };
  const styling = {
    "raster-styling:palettes": ["red_1"],
    "raster-styling:min": 0,
    "raster-styling:max": 3,
    "raster-styling:squash": true,
  };
  const styled = plain.layers.map((layer) =>
    layer.id === first ? { ...layer, ...styling } : layer,
  );
  const extended = new Map<string, GeoIntent>([
    ["compare", { ...plain, ...compare }],
    ["chart", { ...plain, ...chart }],
    ["raster-styling", { ...plain, layers: styled }],
  ]);
  return { plain, other, extended };
}
