import { createRouter, type HttpServices, type Router } from "./router.ts";

export function rowRoutes(_services: HttpServices): Router {
  return createRouter();
}
