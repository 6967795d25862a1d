import { readFile } from "node:fs/promises";
import { serveStatic } from "@hono/node-server/serve-static";
import type { Handler } from "hono";
import { packagePath } from "../base/package.ts";
import { codeOf, Problem } from "../base/problem.ts";
import type { Config } from "../config/index.ts";
import { wantsPage } from "./access/login.ts";
import { createRouter, type HttpServices, type Router } from "./router.ts";

const PAGE_FOLDER = packagePath("dist/web");

/** The page may run only its own script, and reach only this server and the map's services. */
function contentSecurityPolicy({ BASEMAP_STYLE_URL, GIBS_URL }: Config): string {
  const mapServices = [BASEMAP_STYLE_URL, GIBS_URL].flatMap((url) =>
    url ? new URL(url).origin : [],
  );
  return [
    "default-src 'self'",
    "style-src 'self' 'unsafe-inline'",
    `img-src 'self' data: blob: ${GIBS_URL ? new URL(GIBS_URL).origin : ""}`.trim(),
    "font-src 'self' data:",
    "worker-src 'self' blob:",
    `connect-src 'self' data: blob: ${mapServices.join(" ")}`.trim(),
    "object-src 'none'",
    "base-uri 'none'",
    "form-action 'self'",
    "frame-ancestors 'none'",
  ].join("; ");
}

export function pageRoutes({ config }: HttpServices): Router {
  const router = createRouter();
  const page: Handler = async (c) => {
    const html = await readFile(`${PAGE_FOLDER}/index.html`, "utf8").catch((error) => {
      if (codeOf(error) !== "ENOENT") throw error;
      throw new Problem("page_not_built", "The page has not been built. Run `npm run build`.", {
        status: 503,
      });
    });
    return c.html(html, 200, {
      "Content-Security-Policy": contentSecurityPolicy(config),
      "Cache-Control": "no-cache",
      Vary: "Accept",
    });
  };
  router.get("/", (c, next) => (wantsPage(c) ? page(c, next) : next()));
  router.get("/t/:id", page);
  router.get(
    "/assets/*",
    async (c, next) => {
      await next();
      // Their names hold their content's hash.
      if (c.res.ok) c.header("Cache-Control", "public, max-age=31536000, immutable");
    },
    serveStatic({ root: PAGE_FOLDER }),
  );
  return router;
}
