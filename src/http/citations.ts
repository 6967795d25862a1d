import { createRoute } from "@hono/zod-openapi";
import { z } from "zod";
import { withScratch } from "../base/scratch.ts";
import { citedRows } from "../citations/rows.ts";
import { CitedTables } from "../citations/tables.ts";
import { citedRowsSchema } from "../wire/claims.ts";
import {
  createRouter,
  type HttpServices,
  jsonBody,
  replies,
  threadOf,
  threadParams,
} from "./router.ts";

export function citationRoutes(services: HttpServices) {
  const { config, engine, profiles } = services;
  return createRouter().openapi(
    createRoute({
      method: "post",
      path: "/threads/{id}/citations/rows",
      tags: ["Rows"],
      summary: "The rows behind a figure, given its claim's `source.sql`",
      request: { params: threadParams, body: jsonBody(z.object({ sql: z.string() })) },
      responses: replies(
        "The rows of its FROM and WHERE, or each table that it names",
        citedRowsSchema,
      ),
    }),
    async (c) => {
      const { values } = await threadOf(services, c);
      const job = {
        services,
        engine,
        values,
        toolbox: profiles.everything,
        signal: c.req.raw.signal,
      };
      const rows = await withScratch(config.cacheDir, (scratch) =>
        citedRows(c.req.valid("json").sql, new CitedTables({ ...job, scratch })),
      );
      return c.json(rows, 200);
    },
  );
}
