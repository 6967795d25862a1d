import type { ToolServices } from "../services.ts";
import type { Toolset } from "../tool.ts";

export function dashboardToolset(_services: ToolServices): Toolset {
  return { name: "dashboard", description: "", tools: [] };
}
