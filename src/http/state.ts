import { ReadableStream as WebStream } from "node:stream/web";
import { createRoute } from "@hono/zod-openapi";
import { z } from "zod";
import { Problem } from "../base/problem.ts";
import { readParquet } from "../duckdb/sql.ts";
import { toFeature } from "../geometry/geojson.ts";
import type { Thread } from "../state/threads.ts";
import type { Page } from "../state/values.ts";
import { type Value, valueSchema } from "../wire/values.ts";
import { download } from "./downloads.ts";
import {
  createRouter,
  type HttpServices,
  replies,
  repliesWith,
  threadOf,
  threadParams,
  turnQuery,
} from "./router.ts";

const stateQuery = turnQuery.extend({
  format: z
    .string()
    .optional()
    .meta({ description: "geojson, csv, parquet, gpkg, xlsx, png or tiff" }),
  offset: z.coerce.number().int().min(0).optional(),
  limit: z.coerce.number().int().min(0).optional(),
});

export function stateRoutes(services: HttpServices) {
  const router = createRouter();

  const request = { params: threadParams.extend({ key: z.string().max(500) }), query: stateQuery };
  const route = {
    method: "get",
    summary: "Read or download a value, by key or short name",
    request,
    responses: repliesWith("{key, name, kind, tool, seq, turn, value}, or the file"),
  } as const;
  // A key keeps its slashes, which an OpenAPI path cannot say.
  router.openAPIRegistry.registerPath({ ...route, path: "/threads/{id}/state/{key}" });
  return router
    .openapi(
      createRoute({
        method: "get",
        path: "/threads/{id}/values",
        summary: "List a thread's values, with their lineage",
        request: { params: threadParams },
        responses: replies("Oldest first", z.object({ values: z.array(valueSchema) })),
      }),
      async (c) => c.json({ values: await (await threadOf(services, c)).values.list() }, 200),
    )
    .openapi(
      createRoute({ ...route, path: "/threads/:id/state/:key{.+}", hide: true }),
      async (c) => {
        const { key } = c.req.valid("param");
        const { turn, format, ...page } = c.req.valid("query");
        const thread = await threadOf(services, c);
        const value =
          turn === undefined ? await thread.values.get(key) : await valueAt(thread, key, turn);
        const { signal } = c.req.raw;
        if (format) return download(services, { thread, value, format, signal, ...page });

        const { name, kind, tool, seq } = value;
        const envelope = { key: value.key, name, kind, tool, seq, turn: value.turn };
        if (!value.table || value.table.single)
          return c.json({ ...envelope, value: await thread.values.read(value) });
        const text = rowsAsJson(services, envelope, await thread.values.file(value), page, signal);
        return c.body(WebStream.from(text) as ReadableStream, 200, {
          "Content-Type": "application/json",
        });
      },
    );
}

async function valueAt(thread: Thread, key: string, turn: number): Promise<Value> {
  const value = turn <= thread.endedTurns + 1 && (await thread.values.find(key, turn));
  if (value) return value;
  throw new Problem(
    "not_found",
    `${JSON.stringify(key)} did not exist at the end of turn ${turn}.`,
    { status: 404 },
  );
}

/** Written a batch at a time, so that a million rows are never objects all at once. */
async function* rowsAsJson(
  { engine }: HttpServices,
  envelope: Pick<Value, "kind">,
  file: string,
  { offset = 0, limit }: Page,
  signal: AbortSignal,
): AsyncGenerator<Buffer> {
  const isLayer = envelope.kind === "layer";
  const opening = isLayer ? '{"type":"FeatureCollection","features":[' : "[";
  yield Buffer.from(`${JSON.stringify(envelope).slice(0, -1)},"value":${opening}`);
  let separator = "";
  const select = `FROM ${readParquet(file)} LIMIT ${limit ?? "ALL"} OFFSET ${offset}`;
  for await (const rows of engine.batches(select, { signal })) {
    yield Buffer.from(
      separator + JSON.stringify(isLayer ? rows.map(toFeature) : rows).slice(1, -1),
    );
    separator = ",";
  }
  yield Buffer.from(isLayer ? "]}}" : "]}");
}
