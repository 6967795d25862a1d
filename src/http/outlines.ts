import { createRouter, type HttpServices, type Router } from "./router.ts";

export function outlineRoutes(_services: HttpServices): Router {
  return createRouter();
}
