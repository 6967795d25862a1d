import { dequal } from "dequal";
import { Problem } from "../base/problem.ts";
import { storedTable } from "../duckdb/stored-table.ts";
import { LAYERS } from "../map/edits.ts";
import { requestBehind } from "../map/style-request.ts";
import { workOutStyle } from "../toolsets/analyst/display/style.ts";
import type { ThreadLayer } from "../wire/map.ts";
import type { LayerStyle, StyleRequest } from "../wire/style.ts";
import type { Value } from "../wire/values.ts";
import type { RemakeJob } from "./remake.ts";

/** Arranges the map as the user had it. A style of theirs is worked out on the new rows. */
export async function arrangeLayers(recorded: ThreadLayer[], job: RemakeJob): Promise<void> {
  const { values, map } = job.thread;
  const drawn = (await map.read()).intent[LAYERS];
  if (recorded.length + drawn.length === 0) return;
  const made = await values.list();
  const outputs = job.recipe.steps.flatMap((step) => step.outputs);
  const layers: ThreadLayer[] = [];
  for (const layer of recorded) {
    const value = made.find(({ name }) => name === layer.id);
    if (!value || !(value.kind === "layer" || value.image)) continue;
    const now = drawn.find(({ id }) => id === layer.id);
    const isRetitled = layer.title !== outputs.find(({ name }) => name === layer.id)?.title;
    const request = requestFor(layer.style);
    const isAsStepsLeftIt = dequal(request, requestFor(now?.style));
    const style = isAsStepsLeftIt ? now?.style : await styleFor(value, request, job);
    layers.push({ ...layer, title: isRetitled ? layer.title : value.title, style });
  }
  await map.update((intent) => ({ ...intent, [LAYERS]: layers }));
}

function requestFor(style: LayerStyle | undefined): StyleRequest {
  const { color, size, label } = style ?? {};
  return {
    ...requestBehind(style),
    ...(color?.type === "single" && { color: color.color }),
    ...(color?.type === "heat" && { method: "heat", color_by: color.weight?.field }),
    size_by: size?.field,
    label_by: label?.field,
  };
}

/** None if its column has gone: the earlier classes would be a stale legend. */
async function styleFor(value: Value, request: StyleRequest, job: RemakeJob) {
  try {
    return (await workOutStyle(await storedTable(job.thread.values, value), request, job)).style;
  } catch (error) {
    if (!(error instanceof Problem)) throw error;
  }
}
