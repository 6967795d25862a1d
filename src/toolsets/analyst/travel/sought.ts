import { OVERTURE_TABLES } from "../../../sources/overture/tables.ts";
import type { ToolContext } from "../../../tools/tool.ts";
import { HANDLE_PREFIX, type Value } from "../../../wire/values.ts";
import { whereIs } from "../places/wording.ts";

/**
 * The nearest pharmacy may be over the city's edge. Gives a doubt if a layer's places came from a
 * search that stopped less than `meters` beyond a boundary.
 */
export async function unsoughtDoubts(
  layer: Value,
  meters: number,
  context: ToolContext,
): Promise<string[]> {
  const area = await areaSearched(layer, context);
  if (!area || Number(area.origin.arguments.buffer_km ?? 0) * 1000 >= meters) return [];
  return [
    `The places in ${layer.name} were sought only ${whereIs(area)}. None beyond that was counted, so near its edge a nearer one may be missed.`,
  ];
}

async function areaSearched(layer: Value, { thread }: ToolContext): Promise<Value | undefined> {
  const isOfPlaces = ({ origin }: Value) =>
    origin.sources.some(({ name }) => name.startsWith(OVERTURE_TABLES.places.source.name));
  const names = new Set([layer.name]);
  for (const name of names) {
    const value = await thread.values.find(name);
    if (!value || !isOfPlaces(value)) continue;
    const { area } = value.origin.arguments;
    if (typeof area === "string") return thread.values.find(area.replace(HANDLE_PREFIX, ""));
    for (const input of value.origin.inputs) names.add(input);
  }
  return undefined;
}
