import { createRouter, type HttpServices, type Router } from "./router.ts";

export function gibsRoutes(_services: HttpServices): Router {
  return createRouter();
}
