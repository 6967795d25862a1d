import { withoutSecrets } from "../../base/addresses.ts";
import { isRecord } from "../../base/json.ts";
import { messageOf } from "../../base/problem.ts";
import { count } from "../../base/text.ts";
import { CitedTables } from "../../citations/tables.ts";
import type { Job } from "../../duckdb/parquet.ts";
import { LAYERS } from "../../map/edits.ts";
import type { RecipeServices, Work } from "../../replay/work.ts";
import type { MapIntent, ThreadLayer } from "../../wire/map.ts";
import type { SharedValue, ShareRequest, Snapshot } from "../../wire/shares.ts";
import { methodNote } from "../method.ts";
import { readContents } from "./contents.ts";
import { type Sharing, startSharing } from "./sharing.ts";
import { shareTurns } from "./turns.ts";
import { shareValue } from "./values.ts";

/** A copy of all that a reader is shown. Opening it needs no thread, key or query. */
export async function takeSnapshot(
  services: RecipeServices,
  work: Work,
  request: ShareRequest,
  job: Required<Job>,
): Promise<{ snapshot: Snapshot; withheld: string[] }> {
  const sharing = startSharing(work, await readContents(services, work), request);
  const { contents, withheld } = sharing;
  const listed = new Set(contents.results.flat());
  const values: Snapshot["values"] = [];
  const missing: Snapshot["missing"] = [];
  for (const item of contents.items) {
    const { name, opens } = item;
    const value = work.values.get(name);
    if (value?.hash && opens && !withheld.has(name)) {
      values.push(await shareValue(sharing, value, item, job));
    } else if (opens || (listed.has(name) && !value?.hash)) {
      const reason = value?.hash ? "withheld" : "expired";
      missing.push({ name, title: withoutSecrets(item.title), reason });
    }
  }

  const toolbox = services.profiles.everything;
  const known = new CitedTables({ ...job, services, toolbox, values: work.thread.values });
  const map = shareMap(sharing, values);
  const snapshot: Snapshot = {
    version: 1,
    title: withoutSecrets(work.thread.title),
    createdAt: new Date().toISOString(),
    ...(await shareTurns(sharing, known)),
    values,
    missing,
    map,
    nasa: await describeNasa(services, map, job.signal),
    method: shareMethod(sharing),
  };
  return { snapshot, withheld: [...withheld] };
}

/** A withheld layer's classes are its cells, and a view that was fitted to it says where it lies. */
function shareMap(
  { contents: { map, items }, withheld }: Sharing,
  values: SharedValue[],
): MapIntent {
  const shown = items.filter(({ name, onMap }) => onMap && !withheld.has(name));
  const isShown = (id: string) => shown.some(({ name }) => name === id);
  const swipe = map["plumbline:swipe"];
  const hidesPlace = items.some(({ name, kind }) => withheld.has(name) && kind !== "json");
  const standard = Object.entries(map).filter(([key]) => !hidesPlace || !key.startsWith("chart:"));
  return {
    ...Object.fromEntries(standard),
    geoui_version: map.geoui_version,
    geoui_extensions: map.geoui_extensions,
    layers: map.layers,
    viewport: hidesPlace ? { crs: map.viewport.crs } : map.viewport,
    [LAYERS]: map[LAYERS]
      .filter(({ id }) => isShown(id))
      .map((layer) => (withheld.size > 0 ? withOwnClasses(layer, values) : layer)),
    "plumbline:swipe": swipe && isShown(swipe.left) && isShown(swipe.right) ? swipe : null,
  };
}

/** A layer that shares its scale with a withheld one has that one's categories too. */
function withOwnClasses(layer: ThreadLayer, values: SharedValue[]): ThreadLayer {
  const color = layer.style?.color;
  if (color?.type !== "category") return layer;
  const { features = [] } = values.find(({ value }) => value.name === layer.id)?.features ?? {};
  const drawn = new Set(features.map(({ properties }) => String(properties?.[color.field])));
  const classes = color.classes.filter(({ value }) => drawn.has(value));
  return { ...layer, style: { ...layer.style, color: { ...color, classes } } };
}

/** Their tiles stay at NASA. */
async function describeNasa(
  { gibs }: RecipeServices,
  map: MapIntent,
  signal: AbortSignal,
): Promise<Snapshot["nasa"]> {
  const ids = [map.layers, map["compare:layers"]]
    .flat()
    .filter(isRecord)
    .map(({ id }) => String(id));
  const describe = (id: string) =>
    gibs.describe(id, signal).catch((error) => withoutSecrets(messageOf(error)));
  return Object.fromEntries(await Promise.all(ids.map(async (id) => [id, await describe(id)])));
}

function shareMethod({ work, guarded }: Sharing): string {
  const steps = work.actions.filter(
    ({ inputs, values }) =>
      ![...inputs, ...values.map(({ name }) => name)].some((name) => guarded.has(name)),
  );
  const left = work.actions.length - steps.length;
  const remark = `This note leaves out ${count(left, "step")} on withheld data.`;
  if (left === 0) return methodNote(steps, 2);
  return steps.length > 0 ? `${remark}\n\n${methodNote(steps, 2)}` : remark;
}
