import { createRouter, type HttpServices, type Router } from "./router.ts";

export function recipeRoutes(_services: HttpServices): Router {
  return createRouter();
}
