import { createRoute } from "@hono/zod-openapi";
import { codeOf, messageOf, Problem } from "../base/problem.ts";
import { acceptIntent } from "../geoui/accept.ts";
import { MAP_CRS, MAP_EXTENSIONS } from "../map/intent.ts";
import { type MapIntent, mapDocumentSchema } from "../wire/map.ts";
import {
  createRouter,
  type HttpServices,
  jsonBody,
  replies,
  threadOf,
  threadParams,
  threadToWrite,
  turnQuery,
} from "./router.ts";

export function mapRoutes(services: HttpServices) {
  const path = "/threads/{id}/map";
  const responses = replies("The map as a GeoIntent, and its revision", mapDocumentSchema);

  return createRouter()
    .openapi(
      createRoute({
        method: "get",
        path,
        summary: "Read the map",
        request: { params: threadParams, query: turnQuery },
        responses,
      }),
      async (c) =>
        c.json(await (await threadOf(services, c)).map.read(c.req.valid("query").turn), 200),
    )
    .openapi(
      createRoute({
        method: "put",
        path,
        summary: "Replace the map. Makes the thread if new; 409 on a stale revision",
        request: { params: threadParams, body: jsonBody(mapDocumentSchema) },
        responses,
      }),
      async (c) => {
        const { revision, intent } = c.req.valid("json");
        checkSupported(intent);
        // Only a thread that exists can have had a revision.
        const thread = await (revision > 0 ? threadOf : threadToWrite)(services, c);
        const stored = new Set((await thread.values.entries()).map(({ name }) => name));
        const unknown = intent["plumbline:layers"].find(({ id }) => !stored.has(id));
        if (unknown) {
          const fitting = await thread.values.describeHandles(["layer", "image"]);
          throw new Problem(
            "unknown_layer",
            `This thread has no ${JSON.stringify(unknown.id)}. ${fitting}`,
          );
        }
        return c.json(await thread.map.update(() => intent, revision), 200);
      },
    );
}

function checkSupported(intent: MapIntent): void {
  try {
    acceptIntent(intent, { extensions: MAP_EXTENSIONS, crs: MAP_CRS });
  } catch (error) {
    throw new Problem(codeOf(error) ?? "invalid_intent", messageOf(error));
  }
}
