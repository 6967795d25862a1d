import { createRoute } from "@hono/zod-openapi";
import { storedTable } from "../duckdb/stored-table.ts";
import { workOutStyle } from "../toolsets/analyst/display/style.ts";
import { styleRequestSchema, workedStyleSchema } from "../wire/style.ts";
import {
  createRouter,
  type HttpServices,
  jsonBody,
  replies,
  threadOf,
  valueParams,
} from "./router.ts";

export function styleRoutes(services: HttpServices) {
  return createRouter().openapi(
    createRoute({
      method: "post",
      path: "/threads/{id}/values/{name}/style",
      tags: ["Tables and maps"],
      summary: "Work out a layer's classes and colours, without changing the map",
      request: { params: valueParams, body: jsonBody(styleRequestSchema) },
      responses: replies("A style for the map's layer", workedStyleSchema),
    }),
    async (c) => {
      const { values } = await threadOf(services, c);
      const table = await storedTable(
        values,
        await values.get(c.req.valid("param").name, ["layer"]),
      );
      const reader = { engine: services.engine, signal: c.req.raw.signal };
      return c.json(await workOutStyle(table, c.req.valid("json"), reader), 200);
    },
  );
}
