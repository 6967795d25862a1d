import type { ToolServices } from "../services.ts";
import type { Toolset } from "../tool.ts";

export function geouiToolset(_services: ToolServices): Toolset {
  return { name: "geoui", description: "", tools: [] };
}
