import { z } from "zod";
import { Problem } from "../../base/problem.ts";
import { Refusal } from "../../geoui/app.ts";
import type { GeoIntent } from "../../geoui/intent.ts";
import { readWorldviewLink } from "../../geoui/worldview/read.ts";
import { PALETTES } from "../../map/gibs-colors.ts";
import { describeMap } from "../../map/intent.ts";
import { Draft } from "../../state/drafts.ts";
import { defineTool, type Tool, type ToolDefinition } from "../../tools/tool.ts";
import { mend, merge, remove, shift, type Unchecked } from "./edit.ts";
import { type Surface, UNSEEN } from "./surface.ts";

const INTENT_EXAMPLE =
  '{"viewport":{"bbox":[west,south,east,north]},"time":{"instant":"2024-03-05"},"layers":[{"id":"…","opacity":1}]}, lowest layer first. ' +
  'Compare: "compare:time":{"instant"},"compare:layers","compare:mode":swipe|spy|opacity. ' +
  'Chart and measure: "chart:layer":id,"chart:area":bbox,"chart:time":{"start","end"}. ' +
  'On a layer: "raster-styling:palettes":["red_1"],"raster-styling:min", :max, :squash';

const CENTURY_DAYS = 36_525;
const LISTED_LAYERS = 40;

const renderInput = z.object({
  intent: z.looseObject({}).optional().describe(INTENT_EXAMPLE),
  merge: z.boolean().optional().describe("Change only what is given and keep the rest"),
  shift_days: z.int().min(-CENTURY_DAYS).max(CENTURY_DAYS).optional().describe("Move the date"),
  remove: z.array(z.string()).optional().describe("Layer ids, compare, chart or raster-styling"),
  url: z.string().optional().describe("A Worldview link to open"),
  embed_mode: z.boolean().optional(),
});

/** The wanted intent. A call that gives no whole intent is a change to the present one. */
function applyTo(current: GeoIntent, input: z.output<typeof renderInput>): Unchecked {
  const given = mend(input.intent ?? {});
  const isEdit = input.merge || input.shift_days || input.remove?.length || input.url;
  if (input.intent && !isEdit) return given;
  const thinned = remove(current, input.remove ?? []);
  return merge(input.shift_days ? shift(thinned, input.shift_days) : thinned, given);
}

/** The protocol's refusals reach the model as the errors that it knows how to retry. */
function defineIntentTool<Input extends z.ZodObject>(definition: ToolDefinition<Input>): Tool {
  return defineTool({
    ...definition,
    async run(input, context) {
      try {
        return await definition.run(input, context);
      } catch (error) {
        throw error instanceof Refusal ? new Problem(error.code, error.message) : error;
      }
    },
  });
}

/** The protocol's three tools. A model is told of the thread's map, but must ask about a page. */
export function intentTools(surface: Surface, { isPage }: { isPage: boolean }): Tool[] {
  const offered = isPage ? "always" : "on_demand";
  return [
    defineIntentTool({
      name: "geo_ui_render_intent_tool",
      title: "Set up the map",
      roles: { url: "link" },
      description: isPage
        ? "Set the connected app's map. Replaces all of it unless merge is true."
        : "Show NASA layers on the map, and get its Worldview link. Replaces the NASA layers, date and view unless merge is true.",
      input: renderInput,
      stores: isPage
        ? { intent: "json", settled: "json" }
        : { intent: "json", url: "json", series: "table" },
      openWorld: true,
      run(input, context) {
        const link = input.url ? readWorldviewLink(input.url) : undefined;
        const apply = (current: GeoIntent) => applyTo(link?.intent ?? current, input);
        return surface.render({ apply, link, embed: input.embed_mode ?? false }, context);
      },
    }),

    defineIntentTool({
      name: "geo_ui_get_state_tool",
      title: "Read the map",
      readsScreen: ({ url }) => !url,
      description: "Read the map, or a Worldview link, as an intent. Changes nothing.",
      input: z.object({ url: z.string().optional().describe("A Worldview link") }),
      stores: { intent: "json" },
      offered,
      async run({ url }, context) {
        const { intent, notes } = url
          ? readWorldviewLink(url)
          : { intent: await surface.read(context), notes: [] };
        const message = [describeMap(intent) || "The map has no view or layers set.", ...notes];
        return { message: message.join("\n"), intent: Draft.json(intent) };
      },
    }),

    defineIntentTool({
      name: "geo_ui_list_intent_extensions_tool",
      description: `List the extensions that an intent may use${isPage ? ", and the app's layers" : ""}.`,
      input: z.object({}),
      stores: { extensions: "json", ...(isPage && { layers: "json" }) },
      offered,
      async run() {
        const { extensions, layers } = await surface.describe();
        const lines = extensions.map(({ name, scope, summary, keys, required }) => {
          const marked = keys.map((key) => (required.includes(key) ? `${key} (required)` : key));
          return `${name}, on the ${scope}: ${summary} Keys: ${marked.join(", ")}.`;
        });
        const named = layers?.slice(0, LISTED_LAYERS).map(({ id, title }) => `${id} (${title})`);
        lines.push(
          named ? `Layers: ${named.join(", ")}.` : `Palettes: ${Object.keys(PALETTES).join(", ")}.`,
        );
        return {
          message: lines.join("\n"),
          extensions: Draft.json(extensions, UNSEEN),
          layers: layers && Draft.json(layers, UNSEEN),
        };
      },
    }),
  ];
}
