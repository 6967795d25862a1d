import { analystToolset } from "./analyst/index.ts";
import { dashboardToolset } from "./dashboard/index.ts";
import { geouiToolset } from "./geoui/index.ts";
import { imageryToolset } from "./imagery/index.ts";
import type { ToolServices } from "./services.ts";
import { sessionToolset } from "./session/index.ts";
import type { Toolset } from "./tool.ts";

const BUILT_IN = [analystToolset, imageryToolset, geouiToolset, dashboardToolset, sessionToolset];

export function builtInToolsets(services: ToolServices): Toolset[] {
  return BUILT_IN.map((create) => create(services));
}
