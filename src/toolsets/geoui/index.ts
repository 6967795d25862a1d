import type { ToolServices } from "../../tools/services.ts";
import type { Toolset } from "../../tools/tool.ts";
import { findLayersTool } from "./find-layers.ts";
import { intentTools } from "./intent-tools.ts";
import { mapSurface } from "./map-surface.ts";
import { pageSurface } from "./page-surface.ts";
import { showLayerTool } from "./show-layer.ts";

export function geouiToolset({ config, gibs }: ToolServices): Toolset {
  const { PLAYWRIGHT_CDP_ENDPOINT: endpoint, GEOUI_APP_URL: appUrl } = config;
  const page = endpoint && appUrl ? pageSurface(endpoint, appUrl) : undefined;
  const tools = intentTools(page ?? mapSurface(gibs), { isPage: page !== undefined });
  const [render] = tools;
  return {
    name: "geoui",
    description: page
      ? "Reads and writes the map of a connected app as a GeoUI intent."
      : "NASA's satellite layers on the map and in Worldview, read and written as a GeoUI intent.",
    tools: page || !render ? tools : [...tools, findLayersTool(gibs), showLayerTool(render)],
    close: page?.close,
  };
}
