import type { Tool as McpTool } from "@modelcontextprotocol/server";
import { isRecord } from "../../base/json.ts";
import { HANDLE_KEYWORD, type JsonSchema, type Tool } from "../../tools/tool.ts";
import type { ToolEntry } from "../../tools/toolbox.ts";
import { BUILT_IN_NAMES } from "../../toolsets/index.ts";
import type { ValueKind } from "../../wire/values.ts";

const CONTENTS: Record<ValueKind, string> = {
  table: "Rows, or GeoJSON if they have geometry",
  layer: "GeoJSON",
  image: "An image's facts",
  json: "A document",
};

function viewUri({ toolset, tool }: ToolEntry): string | undefined {
  return tool.view && `ui://${toolset.name}/${tool.view}`;
}

/** A tool as `tools/list` gives it. */
export function declare(entry: ToolEntry): McpTool {
  const { name, description, openWorld = false, usesModel } = entry.tool;
  const resourceUri = viewUri(entry);
  return {
    name,
    description,
    inputSchema: JSON.parse(JSON.stringify(withConsent(entry.tool), allowLiterals)),
    outputSchema: outputSchema(entry.tool),
    // Storing a result changes nothing of the user's. What others' tools do is not known.
    annotations: BUILT_IN_NAMES.has(entry.toolset.name)
      ? { readOnlyHint: !usesModel, destructiveHint: false, openWorldHint: openWorld }
      : { openWorldHint: true },
    ...(resourceUri && { _meta: { ui: { resourceUri }, "ui/resourceUri": resourceUri } }),
  };
}

/** No user is at hand over MCP, so the caller asks theirs. Some hosts send only what is declared. */
function withConsent({ inputSchema, asksConsent }: Tool): JsonSchema {
  if (!asksConsent) return inputSchema;
  const description = "Only after the user has said yes to this tool's consent_required question.";
  const properties = {
    ...inputSchema.properties,
    consent: { type: "boolean" as const, description },
  };
  return { ...inputSchema, properties };
}

/** To an MCP client, a handle parameter also takes the content itself. */
function allowLiterals(_key: string, schema: unknown): unknown {
  if (!isRecord(schema) || !isRecord(schema[HANDLE_KEYWORD])) return schema;
  const { [HANDLE_KEYWORD]: rule, type, ...rest } = schema;
  if (isRecord(rule) && rule.orText) return { type, ...rest };
  return { anyOf: [{ type: "string" }, { type: "object" }], ...rest };
}

/** Nothing is required, as clients check a failure against this too. */
function outputSchema({ stores = {} }: Tool): McpTool["outputSchema"] {
  const fields = Object.entries(stores).map(([field, kind]) => [
    field,
    { description: `${CONTENTS[kind]}. Left out when large: see values.` },
  ]);
  return {
    type: "object",
    properties: {
      message: { type: "string" },
      ...Object.fromEntries(fields),
      values: {
        type: "object",
        description: "What was stored, by field. Pass handle to a tool, or read the resource uri.",
        additionalProperties: {
          type: "object",
          properties: {
            handle: { type: "string" },
            uri: { type: "string" },
            kind: { enum: Object.keys(CONTENTS) },
            rows: { type: "integer" },
            preview: { type: "string" },
          },
          required: ["handle", "uri", "kind"],
        },
      },
      error: { description: "The kind of failure. Then detail says what to do." },
    },
  };
}
