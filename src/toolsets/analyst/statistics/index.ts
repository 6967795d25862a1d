import type { ToolServices } from "../../../tools/services.ts";
import type { Tool } from "../../../tools/tool.ts";
import { apportionTool } from "./apportion.ts";
import { fetchStatisticsTool } from "./fetch-statistics.ts";
import { findHotSpotsTool } from "./find-hot-spots.ts";

export function statisticsTools(services: ToolServices): Tool[] {
  return [fetchStatisticsTool(services), apportionTool(services), findHotSpotsTool(services)];
}
