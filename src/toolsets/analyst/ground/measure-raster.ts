import { z } from "zod";
import { count } from "../../../base/text.ts";
import { storedTable } from "../../../duckdb/stored-table.ts";
import { extentOf } from "../../../map/extent.ts";
import { formatCellSize } from "../../../raster/size.ts";
import { isUrl } from "../../../sources/raster/datasets.ts";
import { measure, sourceOf, writeShapes } from "../../../sources/raster/measure.ts";
import { type OpenRaster, withRaster } from "../../../sources/raster/readers.ts";
import { Draft } from "../../../state/drafts.ts";
import type { ToolServices } from "../../../tools/services.ts";
import {
  defineTool,
  handle,
  handleOrText,
  type Tool,
  type ToolContext,
  type ToolOutput,
} from "../../../tools/tool.ts";
import { coloured } from "./coloured.ts";
import { doubtsOf } from "./doubts.ts";
import { figuresOf, valuesOf } from "./figures.ts";
import { checkSize, TIMEOUT_SECONDS } from "./limits.ts";
import { profileOf, stationsOn } from "./profile.ts";
import { rasterMap } from "./raster-map.ts";
import { HOLDINGS, rasterNamed, subjectOf } from "./subject.ts";
import { withColumns } from "./with-columns.ts";

const input = z.object({
  layer: handle(["layer"], "Handle of points, lines or polygons"),
  raster: handleOrText(
    ["image"],
    "elevation, land_cover, a GeoTIFF's URL, or an uploaded one's handle",
  ),
  holds: z
    .enum(HOLDINGS)
    .optional()
    .describe("What a GeoTIFF's cells hold, if known. Heights and temperatures are levels"),
  band: z.number().int().min(1).optional(),
  show: z.boolean().default(false).describe("Also draw the raster there, with a legend"),
});

export function measureRaster({ config }: ToolServices): Tool {
  return defineTool({
    name: "measure_raster",
    title: "Measure the ground",
    method: "Measured {raster} under {layer}, taking each cell by how much of it a shape covers",
    description:
      "Elevation, land cover or any GeoTIFF under each row of a layer: the value at points; mean, min, max and sum, or each class's share, for lines and areas; a profile along a few lines.",
    input,
    stores: { raster_map: "image", measured: "layer", profile: "table", raster_summary: "json" },
    view: "map",
    offered: "on_demand",
    openWorld: true,
    requests: ({ raster }) => (isUrl(String(raster).trim()) ? String(raster) : undefined),
    timeoutSeconds: TIMEOUT_SECONDS,
    async run(given, context) {
      const raster = await rasterNamed(given.raster, config, context);
      return withRaster(raster, config, context, (opened) => measureLayer(opened, given, context));
    },
  });
}

async function measureLayer(
  raster: OpenRaster,
  given: z.output<typeof input>,
  context: ToolContext,
): Promise<ToolOutput> {
  const layer = await storedTable(context.thread.values, given.layer);
  checkSize(layer);
  const [subject, shapes] = await Promise.all([
    subjectOf(raster, given, context),
    writeShapes(layer.file, context),
  ]);
  const along = await stationsOn(layer, shapes, context);
  const { band, isClassed, mayShrink } = subject;
  const task = { shapes: along ? [shapes, along.file] : [shapes], band, isClassed, mayShrink };
  const measured = await measure(raster, task, context);
  const source = sourceOf(raster, measured);
  if (source) context.credit(source);
  for (const doubt of doubtsOf(measured, layer.rows, subject, raster)) context.doubt(doubt);

  const { columns, meaning, previewed } = figuresOf(measured, layer.rows, subject);
  const { file, notes, labels } = await withColumns(layer, columns, context);
  const { name } = raster.dataset;
  const title = `${subject.title ?? name}: ${given.layer.title ?? layer.name}`;
  const extent = extentOf(given.layer);
  const picture =
    given.show &&
    extent &&
    (await rasterMap(raster, { subject, extent, title: raster.source?.name ?? name }, context));
  const isDrawn = picture instanceof Draft;
  const [shown] = previewed;
  const method = subject.isClassed ? "category" : undefined;
  const cells = measured.cellMetres
    ? `, in cells of about ${formatCellSize(measured.cellMetres)}`
    : "";
  const unit = subject.unit ? ` Values are in ${subject.unit}.` : "";
  return {
    message: [
      `Measured ${name} under ${count(layer.rows, "row")} of ${layer.name}${cells}.${unit}`,
      ...meaning,
      ...notes,
      ...(typeof picture === "string" ? [picture] : []),
    ].join(" "),
    raster_map: isDrawn ? picture : undefined,
    measured: Draft.parquet(file, {
      title,
      notes,
      previewColumns: [...labels, ...previewed],
      // Filled by their own figures, areas would hide the raster.
      style: isDrawn ? undefined : await coloured(file, { color_by: shown, method }, context),
    }),
    profile:
      along &&
      profileOf(
        along.stations,
        valuesOf(measured, subject).subarray(layer.rows),
        subject,
        `Along the line. ${title}`,
      ),
    raster_summary: measured.cellMetres
      ? Draft.json(
          { cell_m: measured.cellMetres },
          { title: "The raster in figures", previewRows: 0 },
        )
      : undefined,
  };
}
