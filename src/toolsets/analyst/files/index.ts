import type { ToolServices } from "../../services.ts";
import type { Tool } from "../../tool.ts";
import { joinTableTool } from "./join-table.ts";
import { loadUrlTool } from "./load-url.ts";

export function fileTools(services: ToolServices): Tool[] {
  return [loadUrlTool(services), joinTableTool(services)];
}
