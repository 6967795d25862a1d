import { createRoute } from "@hono/zod-openapi";
import type { Context } from "hono";
import { stream } from "hono/streaming";
import { z } from "zod";
import { Problem } from "../base/problem.ts";
import { needsSpatial } from "../duckdb/extensions.ts";
import { featureCollection } from "../duckdb/features.ts";
import { findColumn, storedTable, typeOf } from "../duckdb/stored-table.ts";
import { createTiles } from "../duckdb/tile-cache.ts";
import {
  createRouter,
  type HttpEnv,
  type HttpServices,
  repliesWith,
  threadOf,
  valueParams,
} from "./router.ts";

const tags = ["Tables and maps"];
const whole = z.coerce.number().int().min(0);

const query = z.object({
  field: z
    .union([z.string(), z.array(z.string()).max(20)])
    .optional()
    .describe("A column to include as a property. May be repeated."),
  v: z
    .string()
    .optional()
    .describe("The value's hash. With it, the answer may be cached for good."),
});

const repeated = <Item extends z.ZodType>(item: Item, about: string) =>
  z
    .union([z.array(item).max(20), item])
    .optional()
    .describe(`${about} May be repeated.`);

const tileQuery = query.extend({
  break: repeated(z.coerce.number(), "A limit between the first field's classes."),
  category: repeated(z.string(), "A value of the first field that is a class of its own."),
  weight: z.string().optional().describe("A column of numbers to add up in `plumbline_weight`."),
});

export function tileRoutes(services: HttpServices) {
  const { config, engine } = services;
  const tiles = createTiles(engine, config.cacheDir);

  async function layerOf(c: Context<HttpEnv>, { field = [], v }: z.output<typeof query>) {
    const { values } = await threadOf(services, c);
    const value = await values.get(c.req.param("name") ?? "", ["layer"]);
    const table = await storedTable(values, value);
    const columns = new Set([field].flat().map((name) => findColumn(table, name)));
    const caching = v === value.hash ? "private, max-age=31536000, immutable" : "no-store";
    return {
      layer: {
        hash: String(value.hash),
        table,
        fields: [...columns].filter((column) => typeOf(column) !== "shape"),
      },
      caching,
    };
  }

  return createRouter()
    .openapi(
      createRoute({
        method: "get",
        path: "/threads/{id}/values/{name}/features",
        tags,
        summary: "A layer as GeoJSON for drawing",
        request: { params: valueParams, query },
        responses: repliesWith("A FeatureCollection whose ids are row numbers"),
      }),
      async (c) => {
        const { layer, caching } = await layerOf(c, c.req.valid("query"));
        const pieces = await featureCollection(engine, layer.table, layer.fields, c.req.raw.signal);
        c.header("Cache-Control", caching);
        c.header("Content-Type", "application/geo+json");
        return stream(
          c,
          async (body) => {
            for await (const piece of pieces) await body.write(piece);
          },
          async (error) => services.log.debug({ error }, "A layer was cut short"),
        );
      },
    )
    .openapi(
      createRoute({
        method: "get",
        path: "/threads/{id}/values/{name}/tiles/{z}/{x}/{y}",
        tags,
        summary: "One vector tile of a layer",
        request: {
          params: valueParams.extend({ z: whole.max(24), x: whole, y: whole }),
          query: tileQuery,
        },
        responses: repliesWith(
          "A Mapbox Vector Tile whose ids are row numbers; 204 if it is empty",
        ),
      }),
      async (c) => {
        const { z: zoom, x, y } = c.req.valid("param");
        const { layer, caching } = await layerOf(c, c.req.valid("query"));
        if (!engine.spatial) throw needsSpatial("Drawing tiles");
        if (Math.max(x, y) >= 2 ** zoom) {
          throw new Problem("invalid_request", `At zoom ${zoom}, x and y are below ${2 ** zoom}.`);
        }
        const { break: breaks = [], category = [], weight: by } = c.req.valid("query");
        const weight = by === undefined ? undefined : findColumn(layer.table, by);
        if (weight && typeOf(weight) !== "number") {
          throw new Problem(
            "invalid_request",
            `${weight.name} cannot be a weight: it holds no numbers.`,
          );
        }
        const content = {
          ...layer,
          weight,
          breaks: [breaks].flat(),
          categories: [category].flat(),
        };
        const tile = await tiles(content, { z: zoom, x, y }, c.req.raw.signal);
        c.header("Cache-Control", caching);
        if (tile.length === 0) return c.body(null, 204);
        return c.body(tile, 200, {
          "Content-Type": "application/vnd.mapbox-vector-tile",
          "Content-Encoding": "gzip",
        });
      },
    );
}
