import { readFile } from "node:fs/promises";
import type {
  ReadResourceResult,
  Resource,
  ResourceTemplateType,
} from "@modelcontextprotocol/server";
import { z } from "zod";
import { parseJson } from "../../base/json.ts";
import { describeIssues, Problem } from "../../base/problem.ts";
import { count, cut } from "../../base/text.ts";
import { pageRows } from "../../duckdb/paging.ts";
import { storedTable } from "../../duckdb/stored-table.ts";
import type { Toolset } from "../../tools/tool.ts";
import { bindChart } from "../../toolsets/analyst/display/chart-rows.ts";
import { rowRequestSchema } from "../../wire/rows.ts";
import { MAX_BUDGET, readWithin } from "./content.ts";
import type { Caller, McpServices } from "./endpoint.ts";
import { type Located, locate } from "./handles.ts";
import { readView, VIEW_MEDIA_TYPE, viewNames } from "./views.ts";

const pageSchema = z.object({
  offset: z.coerce.number().int().min(0).optional(),
  limit: z.coerce.number().int().min(0).optional(),
});

export const VALUE_TEMPLATE: ResourceTemplateType = {
  name: "value",
  uriTemplate: "plumbline://values/{handle}{?offset,limit}",
  description: "A stored value's content: rows, GeoJSON, an image or JSON.",
};

export function listViews(toolsets: readonly Toolset[]): Resource[] {
  return toolsets.flatMap((toolset) =>
    viewNames(toolset).map((view) => ({
      uri: `ui://${toolset.name}/${view}`,
      name: `${toolset.name}/${view}`,
      mimeType: VIEW_MEDIA_TYPE,
    })),
  );
}

/** A view, a value, or what a view needs of one: `/rows?request=` or `/chart`. */
export async function readResource(
  services: McpServices,
  toolsets: readonly Toolset[],
  uri: string,
  { owner, signal }: Caller,
): Promise<ReadResourceResult["contents"][number]> {
  const [, toolset, view] = uri.match(/^ui:\/\/([^/]+)\/(.+)$/) ?? [];
  if (toolset && view) {
    const { html, csp } = await readView(toolsets, { toolset, view }, services.config);
    const _meta = { ui: { csp, prefersBorder: true } };
    return { uri, mimeType: VIEW_MEDIA_TYPE, text: html, _meta };
  }

  const [, handle, part, query] =
    uri.match(/^plumbline:\/\/values\/([^/?]+)(?:\/(rows|chart))?(?:\?(.*))?$/) ?? [];
  if (!handle) throw new Problem("not_found", `There is no ${cut(uri, 200)}.`, { status: 404 });
  const located = await locate(
    services.threads,
    owner,
    handle.replace(/^(@|%40)state(:|%3A)/i, ""),
  );
  const { thread, value } = located;
  if (value.image) {
    const blob = await readFile(await thread.values.file(value), "base64");
    return { uri, mimeType: value.image.mediaType, blob };
  }
  const parameters = Object.fromEntries(new URLSearchParams(query));
  const json = (content: unknown, mimeType = "application/json") => ({
    uri,
    mimeType,
    text: JSON.stringify(content),
  });
  if (part === "chart")
    return json((await bindChart(services.engine, thread.values, value, signal)).spec);
  if (part === "rows") {
    const request = checked(rowRequestSchema, parseJson(parameters.request ?? "{}"));
    const table = await storedTable(thread.values, value);
    return json(await pageRows(services.engine, table, request, signal));
  }
  const content = await readPage(located, parameters);
  return json(content, value.kind === "layer" ? "application/geo+json" : undefined);
}

async function readPage({ thread, value }: Located, parameters: object): Promise<unknown> {
  const content = await readWithin(
    thread.values,
    value,
    MAX_BUDGET,
    checked(pageSchema, parameters),
  );
  if (content !== undefined) return content;
  throw new Problem(
    "too_large",
    `One read gives up to ${count(MAX_BUDGET.rows, "row")} and ${MAX_BUDGET.bytes / 1e6} MB. Add ?offset=0&limit=10000 to read it in parts.`,
  );
}

function checked<Output>(schema: z.ZodType<Output>, given: unknown): Output {
  const { data, error } = schema.safeParse(given);
  if (error) throw new Problem("invalid_request", describeIssues(error));
  return data;
}
