import { z } from "zod";
import { mapStrings } from "../../../base/json.ts";
import { count } from "../../../base/text.ts";
import { loadLink } from "../../../sources/links/index.ts";
import type { ToolServices } from "../../../tools/services.ts";
import { defineTool, handle, type Tool } from "../../../tools/tool.ts";
import { readingSchema } from "../../../wire/reading.ts";
import { searchAreaOf } from "../places/search-area.ts";

export function loadUrlTool(services: ToolServices): Tool {
  const { config } = services;
  return defineTool({
    name: "load_url",
    title: "Load data from a link",
    method: "Downloaded {url}",
    bringsFiles: true,
    loadsLinks: true,
    description:
      "Load every row from a link that the user gave: a data file, ArcGIS, WFS, OGC API Features, Socrata, CKAN, Google Sheets, or GeoParquet on S3.",
    input: z.object({
      url: z.string().describe("As given. Keep any REMOVED_ part: the tool knows its value"),
      layer: z.string().optional().describe("Its name, if the link has several"),
      area: handle(["layer"], "Only rows that touch these polygons").optional(),
      where: z.string().optional().describe("SQL comparing columns with values"),
      crs: z.string().optional().describe("Such as EPSG:2263, if the file does not say"),
      header_row: z.number().int().min(0).max(1000).optional(),
      date_order: readingSchema.shape.dateOrder,
    }),
    stores: { table: "table" },
    view: "table",
    openWorld: true,
    requests: ({ url }) => String(url),
    timeoutSeconds: 1800,
    async run({ area, crs, header_row: headerRow, date_order: dateOrder, ...link }, context) {
      const search = area && (await searchAreaOf(services, area, context, { waters: false }));
      const { parts, source, isFeed, isChosen } = await loadLink(
        { ...link, area: search?.area, place: search?.where },
        { ...context, config, reading: { crs, headerRow, dateOrder } },
      );
      // A service may repeat the link's key, as in the address of its licence.
      context.credit(mapStrings(source, (text) => context.thread.secrets.hideKnown(text)));
      for (const doubt of search?.doubts ?? []) context.doubt(doubt);
      const notes = parts.flatMap(({ draft, part }) =>
        (draft.options.notes ?? []).map((note) => (part ? `${part}: ${note}` : note)),
      );
      const rows = isChosen
        ? "every row that meets the filter from "
        : isFeed
          ? "every row of "
          : "";
      return {
        message: [
          `Loaded ${rows}${source.name}${parts.length > 1 ? `, as ${count(parts.length, "table")}` : ""}.`,
          ...notes,
        ].join(" "),
        ...Object.fromEntries(
          parts.map(({ draft }, index) => [index ? `table_${index + 1}` : "table", draft]),
        ),
      };
    },
  });
}
