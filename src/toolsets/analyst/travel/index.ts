import { createOwnRouter } from "../../../sources/roads/index.ts";
import { createValhallaRouter } from "../../../sources/valhalla/index.ts";
import type { ToolServices } from "../../../tools/services.ts";
import type { Tool } from "../../../tools/tool.ts";
import { findBestSite } from "./find-best-site.ts";
import { getTravelArea } from "./get-travel-area.ts";
import { measureAccess } from "./measure-access.ts";
import { travelTimes } from "./travel-times.ts";

export function travelTools(services: ToolServices): Tool[] {
  const { config, overture } = services;
  const { ROUTER_URL } = config;
  const router = ROUTER_URL ? createValhallaRouter(ROUTER_URL) : createOwnRouter(overture);
  return [
    getTravelArea(router),
    travelTimes(router),
    measureAccess(services, router),
    findBestSite(services, router),
  ];
}
