import { pageRows } from "../../duckdb/paging.ts";
import { storedTable } from "../../duckdb/stored-table.ts";
import type { Thread } from "../../state/threads.ts";
import type { CallResult, InvokeServices } from "../../tools/invoke.ts";
import type { ToolEntry } from "../../tools/toolbox.ts";
import { bindChart } from "../../toolsets/analyst/display/chart-rows.ts";
import { rowRequestSchema } from "../../wire/rows.ts";
import type { Value } from "../../wire/values.ts";
import {
  type BuiltInView,
  FIRST_VIEW_ROWS,
  isBuiltInView,
  type ViewData,
  type ViewItem,
} from "../../wire/views.ts";
import { type Budget, fits, readWithin } from "./content.ts";
import { handleOf, uriOf } from "./handles.ts";

/** For each item. A view reads a larger one as a resource, and hosts limit a result's size. */
const CARRIED: Budget = { rows: 5000, bytes: 200_000 };

const SHOWS: Record<BuiltInView, (value: Value) => boolean> = {
  map: ({ kind, image }) => kind === "layer" || Boolean(image?.corners),
  table: ({ table }) => Boolean(table),
  chart: ({ kind }) => kind === "json",
  plotly: ({ kind }) => kind === "json",
  image: ({ kind }) => kind === "image",
};

/** What the tool's built-in view draws. A map also shows the layers that the call was given. */
export async function viewData(
  { config, engine }: InvokeServices,
  { entry, thread, result }: { entry: ToolEntry; thread: Thread; result: CallResult },
): Promise<ViewData | undefined> {
  const { view } = entry.tool;
  if (!view || !isBuiltInView(view)) return undefined;
  const stored = [...result.stored.values()].filter(SHOWS[view]);
  const given = [...result.received.values()].filter(SHOWS[view]);
  const layers = view === "map" ? (await thread.map.read()).intent["plumbline:layers"] : [];

  async function itemOf(value: Value): Promise<ViewItem> {
    const uri = uriOf(thread, value);
    const item = { value, handle: handleOf(thread, value), uri };
    const carried = (content: unknown) => (fits(content, CARRIED) ? content : undefined);
    if (view === "table") {
      const first = rowRequestSchema.parse({ limit: FIRST_VIEW_ROWS });
      const page = await pageRows(engine, await storedTable(thread.values, value), first);
      return { ...item, content: carried(page) };
    }
    if (view === "chart" && value.role === "chart") {
      const { spec, table } = await bindChart(engine, thread.values, value);
      const rowsHandle = handleOf(thread, await thread.values.get(table));
      return { ...item, uri: `${uri}/chart`, content: carried(spec), rowsHandle };
    }
    const style = layers.find(({ id }) => id === value.name)?.style;
    return { ...item, style, content: await readWithin(thread.values, value, CARRIED) };
  }

  const shown = view === "map" ? [...given, ...stored] : stored.slice(0, 1);
  const basemapStyleUrl = view === "map" ? config.BASEMAP_STYLE_URL : undefined;
  return { items: await Promise.all(shown.map(itemOf)), basemapStyleUrl };
}
