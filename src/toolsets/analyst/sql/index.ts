import type { ToolServices } from "../../services.ts";
import type { Tool } from "../../tool.ts";
import { listSourcesTool } from "./list-sources.ts";
import { queryTool } from "./query.ts";

export function sqlTools(services: ToolServices): Tool[] {
  return [listSourcesTool(services), queryTool(services)];
}
