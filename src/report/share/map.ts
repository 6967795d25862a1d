import type { Job } from "../../duckdb/parquet.ts";
import { storedTable } from "../../duckdb/stored-table.ts";
import { LAYERS } from "../../map/edits.ts";
import { requestBehind } from "../../map/style-request.ts";
import { workOutStyle } from "../../toolsets/analyst/display/style.ts";
import type { MapIntent, ThreadLayer } from "../../wire/map.ts";
import type { SharedValue } from "../../wire/shares.ts";
import type { LayerStyle, StyleRequest } from "../../wire/style.ts";
import type { Sharing } from "./sharing.ts";

/** A withheld layer's classes are its cells, and a view that was fitted to it says where it lies. */
export async function shareMap(
  sharing: Sharing,
  values: SharedValue[],
  job: Required<Job>,
): Promise<MapIntent> {
  const { contents, withheld, guarded } = sharing;
  const { map, items } = contents;
  const shown = items.filter(({ name, onMap }) => onMap && !withheld.has(name));
  const isShown = (id: string) => shown.some(({ name }) => name === id);
  const swipe = map["plumbline:swipe"];
  const hidesPlace = items.some(({ name, kind }) => withheld.has(name) && kind !== "json");
  const standard = Object.entries(map).filter(([key]) => !hidesPlace || !key.startsWith("chart:"));

  async function shareLayer(layer: ThreadLayer): Promise<ThreadLayer> {
    const { id, title, style } = layer;
    const shared = values.find(({ value }) => value.name === id);
    return {
      ...layer,
      title: guarded.has(id) ? undefined : title,
      style: style && shared && { ...style, color: await ownColor(sharing, style, shared, job) },
    };
  }

  const layers = map[LAYERS].filter(({ id }) => isShown(id));
  return {
    ...Object.fromEntries(standard),
    geoui_version: map.geoui_version,
    geoui_extensions: map.geoui_extensions,
    layers: map.layers,
    viewport: hidesPlace ? { crs: map.viewport.crs } : map.viewport,
    [LAYERS]: withheld.size > 0 ? await Promise.all(layers.map(shareLayer)) : layers,
    "plumbline:swipe": swipe && isShown(swipe.left) && isShown(swipe.right) ? swipe : null,
  };
}

/** A layer that shares its scale with a withheld one has that one's categories and extremes too. */
async function ownColor(
  { work, withheld }: Sharing,
  style: LayerStyle,
  { value: { name }, features }: SharedValue,
  job: Required<Job>,
): Promise<LayerStyle["color"]> {
  const { color } = style;
  if (color?.type === "category") {
    const drawn = new Set(features?.features.map((it) => String(it.properties?.[color.field])));
    return { ...color, classes: color.classes.filter(({ value }) => drawn.has(value)) };
  }
  const wasStyledBeside = work.actions.some(
    ({ inputs, values }) =>
      !values.some(({ table }) => table) &&
      inputs.includes(name) &&
      inputs.some((input) => withheld.has(input)),
  );
  const value = work.values.get(name);
  if (!value?.table || !wasStyledBeside || !color || color.type === "single") return color;
  const request: StyleRequest =
    color.type === "heat"
      ? { method: "heat", color_by: color.weight?.field }
      : requestBehind(style);
  const table = await storedTable(work.thread.values, value);
  return (await workOutStyle(table, request, job)).style.color;
}
