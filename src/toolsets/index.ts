import type { ToolServices } from "../tools/services.ts";
import type { Toolset } from "../tools/tool.ts";
import { analystToolset } from "./analyst/index.ts";
import { dashboardToolset } from "./dashboard/index.ts";
import { gdriveToolset } from "./gdrive/index.ts";
import { geouiToolset } from "./geoui/index.ts";
import { imageryToolset } from "./imagery/index.ts";
import { imagesToolset } from "./images/index.ts";
import { sessionToolset } from "./session/index.ts";

const BUILT_IN: Record<string, (services: ToolServices) => Toolset> = {
  "duckdb-analyst": analystToolset,
  "naip-imagery": imageryToolset,
  geoui: geouiToolset,
  dashboard: dashboardToolset,
  images: imagesToolset,
  gdrive: gdriveToolset,
  session: sessionToolset,
};

export const BUILT_IN_NAMES: ReadonlySet<string> = new Set(Object.keys(BUILT_IN));

export function builtInToolsets(services: ToolServices): Toolset[] {
  return Object.values(BUILT_IN).map((create) => create(services));
}
