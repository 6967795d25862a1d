import { serveStatic } from "@hono/node-server/serve-static";
import { packagePath, VERSION } from "../base/package.ts";
import type { Router } from "./router.ts";

const PAGE = `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<title>Plumbline API</title>
<link rel="icon" href="data:,">
<link rel="stylesheet" href="/docs/swagger-ui.css">
<div id="reference"></div>
<script src="/docs/swagger-ui-bundle.js"></script>
<script>SwaggerUIBundle({ url: "/openapi.json", dom_id: "#reference", validatorUrl: null })</script>
</html>`;

/** Adds `/openapi.json` and `/docs`, which needs no network, for the routes that `router` has. */
export function addReference(router: Router): void {
  for (const scheme of ["basic", "bearer"])
    router.openAPIRegistry.registerComponent("securitySchemes", scheme, { type: "http", scheme });
  const about: Parameters<Router["getOpenAPI31Document"]>[0] = {
    openapi: "3.1.0",
    info: {
      title: "Plumbline",
      version: VERSION,
      description: "Errors are JSON: {error, detail}.",
    },
    security: [{ basic: [] }, { bearer: [] }],
  };
  router.get("/openapi.json", (c) => c.json(router.getOpenAPI31Document(about)));
  router.get("/docs", (c) => c.html(PAGE));
  router.get("/docs/:file", serveStatic({ root: packagePath("dist") }));
}
