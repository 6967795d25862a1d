import { z } from "zod";
import { Problem } from "../../../base/problem.ts";
import { asking } from "../../../base/question.ts";
import type { ToolServices } from "../../../tools/services.ts";
import { defineTool, handleOrText, type Tool } from "../../../tools/tool.ts";
import { HANDLE_PREFIX } from "../../../wire/values.ts";
import { getPlace } from "./get-place.ts";
import { getSearchArea } from "./get-search-area.ts";
import { placesWithinArea } from "./places-within-area.ts";

const UNITS: [name: RegExp, meters: number][] = [
  [/^(m|met(er|re)s?)$/i, 1],
  [/^(km|kilomet(er|re)s?)$/i, 1000],
  [/^(mi|miles?)$/i, 1609.344],
  [/^(ft|feet|foot)$/i, 0.3048],
];

/** A bare number is not read, nor "1,5": a wrong guess would give a confident count for the wrong circle. */
function kilometres(text: string): number | undefined {
  const [, amount, unit = ""] = /^(\d*\.?\d+) ?([a-z]+)$/i.exec(text.trim()) ?? [];
  const meters = UNITS.find(([name]) => name.test(unit))?.[1];
  return meters && Number(((Number(amount) * meters) / 1000).toPrecision(8));
}

/** The commonest question in one call: find the place, draw the area, search it. */
export function findPlaces(services: ToolServices): Tool {
  const locate = getPlace(services);
  const surround = getSearchArea();
  const search = placesWithinArea(services);
  return defineTool({
    name: "find_places",
    title: "Find places",
    description:
      "Finds and counts cafes, shops, hospitals or any kind of place, in a town or around a landmark, nearest first.",
    input: z.object({
      category: z.string().max(200).describe('Everyday words, such as "cafes"'),
      place: handleOrText(
        ["layer"],
        'The landmark or town, such as "Louvre, Paris", or any layer, to search round each row',
      ),
      within: z
        .string()
        .refine(kilometres, 'give a number and a unit, such as "500 m"')
        .optional()
        .describe('Such as "500 m", "2 km" or "0.5 miles". Leave out for a whole town'),
    }),
    stores: { ...locate.stores, ...surround.stores, ...search.stores },
    view: "map",
    openWorld: true,
    timeoutSeconds: 540,
    async run({ category, place, within }, context) {
      const messages: string[] = [];
      /** Gives the handle of what the tool stored as `field`. */
      async function step(tool: Tool, given: Record<string, unknown>, field: string) {
        const { message, stored } = await context.call(tool, given);
        messages.push(message);
        return HANDLE_PREFIX + stored.get(field)?.name;
      }
      let area =
        typeof place === "string"
          ? await step(locate, { place_name: place }, "place").catch(askOfPlace)
          : HANDLE_PREFIX + place.name;
      if (within)
        area = await step(surround, { place: area, buffer_km: kilometres(within) }, "search_area");
      await step(search, { category, area }, "places").catch((error) => {
        if (within || !(error instanceof Problem) || error.kind !== "invalid_area") throw error;
        throw new Problem(error.kind, `${area} has no boundary, so nothing can be inside it.`, {
          fixHint: "Give it as place, with a distance as within.",
          plain: 'That place has no boundary. Add a distance, such as within="500 m".',
        });
      });
      return { message: messages.join("\n") };
    },
  });
}

/** The answer to "which one?" goes in this tool's own parameter. */
function askOfPlace(error: unknown): never {
  if (!(error instanceof Problem) || !error.question) throw error;
  const options = error.question.options.map(({ label, arguments: given }) => ({
    label,
    arguments: { place: given?.place_name },
  }));
  throw asking(error.kind, { ...error.question, options }, error.message);
}
