import { dequal } from "dequal/lite";
import type { MapIntent, ThreadLayer } from "../wire/map.ts";
import type { Bbox } from "../wire/values.ts";

/** A change to the map. It may be applied again, to a map that someone else has changed since. */
export type Edit = (intent: MapIntent) => MapIntent;

export const LAYERS = "plumbline:layers";

export const goTo =
  (bbox: Bbox): Edit =>
  (intent) => ({ ...intent, viewport: { bbox, crs: "EPSG:4326" } });

/** A pan that began at `from`. It gives way to a viewport that was set in the meantime. */
export const pan =
  (from: MapIntent["viewport"], bbox: Bbox): Edit =>
  (intent) =>
    dequal(intent.viewport, from) ? goTo(bbox)(intent) : intent;

export const showLayer =
  (id: string, title?: string): Edit =>
  (intent) =>
    intent[LAYERS].some((layer) => layer.id === id)
      ? changeLayer(id, { visible: true })(intent)
      : { ...intent, [LAYERS]: [...intent[LAYERS], { id, visible: true, title }] };

/** Both sides of a swipe are always drawn, so hiding one ends it. */
export const changeLayer =
  (id: string, change: Partial<ThreadLayer>): Edit =>
  (intent) => {
    const rest = change.visible === false ? withoutSwipeOf(id, intent) : intent;
    return { ...rest, [LAYERS]: changed(rest[LAYERS], id, change) };
  };

export const moveLayer =
  (id: string, places: number): Edit =>
  (intent) => ({ ...intent, [LAYERS]: moved(intent[LAYERS], id, places) });

export const removeLayer =
  (id: string): Edit =>
  (intent) => {
    const rest = withoutSwipeOf(id, intent);
    return { ...rest, [LAYERS]: rest[LAYERS].filter((layer) => layer.id !== id) };
  };

export const startSwipe =
  (left: string, right: string): Edit =>
  (intent) => ({ ...intent, "plumbline:swipe": { left, right, value: 50 } });

/** Leaves both images showing, as they were during it. */
export const endSwipe: Edit = ({ "plumbline:swipe": swipe, ...rest }) =>
  swipe ? showLayer(swipe.right)(showLayer(swipe.left)(rest)) : rest;

function withoutSwipeOf(id: string, intent: MapIntent): MapIntent {
  const swipe = intent["plumbline:swipe"];
  return swipe?.left === id || swipe?.right === id ? endSwipe(intent) : intent;
}

export function changed<Layer extends { id: string }>(
  layers: Layer[],
  id: string,
  change: Partial<Layer>,
): Layer[] {
  return layers.map((layer) => (layer.id === id ? { ...layer, ...change } : layer));
}

/** Positive is upwards. */
export function moved<Layer extends { id: string }>(layers: Layer[], id: string, places: number) {
  const from = layers.findIndex((layer) => layer.id === id);
  const layer = layers[from];
  return layer ? layers.toSpliced(from, 1).toSpliced(Math.max(from + places, 0), 0, layer) : layers;
}

/** Makes the change from `from` to `to`, and leaves alone whatever that change did not touch. */
export const replay =
  (from: MapIntent, to: MapIntent): Edit =>
  (intent) => {
    const touched = Object.keys({ ...from, ...to }).filter((key) => !dequal(from[key], to[key]));
    const next = { ...intent, ...Object.fromEntries(touched.map((key) => [key, to[key]])) };
    const known = new Set([...from[LAYERS], ...next[LAYERS]].map(({ id }) => id));
    const newer = intent[LAYERS].filter(({ id }) => !known.has(id));
    return { ...next, [LAYERS]: [...next[LAYERS], ...newer] };
  };
