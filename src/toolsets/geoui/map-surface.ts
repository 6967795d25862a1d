import { dequal } from "dequal/lite";
import pRetry from "p-retry";
import { Problem } from "../../base/problem.ts";
import { acceptIntent } from "../../geoui/accept.ts";
import { describeExtension, readFields, withFields } from "../../geoui/extension.ts";
import { type GeoIntent, geoIntentSchema } from "../../geoui/intent.ts";
import { layerIds } from "../../geoui/standard.ts";
import {
  describeMap,
  MAP_CRS,
  MAP_EXTENSIONS,
  threadExtension,
  worldviewLink,
} from "../../map/intent.ts";
import type { Gibs } from "../../sources/gibs/index.ts";
import { Draft } from "../../state/drafts.ts";
import type { Thread } from "../../state/threads.ts";
import type { ToolContext, ToolOutput } from "../../tools/tool.ts";
import { type MapIntent, mapIntentSchema } from "../../wire/map.ts";
import { readChart } from "./chart.ts";
import { type Described, defaultDate, refuseNewFaults, review } from "./review.ts";
import { type Change, type Surface, UNSEEN } from "./surface.ts";

/** The thread's own map, with NASA's layers as its catalogue. */
export function mapSurface(gibs: Gibs): Surface {
  return {
    describe: async () => ({ extensions: MAP_EXTENSIONS.map(describeExtension) }),
    async read({ thread }) {
      const { intent } = await thread.map.read();
      return { ...intent, geoui_extensions: MAP_EXTENSIONS.map(({ uri }) => uri) };
    },
    render: (change, context) =>
      pRetry(() => render(gibs, change, context), {
        retries: 5,
        minTimeout: 0,
        shouldRetry: ({ error }) => error instanceof Problem && error.kind === "stale_revision",
      }),
  };
}

async function render(gibs: Gibs, change: Change, context: ToolContext): Promise<ToolOutput> {
  const { intent: current } = await context.thread.map.read();
  const accepted = await accept(gibs, change, current, context);
  const described = await describeLayers(gibs, [current, accepted], context.signal);

  const date = accepted.time ? undefined : defaultDate(accepted, described);
  const dated = date ? { ...accepted, time: { instant: date } } : accepted;
  const findings = review(dated, described);
  // A link opens as it is, with whatever cannot be shown said beside it.
  if (!change.link) refuseNewFaults(findings, review(current, described));
  const chart = await readChart(gibs, dated, current, { ...context, lenient: !!change.link });

  const wanted = mapIntentSchema.parse(chart.intent);
  const { intent } = await context.updateMap((newest) => carryOver(current, wanted, newest));
  const link = worldviewLink(intent, described.values(), change.embed);
  const gone = layerIds(current).filter((id) => !layerIds(intent).includes(id));
  const lines = [
    describeMap(intent) || "The map has no NASA layers.",
    gone.length > 0 && `Taken off the map: ${gone.join(", ")}.`,
    date && `No date was given, so it is ${date}, the latest that is likely to be complete.`,
    ...new Set(findings.map(({ text }) => text)),
    ...chart.lines,
    ...(change.link?.notes ?? []),
    `Worldview: ${link.url}`,
    ...link.notes,
  ];
  const message = lines.filter(Boolean).join("\n");
  return {
    message,
    series: chart.series,
    intent: Draft.json(intent, UNSEEN),
    url: Draft.json(link.url, UNSEEN),
  };
}

async function accept(
  gibs: Gibs,
  { apply, link }: Change,
  current: MapIntent,
  { thread, signal }: ToolContext,
): Promise<GeoIntent> {
  const wanted = apply(withFields(threadExtension, current, null));
  const own = withFields(threadExtension, {}, readFields(threadExtension, current));
  const whole = wanted["plumbline:layers"] ? wanted : { ...own, ...wanted };
  const support = { extensions: MAP_EXTENSIONS, crs: MAP_CRS };
  const intent = acceptIntent(whole, support);
  await checkOwnLayers(mapIntentSchema.parse(intent), current, thread);

  const met = new Set([current, link?.intent ?? current].flatMap(layerIds));
  if (layerIds(intent).every((id) => met.has(id))) return intent;
  const catalogue = await gibs.catalogue(signal);
  if (layerIds(intent).every((id) => met.has(id) || catalogue.get(id))) return intent;
  for (const id of await idsFromLinks(thread)) met.add(id);
  return acceptIntent(intent, {
    ...support,
    hasLayer: (id) => met.has(id) || catalogue.get(id) !== undefined,
    suggestLayers: catalogue.suggest,
  });
}

async function checkOwnLayers(
  wanted: MapIntent,
  current: MapIntent,
  thread: Thread,
): Promise<void> {
  const onMap = new Set(current["plumbline:layers"].map(({ id }) => id));
  for (const { id } of wanted["plumbline:layers"]) {
    if (!onMap.has(id)) await thread.values.get(id, ["layer", "image"]);
  }
  const misplaced = wanted.layers.find(({ id }) => onMap.has(id));
  if (misplaced) {
    const detail = `${misplaced.id} is one of the thread's own layers, which stay on the map by themselves. List only NASA's.`;
    throw new Problem("unknown_layer", detail);
  }
}

/** Worldview has layers that GIBS lacks, and one that was read from a link can be written back. */
async function idsFromLinks({ values }: Thread): Promise<string[]> {
  const read = (await values.list()).filter(
    ({ key, hash, origin }) => /^geoui\/.*\/intent$/.test(key) && origin.arguments.url && hash,
  );
  const intents = await Promise.all(read.map((value) => values.read(value)));
  return intents.flatMap((intent) => layerIds(geoIntentSchema.parse(intent)));
}

async function describeLayers(
  gibs: Gibs,
  intents: GeoIntent[],
  signal: AbortSignal,
): Promise<Described> {
  const ids = [...new Set(intents.flatMap(layerIds))];
  if (ids.length === 0) return new Map();
  const catalogue = await gibs.catalogue(signal);
  const layers = await Promise.all(
    ids.filter(catalogue.get).map((id) => gibs.describe(id, signal)),
  );
  return new Map(layers.map((layer) => [layer.id, layer]));
}

/** Applies what changed to the newest map, which the user or another call may have edited since. */
function carryOver(before: MapIntent, after: MapIntent, newest: MapIntent): MapIntent {
  const changed = Object.keys({ ...before, ...after }).filter(
    (key) => !dequal(before[key], after[key]),
  );
  if (changed.some((key) => key !== "viewport" && !dequal(before[key], newest[key]))) {
    throw new Problem("stale_revision", "The map keeps changing meanwhile. Try again.");
  }
  const entries = Object.entries({ ...newest, ...after })
    .map(([key]) => [key, (changed.includes(key) ? after : newest)[key]])
    .filter(([, value]) => value !== undefined);
  return Object.fromEntries(entries);
}
