import { z } from "zod";
import { parseJson } from "../base/json.ts";
import { readLeniently } from "../tools/lenient.ts";
import { defineTool, type Tool } from "../tools/tool.ts";
import { HANDLE_PREFIX } from "../wire/values.ts";
import type { ToolCall } from "./turn.ts";

type PlannedCall = Omit<ToolCall, "id">;

/**
 * One flat call that stands for others, since small models cannot chain handles or nest an intent.
 * Only the model sees it: the log, lineage and replay hold the calls that it stands for.
 */
export interface Shorthand {
  /** Invoked only with arguments that cannot be expanded, to say what is wrong with them. */
  tool: Tool;
  /** It is offered only when all of these can work. */
  uses: string[];
  /** A tool that models call in its place, and what to add when that finds no stored value. */
  mistakenFor?: { tool: string; advice: string };
  expand(argumentText: string): PlannedCall[] | undefined;
}

function defineShorthand<Input extends z.ZodObject>(definition: {
  name: string;
  description: string;
  input: Input;
  uses: string[];
  mistakenFor?: Shorthand["mistakenFor"];
  steps(input: z.output<Input>): PlannedCall[];
}): Shorthand {
  const { uses, mistakenFor, steps, ...declared } = definition;
  const tool = defineTool({ ...declared, run: () => ({ message: `Call ${uses.join(", ")}.` }) });
  return {
    tool,
    uses,
    mistakenFor,
    expand(argumentText) {
      const given = readLeniently(parseJson(argumentText), tool.inputSchema);
      const { success } = declared.input.strict().safeParse(given);
      return success ? steps(declared.input.parse(given)) : undefined;
    },
  };
}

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

const newest = (tool: string, field: string) => `${HANDLE_PREFIX}duckdb-analyst/${tool}/${field}`;

const findPlaces = defineShorthand({
  name: "find_places",
  description:
    "Finds and counts cafes, shops, hospitals or any kind of place, in a town or around a landmark, nearest first.",
  input: z.object({
    category: z.string().describe('Everyday words, such as "cafes"'),
    place: z.string().describe('The landmark or town, such as "Louvre, Paris"'),
    within: z
      .string()
      .refine(kilometres, 'give a number and a unit, such as "500 m"')
      .optional()
      .describe('Such as "500 m", "2 km" or "0.5 miles". Leave out for a whole town'),
  }),
  mistakenFor: {
    tool: "places_within_area",
    advice: "To search by a place's name, call find_places.",
  },
  uses: ["get_place", "get_search_area", "places_within_area"],
  steps({ category, place, within }) {
    const isStored = place.startsWith(HANDLE_PREFIX);
    const steps: PlannedCall[] = isStored
      ? []
      : [{ name: "get_place", arguments: { place_name: place } }];
    let area = isStored ? place : newest("get_place", "place");
    if (within) {
      steps.push({
        name: "get_search_area",
        arguments: { place: area, buffer_km: kilometres(within) },
      });
      area = newest("get_search_area", "search_area");
    }
    return [...steps, { name: "places_within_area", arguments: { category, area } }];
  },
});

const showNasaLayer = defineShorthand({
  name: "show_nasa_layer",
  description:
    "Shows a NASA satellite layer (MODIS_…, VIIRS_… and the like) on the map, on a date. It needs no area.",
  input: z.object({
    id: z.string().describe("The exact id. If the user gave none, call find_nasa_layers first"),
    date: z.string().describe("YYYY-MM-DD"),
    opacity: z.number().min(0).max(1).optional(),
  }),
  mistakenFor: { tool: "show_layer", advice: "For a NASA layer, call show_nasa_layer." },
  uses: ["geo_ui_render_intent_tool", "find_nasa_layers"],
  steps({ id, date, opacity }) {
    const intent = { layers: [{ id, opacity }], time: { instant: date } };
    return [{ name: "geo_ui_render_intent_tool", arguments: { intent, merge: true } }];
  },
});

export const SHORTHANDS = [findPlaces, showNasaLayer];
