import type { ToolServices } from "../../services.ts";
import type { Tool } from "../../tool.ts";

export function fileTools(_services: ToolServices): Tool[] {
  return [];
}
