import type { ToolServices } from "../../../tools/services.ts";
import type { Tool } from "../../../tools/tool.ts";
import { fetchRowsTool } from "./fetch-rows.ts";
import { listSourcesTool } from "./list-sources.ts";
import { queryTool } from "./query.ts";

export function sqlTools(services: ToolServices): Tool[] {
  return [listSourcesTool(services), queryTool(services), fetchRowsTool(services)];
}
