import { createRoute } from "@hono/zod-openapi";
import { z } from "zod";
import { bboxSchema } from "../geoui/intent.ts";
import { firstMoment, lastMoment, timeSchema } from "../geoui/time.ts";
import { summaryOf } from "../sources/gibs/catalogue.ts";
import { gibsLayerSchema, gibsLayerSummarySchema, gibsSeriesSchema } from "../wire/gibs.ts";
import { createRouter, type HttpServices, replies } from "./router.ts";

const MAX_MATCHES = 20;

const params = z.object({ layer: z.string().max(200) });

const seriesQuery = z
  .object({
    area: z
      .string()
      .transform((text) => text.split(",").map(Number.parseFloat))
      .pipe(bboxSchema)
      .describe("west,south,east,north in degrees"),
    start: timeSchema,
    end: timeSchema,
  })
  .refine(({ start, end }) => !(firstMoment(start) > lastMoment(end)), "start is after end");

export function gibsRoutes({ gibs }: HttpServices) {
  return createRouter()
    .openapi(
      createRoute({
        method: "get",
        path: "/gibs/layers",
        summary: "List NASA's layers, or find them from plain words",
        request: { query: z.object({ q: z.string().max(200).optional() }) },
        responses: replies(
          "`complete` is false when GIBS is out of reach and only the built-in layers are known",
          z.object({ complete: z.boolean(), layers: z.array(gibsLayerSummarySchema) }),
        ),
      }),
      async (c) => {
        const { q } = c.req.valid("query");
        const { complete, entries, search } = await gibs.catalogue(c.req.raw.signal);
        const layers = (q?.trim() ? search(q, MAX_MATCHES) : entries).map(summaryOf);
        return c.json({ complete, layers }, 200);
      },
    )
    .openapi(
      createRoute({
        method: "get",
        path: "/gibs/layers/{layer}",
        summary: "Describe a NASA layer",
        request: { params },
        responses: replies("Its tiles, dates and colormaps", gibsLayerSchema),
      }),
      async (c) => c.json(await gibs.describe(c.req.valid("param").layer, c.req.raw.signal), 200),
    )
    .openapi(
      createRoute({
        method: "get",
        path: "/gibs/layers/{layer}/series",
        summary: "Read a NASA layer's values in an area, date by date",
        request: { params, query: seriesQuery },
        responses: replies("A row for each date, and how precise it is", gibsSeriesSchema),
      }),
      async (c) => {
        const query = { ...c.req.valid("param"), ...c.req.valid("query") };
        return c.json(await gibs.series(query, c.req.raw.signal), 200);
      },
    );
}
