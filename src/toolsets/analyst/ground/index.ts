import type { ToolServices } from "../../../tools/services.ts";
import type { Tool } from "../../../tools/tool.ts";
import { countPopulation } from "./count-population.ts";

export function groundTools(services: ToolServices): Tool[] {
  return [countPopulation(services)];
}
