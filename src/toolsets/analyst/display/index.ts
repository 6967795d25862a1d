import type { ToolServices } from "../../../tools/services.ts";
import type { Tool } from "../../../tools/tool.ts";
import { chartTool } from "./chart.ts";
import { showLayerTool } from "./show-layer.ts";

export function displayTools(services: ToolServices): Tool[] {
  return [chartTool(services), showLayerTool()];
}
