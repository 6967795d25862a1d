import { readFile } from "node:fs/promises";
import { promisify } from "node:util";
import { gunzip } from "node:zlib";
import { createRoute } from "@hono/zod-openapi";
import { z } from "zod";
import { createRouter, type HttpServices, repliesWith } from "./router.ts";

export function outlineRoutes({ gazetteer }: HttpServices) {
  return createRouter().openapi(
    createRoute({
      method: "get",
      path: "/outlines/{name}",
      tags: ["Map"],
      summary: "Built-in outlines, for a basemap that needs no network",
      request: { params: z.object({ name: z.enum(["countries", "states", "towns"]) }) },
      responses: repliesWith("GeoJSON. Each feature has a `name`; towns also a `population`."),
    }),
    async (c) => {
      const zipped = await readFile(await gazetteer.outlines(c.req.valid("param").name));
      const takesGzip = c.req.header("accept-encoding")?.includes("gzip");
      return new Response(takesGzip ? zipped : await promisify(gunzip)(zipped), {
        headers: {
          "content-type": "application/geo+json",
          "cache-control": "private, max-age=604800",
          vary: "accept-encoding",
          ...(takesGzip && { "content-encoding": "gzip" }),
        },
      });
    },
  );
}
