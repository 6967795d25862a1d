import { z } from "zod";
import { count } from "../../../base/text.ts";
import { describeSource } from "../../../sources/overture/selection.ts";
import { Draft } from "../../../state/drafts.ts";
import type { ToolServices } from "../../../tools/services.ts";
import { defineTool, handle, type Tool } from "../../../tools/tool.ts";
import { asksForTowns } from "./categories.ts";
import { reachOf } from "./search-area.ts";
import { searchPlaces } from "./search-places.ts";
import { searchTowns } from "./search-towns.ts";
import { titleIn } from "./wording.ts";

export function placesWithinArea(services: ToolServices): Tool {
  return defineTool({
    name: "places_within_area",
    title: "Search for places",
    method: "Searched for {category} in {area}",
    roles: { search_area: "area" },
    readsOverture: () => true,
    description: "Finds every place of a kind inside a stored area, nearest its centre first.",
    input: z.object({
      category: z
        .string()
        .max(200)
        .describe(
          'Everyday words ("cafes", "gym or pool"), a brand, "all", or "town" for towns and cities',
        ),
      area: handle(
        ["layer"],
        "Handle of a search area, boundary or town, such as @state:search_area",
      ),
      name: z.string().max(200).optional().describe("Only places with this name or brand"),
      limit: z.number().int().min(0).default(10).describe("How many to list. All are stored"),
    }),
    stores: { search_area: "layer", places: "layer", search_summary: "json" },
    view: "map",
    openWorld: true,
    timeoutSeconds: 300,
    async run({ category, name, area: layer, limit }, context) {
      const { area, where, frame, circle, ...about } = await reachOf(services, layer, context);
      const search = asksForTowns(category) ? searchTowns : searchPlaces;
      const found = await search(services, { category, name, area }, context);
      const { total, noun, matched, source, previewColumns } = found;
      context.credit(source);
      const doubts = [...about.doubts, ...found.doubts];
      for (const doubt of doubts) context.doubt(doubt);
      const several = area.middles.length > 1 && total > 0;
      const notes = [
        ...about.notes,
        ...found.notes,
        ...(several
          ? [
              `Each is counted once; area_row is the row of ${layer.name} whose ${about.isCorridor ? "line" : "centre"} is nearest.`,
            ]
          : []),
      ];
      const headline = `Found ${count(total, noun)} ${where}${matched ? ` ${matched}` : ""}.`;
      return {
        message: [headline, ...doubts, ...notes, `Source: ${describeSource(source)}.`].join(" "),
        search_area: circle,
        places: Draft.parquet(found.file, {
          title: titleIn(name ?? category, where),
          frame,
          notes,
          previewRows: limit,
          previewColumns,
        }),
        search_summary:
          found.figures &&
          Draft.json(found.figures, { title: "The search in figures", previewRows: 0 }),
      };
    },
  });
}
