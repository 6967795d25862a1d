import { z } from "zod";
import { defineTool, type Tool } from "../../tools/tool.ts";

const MAX_OTHERS = 10;

/** The commonest intent, in flat arguments. `render` is the protocol's own tool. */
export function showLayerTool(render: Tool): Tool {
  return defineTool({
    name: "show_nasa_layer",
    title: "Show a NASA layer",
    description:
      "Shows a NASA satellite layer (MODIS_…, VIIRS_… and the like) on the map, on a date. It needs no area.",
    input: z.object({
      id: z.string().describe("The exact id. If the user gave none, call find_nasa_layers first"),
      date: z.string().describe("YYYY-MM-DD"),
      opacity: z.number().min(0).max(1).optional(),
      below: z.array(z.string()).max(MAX_OTHERS).optional().describe("Ids to draw under it"),
      above: z.array(z.string()).max(MAX_OTHERS).optional(),
    }),
    stores: render.stores,
    openWorld: true,
    async run({ id, date, opacity, below = [], above = [] }, context) {
      const layer = opacity === undefined ? { id } : { id, opacity };
      const intent = { layers: [...below, layer, ...above], time: { instant: date } };
      const { message } = await context.call(render, { intent, merge: true });
      return { message };
    },
  });
}
