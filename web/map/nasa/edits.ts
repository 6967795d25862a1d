import { readFields, withFields } from "../../../src/geoui/extension.ts";
import type { LayerRef } from "../../../src/geoui/intent.ts";
import {
  type Chart,
  type Compare,
  extensions,
  type RasterStyling,
} from "../../../src/geoui/standard.ts";
import type { Edit } from "../../../src/map/edits.ts";
import { shownTimes } from "../../../src/map/intent.ts";
import type { MapIntent } from "../../../src/wire/map.ts";
import type { SideName } from "./scene.ts";

export const changeCompare =
  (change: Partial<Compare>): Edit =>
  (intent) => {
    const compare = readFields(extensions.compare, intent);
    return compare ? withFields(extensions.compare, intent, { ...compare, ...change }) : intent;
  };

/** Side B starts as side A at another time. */
export const startCompare =
  (instant: string): Edit =>
  (intent) => {
    const { layers } = intent;
    const fields = extensions.compare.fields.safeParse({ layers, time: { instant } }).data;
    return fields ? withFields(extensions.compare, intent, fields) : intent;
  };

export const endCompare: Edit = (intent) => withFields(extensions.compare, intent, null);

/** Side B cannot be empty, so the comparison ends with its last layer. */
export const changeSide =
  (side: SideName, change: (layers: LayerRef[]) => LayerRef[]): Edit =>
  (intent) => {
    if (side === "A") return { ...intent, layers: change(intent.layers) };
    const layers = change(readFields(extensions.compare, intent)?.layers ?? []);
    return (layers.length > 0 ? changeCompare({ layers }) : endCompare)(intent);
  };

/** On both sides, since two scales cannot be compared. */
export const restyleLayer =
  (id: string, styling: RasterStyling): Edit =>
  (intent) => {
    const restyle = (layers: LayerRef[]) =>
      layers.map((ref) =>
        ref.id === id ? withFields(extensions.rasterStyling, ref, styling) : ref,
      );
    return changeSide("B", restyle)(changeSide("A", restyle)(intent));
  };

export const setTime =
  (side: SideName, instant: string): Edit =>
  (intent) => {
    if (side === "B") return changeCompare({ time: { instant } })(intent);
    // A side B with no time of its own would otherwise move too.
    const pinned = changeCompare({ time: { instant: shownTimes(intent).b } })(intent);
    return { ...pinned, time: { instant } };
  };

export const setChart =
  (chart: Chart | null): Edit =>
  (intent) =>
    withFields(extensions.chart, intent, chart);

export function activeSide(intent: MapIntent): SideName {
  return readFields(extensions.compare, intent)?.active_side ?? "A";
}
