import { createRouter, type HttpServices, type Router } from "./router.ts";

export function fileRoutes(_services: HttpServices): Router {
  return createRouter();
}
