import type { ToolServices } from "../../../tools/services.ts";
import type { Tool } from "../../../tools/tool.ts";
import { joinTableTool } from "./join-table.ts";
import { loadUrlTool } from "./load-url.ts";
import { rereadFileTool } from "./reread-file.ts";

export function fileTools(services: ToolServices): Tool[] {
  return [loadUrlTool(services), rereadFileTool(services), joinTableTool(services)];
}
