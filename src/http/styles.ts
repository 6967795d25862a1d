import { createRouter, type HttpServices, type Router } from "./router.ts";

export function styleRoutes(_services: HttpServices): Router {
  return createRouter();
}
