import type { ToolServices } from "../../../tools/services.ts";
import type { Tool } from "../../../tools/tool.ts";
import { apportionTool } from "./apportion.ts";
import { findHotSpotsTool } from "./find-hot-spots.ts";

export function statisticsTools(services: ToolServices): Tool[] {
  return [apportionTool(services), findHotSpotsTool(services)];
}
