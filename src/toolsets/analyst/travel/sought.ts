import { boxOfBoxes } from "../../../geometry/boxes.ts";
import { farthestMeters, type Mode } from "../../../routing/modes.ts";
import { grown } from "../../../routing/region.ts";
import { OVERTURE_TABLES } from "../../../sources/overture/tables.ts";
import type { ToolContext } from "../../../tools/tool.ts";
import { HANDLE_PREFIX, type Value } from "../../../wire/values.ts";
import { whereIs } from "../places/wording.ts";

/** Boxes of one boundary from two sources differ by about this much. */
const SLACK_METERS = 100;

/** Places matter up to `meters` beyond the layer `round`, or beyond any boundary that was searched. */
interface Need {
  meters: number;
  round?: Value;
}

/** The nearest pharmacy may be over the city's edge. Gives a doubt if the search for a layer stopped short. */
export async function unsoughtDoubts(
  layer: Value,
  { meters, round }: Need,
  context: ToolContext,
): Promise<string[]> {
  const search = await searchBehind(layer, context);
  if (!search) return [];
  const { area, beyond } = search;
  const buffer = Number(area.origin.arguments.buffer_km ?? 0) * 1000;
  const [searched, wanted] = [area.table?.bbox, round?.table?.bbox];
  const covered = searched && grown(searched, beyond + SLACK_METERS);
  const holds =
    !covered || !wanted || String(boxOfBoxes([covered, grown(wanted, meters)])) === String(covered);
  if (holds && buffer + beyond >= meters) return [];
  const where = beyond > 0 ? `${whereIs(area)} and just round it` : whereIs(area);
  return [
    `The places in ${layer.name} were sought only ${where}. None further off was counted, so near that edge a nearer one may be missed.`,
  ];
}

/** The area that a layer's places were sought in, and how many metres beyond it. */
async function searchBehind(layer: Value, { thread }: ToolContext) {
  const isOfPlaces = ({ origin }: Value) =>
    origin.sources.some(({ name }) => name.startsWith(OVERTURE_TABLES.places.source.name));
  const names = new Set([layer.name]);
  for (const name of names) {
    const value = await thread.values.find(name);
    if (!value || !isOfPlaces(value)) continue;
    for (const input of value.origin.inputs) names.add(input);
    const { area: handle, minutes = 0, mode = "walk", speed_kmh } = value.origin.arguments;
    const area =
      typeof handle === "string" && (await thread.values.find(handle.replace(HANDLE_PREFIX, "")));
    const traveller = { mode: mode as Mode, kmh: speed_kmh as number | undefined };
    if (area) return { area, beyond: farthestMeters(traveller, Number(minutes)) };
  }
  return undefined;
}
