import { createRouter, type HttpServices, type Router } from "./router.ts";

export function mcpRoutes(_services: HttpServices): Router {
  return createRouter();
}
