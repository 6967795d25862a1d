import { extentOf } from "../map/extent.ts";
import type { MapIntent, ThreadLayer } from "../wire/map.ts";
import type { Bbox, Value } from "../wire/values.ts";
import type { Draft, DraftOptions } from "./drafts.ts";
import type { Authorship } from "./lineage.ts";
import { replaces } from "./replaces.ts";
import { swipeFor } from "./swipe.ts";
import type { Thread } from "./threads.ts";

/** Past this, the oldest hidden layers leave the list. Their values stay. */
const LISTED_LAYERS = 24;

export interface Published {
  value: Value;
  /** The map's revision, if the value went on it. */
  mapRevision?: number;
}

/** Stores a draft, and puts it on the map. */
export async function publish(
  thread: Thread,
  draft: Draft,
  authorship: Authorship,
  signal?: AbortSignal,
): Promise<Published> {
  const value = await thread.values.add(draft, authorship, signal);
  return { value, mapRevision: await putOnMap(thread, value, draft.options) };
}

/**
 * Shows a new value that has a place, goes there, and gives the map's revision. What it replaces
 * from earlier turns is hidden.
 */
export async function putOnMap(
  thread: Thread,
  value: Value,
  { show = true, style, frame = extentOf(value) }: DraftOptions,
): Promise<number | undefined> {
  if (!show || !(value.kind === "layer" || value.image?.corners)) return undefined;

  const listed = (await thread.map.lastSeen()).intent["plumbline:layers"].map(({ id }) => id);
  const all =
    value.turn > 1 ? await thread.values.withInputs([value.name, ...listed], value.key) : [];
  const isReplaced = (other: Value) => other.turn < value.turn && replaces(value, other, all);
  const superseded = new Set(all.filter(isReplaced).map(({ name }) => name));
  const swiping = value.image && { "plumbline:swipe": await swipeFor(thread.values, value) };
  const { revision } = await thread.map.update((intent) => {
    const earlier = intent["plumbline:layers"].map((layer) =>
      superseded.has(layer.id) ? { ...layer, visible: false } : layer,
    );
    const layer = { id: value.name, visible: true, title: value.title, style };
    return showLayer({ ...intent, ...swiping, "plumbline:layers": earlier }, layer, frame);
  });
  return revision;
}

/** Puts a layer on top, in place of any earlier entry for the same value. */
export function showLayer(intent: MapIntent, layer: ThreadLayer, frame?: Bbox): MapIntent {
  const others = intent["plumbline:layers"].filter(({ id }) => id !== layer.id);
  const hiddenFirst = others.toSorted((a, b) => Number(a.visible) - Number(b.visible));
  const leaving = new Set(hiddenFirst.slice(0, Math.max(0, others.length + 1 - LISTED_LAYERS)));
  return {
    ...intent,
    ...(frame && { viewport: { bbox: frame, crs: "EPSG:4326" } }),
    "plumbline:layers": [...others.filter((other) => !leaving.has(other)), layer],
  };
}
