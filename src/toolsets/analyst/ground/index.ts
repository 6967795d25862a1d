import type { ToolServices } from "../../../tools/services.ts";
import type { Tool } from "../../../tools/tool.ts";
import { countPopulation } from "./count-population.ts";
import { measureRaster } from "./measure-raster.ts";

export function groundTools(services: ToolServices): Tool[] {
  return [countPopulation(services), measureRaster(services)];
}
