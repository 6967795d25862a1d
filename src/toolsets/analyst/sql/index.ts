import type { ToolServices } from "../../services.ts";
import type { Tool } from "../../tool.ts";

export function sqlTools(_services: ToolServices): Tool[] {
  return [];
}
