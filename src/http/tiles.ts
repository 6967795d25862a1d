import { createRouter, type HttpServices, type Router } from "./router.ts";

export function tileRoutes(_services: HttpServices): Router {
  return createRouter();
}
