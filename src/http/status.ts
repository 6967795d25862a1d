import { createRoute } from "@hono/zod-openapi";
import { VERSION } from "../base/package.ts";
import { hasLogins } from "../config/index.ts";
import { SPATIAL_ADVICE } from "../duckdb/extensions.ts";
import { type Health, healthSchema, workbenchSchema } from "../wire/health.ts";
import { createRouter, type HttpServices, replies } from "./router.ts";

export async function readHealth(services: HttpServices): Promise<Health> {
  const { config, database, engine, models, overture, toolbox } = services;
  const [{ chat }, places, withheld] = await Promise.all([
    models.status(),
    overture.status(),
    toolbox.withheld(),
    database.query("SELECT 1"),
  ]);
  return {
    status: "ok",
    version: VERSION,
    database: database.kind,
    offline: config.OFFLINE,
    login: hasLogins(config),
    model: { available: chat.ready, detail: chat.fault?.detail ?? chat.model ?? "" },
    spatial: {
      available: engine.spatial,
      detail: engine.spatial ? "DuckDB's spatial extension is loaded." : SPATIAL_ADVICE,
    },
    places,
    withheld,
  };
}

export function healthRoutes(services: HttpServices) {
  return createRouter().openapi(
    createRoute({
      method: "get",
      path: "/health",
      summary: "Whether the server can take a run, and what is available",
      security: [],
      responses: replies("Ready", healthSchema),
    }),
    async (c) => c.json(await readHealth(services), 200),
  );
}

export function workbenchRoutes({ config, toolbox }: HttpServices) {
  return createRouter().openapi(
    createRoute({
      method: "get",
      path: "/workbench",
      summary: "What the page needs before it can draw",
      responses: replies("The user, tools, agents and map services", workbenchSchema),
    }),
    (c) =>
      c.json(
        {
          user: hasLogins(config) ? c.var.owner : null,
          basemapStyleUrl: config.BASEMAP_STYLE_URL ?? null,
          gibsUrl: config.GIBS_URL ?? null,
          maxUploadMb: config.MAX_UPLOAD_MB,
          agents: Object.entries(config.file.agents)
            .filter(([, { disabled }]) => !disabled)
            .map(([name, { description }]) => ({ name, description })),
          tools: toolbox.entries.map(
            ({ toolset, tool: { name, title, description, inputSchema } }) => ({
              name,
              title,
              toolset: toolset.name,
              description,
              inputSchema,
            }),
          ),
        },
        200,
      ),
  );
}
