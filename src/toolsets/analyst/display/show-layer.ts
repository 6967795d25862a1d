import { z } from "zod";
import { Problem } from "../../../base/problem.ts";
import { count, cut } from "../../../base/text.ts";
import { findColumn, storedTable } from "../../../duckdb/stored-table.ts";
import { changeLayer, removeLayer } from "../../../map/edits.ts";
import { extentOf } from "../../../map/extent.ts";
import { lookOf } from "../../../map/look.ts";
import { carryOver, requestBehind } from "../../../map/style-request.ts";
import { Draft } from "../../../state/drafts.ts";
import { showLayer } from "../../../state/publish.ts";
import { defineTool, handle, type Tool, type ToolContext } from "../../../tools/tool.ts";
import type { MapIntent, ThreadLayer } from "../../../wire/map.ts";
import { type LayerStyle, type StyleRequest, styleRequestSchema } from "../../../wire/style.ts";
import type { Value } from "../../../wire/values.ts";
import { workOutStyle } from "./style.ts";

interface Restyled {
  /** By layer. Each holds only the parts that change. */
  styles: Map<string, LayerStyle>;
  description: string;
}

export function showLayerTool(): Tool {
  return defineTool({
    name: "show_layer",
    title: "Style the map",
    method: "Set how the map draws {layer}",
    description:
      "Show, style, hide or remove a stored layer. The legend follows. Not for NASA layers.",
    input: z.object({
      layer: handle(["layer", "table", "image"], "Handle"),
      ...styleRequestSchema.shape,
      same_scale_as: handle(["layer"], "Another layer, to share classes with").optional(),
      title: z.string().optional(),
      action: z.enum(["show", "hide", "remove"]).optional(),
    }),
    stores: { legend: "json" },
    view: "map",
    async run({ layer, action = "show", title, same_scale_as: other, ...request }, context) {
      const id = layer.name;
      if (action !== "show") {
        await context.updateMap(
          action === "hide" ? changeLayer(id, { visible: false }) : removeLayer(id),
        );
        return { message: `${id} is no longer drawn. Its data is still stored.` };
      }
      const frame = extentOf(layer);
      if (!frame) throw nothingToDraw(layer);
      const { styles, description } = layer.table
        ? await restyle(layer, other, request, context)
        : { styles: new Map(), description: "" };

      await context.updateMap((before) => {
        const restyled = (value: Value): ThreadLayer => {
          const entry = entryFor(before, value);
          const parts = styles.get(value.name) ?? {};
          if (Object.keys(parts).length === 0) return entry;
          // From how it looks, so that points keep the names that they have by default.
          return { ...entry, style: { ...lookOf(value, entry.style, "light").style, ...parts } };
        };
        const shown = entryFor(before, layer);
        const intent = other ? showLayer(before, restyled(other)) : before;
        const entry = {
          ...restyled(layer),
          visible: true,
          ...(title && { title: cut(title, 120) }),
        };
        // Restyling what is already in view leaves the map where the user has put it.
        return showLayer(intent, entry, shown.visible && description ? undefined : frame);
      });
      const { rows, unplaced } = layer.table ?? {};
      const lost = unplaced ? ` (${unplaced.toLocaleString("en-US")} with no place to draw)` : "";
      const size = rows === undefined ? "" : `, with ${count(rows, "row")}${lost}`;
      return {
        message: `${id} is on the map${size}. ${description}`.trim(),
        legend: legendOf(styles.get(id)),
      };
    },
  });
}

/** The breaks that the rows gave, so that an answer can cite them. */
function legendOf({ color }: LayerStyle = {}): Draft | undefined {
  const isWorkedOut = color?.type === "graduated" && color.method !== "given";
  return isWorkedOut
    ? Draft.json({ classes: color.colors.length, breaks: color.breaks })
    : undefined;
}

async function restyle(
  layer: Value,
  other: Value | undefined,
  asked: StyleRequest,
  context: ToolContext,
): Promise<Restyled> {
  const { values, map } = context.thread;
  const { intent } = await map.read();
  const table = await storedTable(values, layer);
  const ownStyle = entryFor(intent, layer).style;
  if (!other) {
    const { style, description } = await workOutStyle(table, carryOver(asked, ownStyle), context);
    return { styles: new Map([[layer.name, style]]), description };
  }

  const otherTable = await storedTable(values, other);
  const otherRequest = requestBehind(entryFor(intent, other).style);
  const field = asked.color_by ?? requestBehind(ownStyle).color_by ?? otherRequest.color_by;
  if (!field)
    throw new Problem("invalid_style", "Name the column to share a scale on in color_by.");
  const request = {
    ...(asked.method || asked.breaks ? {} : otherRequest),
    ...asked,
    color_by: field,
  };
  const own = { table, column: findColumn(table, field) };
  const theirs = {
    table: otherTable,
    column: findColumn(otherTable, otherRequest.color_by ?? field),
  };
  const mine = await workOutStyle(table, request, context, theirs);
  const { size_by: _size, label_by: _label, ...shared } = request;
  const matching = await workOutStyle(
    otherTable,
    { ...shared, color_by: theirs.column.name },
    context,
    own,
  );
  return {
    styles: new Map([
      [other.name, matching.style],
      [layer.name, mine.style],
    ]),
    description: `${mine.description}\n\n${other.name} is on the same scale. ${matching.description}`,
  };
}

function entryFor(intent: MapIntent, { name, title }: Value): ThreadLayer {
  const listed = intent["plumbline:layers"].find(({ id }) => id === name);
  return listed ?? { id: name, visible: false, title };
}

function nothingToDraw({ name, kind }: Value): Problem {
  if (kind !== "table") return new Problem("no_geometry", `Nothing in ${name} has a location.`);
  return new Problem("no_geometry", `${name} has no geometry.`, {
    fixHint: `Join it to boundaries by code or name, or query: SELECT *, ST_Point(longitude, latitude) AS geometry FROM ${name}`,
    plain: `${name} has no places to draw. /join_table puts its rows on boundaries, and /geocode_table finds addresses.`,
  });
}
