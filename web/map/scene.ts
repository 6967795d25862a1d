import { count } from "../../src/base/text.ts";
import { LAYERS } from "../../src/map/edits.ts";
import { beneath, type Look, lookOf, roleOf, type Theme, tintsRaster } from "../../src/map/look.ts";
import { MAX_DRAWN_ROWS, prefersTiles } from "../../src/map/tiles.ts";
import type { MapIntent, ThreadLayer } from "../../src/wire/map.ts";
import type { Value } from "../../src/wire/values.ts";
import type { Selection } from "../threads/state.ts";
import { titleOf } from "../ui/format.ts";
import { countOf, shapeOf } from "../values/shape.ts";
import { type FeatureLayer, featureFragment, sourceIdOf } from "./render/features.ts";
import { imageFragment, imageSourceIdOf } from "./render/image.ts";
import type { Fragment } from "./render/layer.ts";
import { imageLegend, type Legend, legendsOf, type Swatch, swatchOf } from "./render/legend.ts";
import { splitFragment } from "./render/split.ts";

/** A layer as the card and the saved picture describe it. */
export interface Entry {
  id: string;
  title: string;
  /** Its count, or its date. */
  detail: string;
  /** Why it is not drawn, or not drawn in full. */
  warning?: string;
  /** What a reader should know of how it is drawn. */
  note?: string;
  visible: boolean;
  opacity: number;
  swatch?: Swatch;
  legends: Legend[];
  credits: string[];
  /** The MapLibre source to watch for loading and failure. */
  sourceId?: string;
  /** A source in tiles may fail and still be partly drawn. */
  inTiles?: boolean;
  failed?: boolean;
}

export interface ThreadEntry extends Entry {
  value: Value;
  look?: Look;
}

export interface SceneInput {
  intent: MapIntent;
  values: Value[];
  theme: Theme;
  /** Whether the server can cut vector tiles. */
  tiles: boolean;
}

/** Where the layers' content is: at the server, or inside a share. */
export interface Content {
  pictureUrl(value: Value): string;
  data(value: Value, look: Look): FeatureLayer["data"];
}

export const IMAGE_SPLIT = "image-swipe";

/** An entry as it came out on screen: as faded as its layer, and with any failure to load. */
export function asDrawn<Own extends Entry>(entry: Own, failed: string[]): Own {
  const { opacity, swatch, legends, sourceId, inTiles } = entry;
  const warning = `It could not be loaded${inTiles ? " in full" : ""}. Hide it and show it to try again.`;
  return {
    ...entry,
    swatch: swatch && { ...swatch, opacity },
    legends: legends.map((legend) => ({ ...legend, opacity })),
    ...(sourceId && failed.includes(sourceId) && { warning, failed: true }),
  };
}

export function isDrawn({ visible, opacity, sourceId, failed, inTiles }: Entry): boolean {
  return visible && opacity > 0 && sourceId !== undefined && (!failed || Boolean(inTiles));
}

/** What one side of a comparison shows, and nothing that it does not. */
export function describeSide(entries: Entry[], nameOf: (entry: Entry) => string): string {
  const drawn = entries.filter(isDrawn);
  const names = [...new Set(drawn.map(nameOf).filter(Boolean))].join(", ");
  if (drawn.length === 0) return "Nothing drawn";
  return drawn.some(({ failed }) => failed) ? `${names} (failed to load)` : names;
}

/** The thread's own layers, lowest first. Both sides of a swipe are among them, and visible. */
export function threadEntries({ intent, values, theme, tiles }: SceneInput): ThreadEntry[] {
  const { left, right } = intent["plumbline:swipe"] ?? {};
  const sides = left && right ? [left, right] : [];
  const layers = new Map<string, ThreadLayer>(intent[LAYERS].map((layer) => [layer.id, layer]));
  for (const id of sides) layers.set(id, { ...layers.get(id), id, visible: true });
  const colored = values.filter((value) => value.kind === "layer" && roleOf(value) === "data");

  const listed = [...layers.values()];
  return listed.flatMap(({ id, title, visible, opacity, style }, at): ThreadEntry | [] => {
    const value = values.find(({ name }) => name === id);
    // The map may be read a moment before the values that it names.
    if (!value) return [];
    const entry = {
      id,
      value,
      visible,
      title: title ?? titleOf(value),
      opacity: opacity ?? 1,
      detail: "",
      legends: [],
      credits: value.origin.sources.flatMap(({ credit }) => credit ?? []),
    };
    if (value.hash === null) return { ...entry, warning: "Its data has expired." };
    if (value.image?.corners) {
      const { date = "", credit, legend } = value.image;
      return {
        ...entry,
        detail: date,
        legends: legend ? [imageLegend(legend)] : [],
        credits: credit ? [credit] : entry.credits,
        sourceId: imageSourceIdOf(id),
      };
    }
    if (value.kind !== "layer") return { ...entry, warning: "It has no place on a map." };
    const own = lookOf(value, style, theme, Math.max(colored.indexOf(value), 0));
    const above = listed.slice(at + 1).filter((layer) => layer.visible);
    const givesWay =
      isCovered(value, above, values) || tintsRaster(own, listed.slice(0, at), values);
    const look = !style && givesWay ? beneath(own) : own;
    const sampled = look.rows > MAX_DRAWN_ROWS && !tiles;
    return {
      ...entry,
      look,
      detail: value.table ? countOf(value.table, nounOf(look)) : "",
      warning: sampled ? `An even sample of ${count(MAX_DRAWN_ROWS, "row")} is drawn.` : undefined,
      note: tiles && prefersTiles(value) ? describeThinning(look) : undefined,
      inTiles: tiles && prefersTiles(value),
      swatch: swatchOf(look),
      legends: legendsOf(look),
      sourceId: sourceIdOf(id),
    };
  });
}

/** Whether one of those layers has the same kind of shape as this value, and was made from it. */
function isCovered(value: Value, above: ThreadLayer[], values: Value[]): boolean {
  const descended = new Set([value.name]);
  return values.some((other) => {
    if (!other.origin.inputs.some((input) => descended.has(input))) return false;
    descended.add(other.name);
    const isAlike = shapeOf(other) === shapeOf(value) && roleOf(other) === roleOf(value);
    return isAlike && above.some(({ id }) => id === other.name);
  });
}

function nounOf({ shapes }: Look): string {
  const [shape, ...others] = shapes;
  if (!shape || others.length > 0) return "feature";
  return shape === "polygon" ? "area" : shape;
}

export function threadFragments(
  entries: ThreadEntry[],
  input: SceneInput & { selection: Selection | null; font: string[]; content: Content },
): Fragment[] {
  const { intent, theme, selection, font, content } = input;
  const fragmentsOf = ({ id, value, look, opacity, visible, sourceId }: ThreadEntry) => {
    if (!visible || !sourceId) return [];
    const corners = value.image?.corners;
    if (corners) return [imageFragment({ id, url: content.pictureUrl(value), corners, opacity })];
    if (!look) return [];
    const data = content.data(value, look);
    const selected = selection?.name === id ? selection.rows : undefined;
    return [featureFragment({ id, look, data, opacity, selected }, theme, font)];
  };
  const sides = swipedEntries(intent, entries);
  if (!sides) return entries.flatMap(fragmentsOf);
  // The pair lies where its lower image does, so that what was drawn over either stays over both.
  const lower = entries.find((entry) => sides.includes(entry));
  return entries.flatMap((entry) => {
    if (entry !== lower) return sides.includes(entry) ? [] : fragmentsOf(entry);
    return splitFragment(IMAGE_SPLIT, fragmentsOf(sides[0]), fragmentsOf(sides[1]));
  });
}

export function swipedEntries(
  intent: MapIntent,
  entries: ThreadEntry[],
): [left: ThreadEntry, right: ThreadEntry] | undefined {
  const swipe = intent["plumbline:swipe"];
  const [left, right] = [swipe?.left, swipe?.right].map((name) =>
    entries.find(({ id }) => id === name),
  );
  return left && right && left !== right ? [left, right] : undefined;
}

function describeThinning({ style: { color, size }, shapes }: Look): string {
  if (color?.type === "heat") return "Every row counts.";
  const hasPoints = shapes.includes("point");
  return [
    "Crowds are sampled at random.",
    hasPoints && !size && "A larger dot stands for more rows.",
    (size || (color && "field" in color)) &&
      `Extremes and rare classes are ${hasPoints ? "ringed" : "kept"}.`,
  ]
    .filter(Boolean)
    .join(" ");
}
