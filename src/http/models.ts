import { createRouter, type HttpServices, type Router } from "./router.ts";

export function modelRoutes(_services: HttpServices): Router {
  return createRouter();
}
