import { createRouter, type HttpServices, type Router } from "./router.ts";

export function viewRoutes(_services: HttpServices): Router {
  return createRouter();
}
