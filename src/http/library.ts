import { createRoute } from "@hono/zod-openapi";
import { z } from "zod";
import { withScratch } from "../base/scratch.ts";
import { extentOf } from "../map/extent.ts";
import { keep } from "../replay/keep.ts";
import { linkIn, refresh } from "../replay/refresh.ts";
import { RecipeSecrets } from "../replay/secrets.ts";
import { parseAlias } from "../state/library-names.ts";
import { showLayer } from "../state/publish.ts";
import { libraryItemSchema, refreshedSchema, valueAddressSchema } from "../wire/library.ts";
import { neededSecretSchema, replayRequestSchema } from "../wire/replays.ts";
import { valueSchema } from "../wire/values.ts";
import {
  createRouter,
  type HttpServices,
  jsonBody,
  replies,
  threadToWrite,
  valueParams,
} from "./router.ts";
import { withJob } from "./work.ts";

const tags = ["Library"];
const params = z.object({ name: z.string().max(200).toLowerCase() });

export function libraryRoutes(services: HttpServices) {
  const { config, engine, threads } = services;

  return createRouter()
    .openapi(
      createRoute({
        method: "get",
        path: "/library",
        tags,
        summary: "List what you have kept",
        responses: replies("By name", z.object({ items: z.array(libraryItemSchema) })),
      }),
      async (c) => c.json({ items: await threads.libraryOf(c.var.owner).list() }, 200),
    )
    .openapi(
      createRoute({
        method: "put",
        path: "/library/{name}",
        tags,
        summary:
          "Keep a value under a name, which SQL and `@state:` know in all of your threads. Again, it adds a version.",
        request: { params, body: jsonBody(valueAddressSchema) },
        responses: replies("What is kept under the name now", libraryItemSchema),
      }),
      async (c) => {
        const asked = c.req.valid("json");
        const thread = await threads.open(c.var.owner, asked.threadId);
        const value = await thread.values.get(asked.value);
        const { name } = c.req.valid("param");
        const item = await withScratch(config.cacheDir, (scratch) =>
          keep(services, thread, value, name, { engine, scratch, signal: c.req.raw.signal }),
        );
        return c.json(item, 200);
      },
    )
    .openapi(
      createRoute({
        method: "delete",
        path: "/library/{name}",
        tags,
        summary: "Remove a name, or one earlier `version` of it. Threads keep what they have read.",
        request: {
          params,
          query: z.object({ version: z.coerce.number().int().min(1).max(1e9).optional() }),
        },
        responses: { 204: { description: "Removed" } },
      }),
      async (c) => {
        const { version } = c.req.valid("query");
        await threads.libraryOf(c.var.owner).remove(c.req.valid("param").name, version);
        return c.body(null, 204);
      },
    )
    .openapi(
      createRoute({
        method: "get",
        path: "/library/{name}/secrets",
        tags,
        summary: "The names of the secrets that a refresh must be given",
        request: { params },
        responses: replies(
          "Their values are never stored",
          z.object({ secrets: z.array(neededSecretSchema) }),
        ),
      }),
      async (c) => {
        const link = linkIn(await threads.libraryOf(c.var.owner).get(c.req.valid("param").name));
        return c.json({ secrets: new RecipeSecrets([link]).needed }, 200);
      },
    )
    .openapi(
      createRoute({
        method: "post",
        path: "/library/{name}/refresh",
        tags,
        summary: "Fetch a kept link again. If its rows have changed, they become the next version.",
        request: {
          params,
          body: { ...jsonBody(replayRequestSchema.pick({ secrets: true })), required: false },
        },
        responses: replies("What changed", refreshedSchema),
      }),
      async (c) => {
        const given = { secrets: c.req.valid("json").secrets ?? {}, headers: c.req.raw.headers };
        const refreshed = await withJob(services, c, (job) =>
          refresh(services, c.var.owner, c.req.valid("param").name, { ...job, ...given }),
        );
        return c.json(refreshed, 200);
      },
    )
    .openapi(
      createRoute({
        method: "post",
        path: "/threads/{id}/library/{name}",
        tags,
        summary:
          "Open `stores`, or `stores_v2`, in a thread and on its map. Makes the thread if it is new.",
        request: { params: valueParams.extend(params.shape) },
        responses: replies("The thread's copy of that version", valueSchema),
      }),
      async (c) => {
        const alias = c.req.valid("param").name;
        const { name, version } = parseAlias(alias);
        await threads.libraryOf(c.var.owner).get(name, version);
        const { values, map } = await threadToWrite(services, c);
        const value = (await values.library.copyOf(alias)) ?? (await values.get(alias));
        if (value.kind === "layer" || value.image?.corners) {
          const layer = { id: value.name, visible: true, title: value.title };
          await map.update((intent) => showLayer(intent, layer, extentOf(value)));
        }
        return c.json(value, 200);
      },
    );
}
