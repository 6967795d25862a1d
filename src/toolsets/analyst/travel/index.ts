import { createOwnRouter } from "../../../sources/roads/index.ts";
import { createValhallaRouter } from "../../../sources/valhalla/index.ts";
import type { ToolServices } from "../../../tools/services.ts";
import type { Tool } from "../../../tools/tool.ts";
import { getTravelArea } from "./get-travel-area.ts";
import { travelTimes } from "./travel-times.ts";

export function travelTools({ config, overture }: ToolServices): Tool[] {
  const { ROUTER_URL } = config;
  const router = ROUTER_URL ? createValhallaRouter(ROUTER_URL) : createOwnRouter(overture);
  return [getTravelArea(router), travelTimes(router)];
}
