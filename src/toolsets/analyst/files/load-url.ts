import { unescape as unescapePath } from "node:querystring";
import { z } from "zod";
import { count } from "../../../base/text.ts";
import { readFile, tidyFileName } from "../../../formats/reading/read.ts";
import { downloadTo } from "../../../outbound/download.ts";
import type { ToolServices } from "../../../tools/services.ts";
import { defineTool, type Tool } from "../../../tools/tool.ts";
import { readingSchema } from "../../../wire/reading.ts";

export function loadUrlTool({ config }: ToolServices): Tool {
  return defineTool({
    name: "load_url",
    title: "Read a file from the web",
    method: "Downloaded {url}",
    bringsFiles: true,
    description:
      "Load a data file from a URL that the user gave: CSV, XLSX, GeoJSON, Parquet, zipped shapefile, GeoPackage, KML, GPX.",
    input: z.object({
      url: z.string().describe("As given. Keep any REMOVED_ part: the tool knows its value"),
      crs: z.string().optional().describe("Such as EPSG:2263, if the file does not say"),
      header_row: z.number().int().min(0).max(1000).optional(),
      date_order: readingSchema.shape.dateOrder,
    }),
    stores: { table: "table" },
    view: "table",
    openWorld: true,
    requests: ({ url }) => String(url),
    timeoutSeconds: 900,
    async run({ url, crs, header_row: headerRow, date_order: dateOrder }, context) {
      const path = await context.scratch("download");
      const { fileName } = await downloadTo(path, url.trim(), config, context.signal);
      const { origin, pathname } = new URL(url);
      const name = tidyFileName(fileName ?? unescapePath(pathname));
      const parts = await readFile(
        { path, name },
        { ...context, config, reading: { crs, headerRow, dateOrder } },
      );
      // The query string may hold a key, and a source is printed in exports.
      context.credit({ name, credit: origin + pathname });
      const notes = parts.flatMap(({ draft, part }) =>
        (draft.options.notes ?? []).map((note) => (part ? `${part}: ${note}` : note)),
      );
      return {
        message: [
          `Loaded ${name}${parts.length > 1 ? `, as ${count(parts.length, "table")}` : ""}.`,
          ...notes,
        ].join(" "),
        ...Object.fromEntries(
          parts.map(({ draft }, index) => [index ? `table_${index + 1}` : "table", draft]),
        ),
      };
    },
  });
}
