import { z } from "zod";
import { count, cut } from "../../base/text.ts";
import { Draft } from "../../state/drafts.ts";
import { defineTool } from "../../tools/tool.ts";
import { type Item, invalidArguments, itemsOf, namedValues, record, sharedInput } from "./data.ts";

const MAX_TRACES = 200;

interface Fields {
  x: string;
  y: string;
  series?: string;
}

export const createPlotlyChart = defineTool({
  name: "create_plotly_chart",
  title: "Draw a chart",
  description:
    "Make a Plotly chart from records (name x_field and y_field) or from traces. For stored data give data_uri, never the rows.",
  input: z.object({
    data: z.union([z.array(record), record]).optional(),
    ...sharedInput,
    x_field: z.string().optional(),
    y_field: z.string().optional(),
    series_field: z.string().optional(),
    layout: record.optional(),
    config: record.optional(),
  }),
  stores: { figure: "json" },
  view: "plotly",
  offered: "on_demand",
  async run(input, context) {
    const { x_field: x, y_field: y, series_field: series, title, config = {} } = input;
    const named = await namedValues(input, context);
    const columns = x && y ? [x, y, ...(series ? [series] : [])] : undefined;
    const items = await itemsOf(input.data, named, context, columns);
    const fields = isTrace(items[0]) ? undefined : { x: x ?? "x", y: y ?? "y", series };
    const data = fields ? pivot(items, fields) : items;
    const layout = {
      ...(title && { title: { text: title } }),
      ...(fields && { xaxis: { title: { text: fields.x } }, yaxis: { title: { text: fields.y } } }),
      ...input.layout,
    };
    const from = fields ? ` from ${count(items.length, "row")}` : "";
    return {
      message: `Charted ${count(data.length, "trace")}${from}.`,
      figure: Draft.json({ data, layout, config }, { title, previewRows: 0 }),
    };
  },
});

/** By its lists: a record may well have a column called `type`, `x` or `y`. */
function isTrace(item: Item = {}): boolean {
  const lists = ["x", "y", "z", "r", "values", "labels", "lat", "locations", "dimensions"];
  const whole = ["indicator", "sankey", "table"].includes(String(item.type));
  return (
    lists.some((key) => Array.isArray(item[key])) ||
    (whole && ["mode", "link", "cells"].some((key) => key in item))
  );
}

/** One line for each series, in the order first seen. */
function pivot(records: Item[], { x, y, series }: Fields): Item[] {
  for (const field of [x, y, series]) {
    if (field === undefined || records.some((item) => Object.hasOwn(item, field))) continue;
    const known = cut(Object.keys(records[0] ?? {}).join(", "), 400);
    throw invalidArguments(
      `The records have no field "${cut(field, 80)}".`,
      `Set x_field and y_field, and series_field if wanted, from: ${known}.`,
    );
  }
  const lines = new Map<string, { x: unknown[]; y: unknown[] }>();
  for (const item of records) {
    const name = series ? String(item[series] ?? "no value") : y;
    const line = lines.get(name) ?? { x: [], y: [] };
    lines.set(name, line);
    line.x.push(item[x] ?? null);
    line.y.push(item[y] ?? null);
  }
  if (lines.size > MAX_TRACES) {
    const found = count(lines.size, "value");
    throw invalidArguments(`${series} has ${found}. A chart takes ${MAX_TRACES} series at most.`);
  }
  return [...lines].map(([name, line]) => ({ ...line, type: "scatter", mode: "lines", name }));
}
