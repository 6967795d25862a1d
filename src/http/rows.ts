import { createRoute } from "@hono/zod-openapi";
import { Problem } from "../base/problem.ts";
import { withScratch } from "../base/scratch.ts";
import { chooseRows, pageRows, selectChosen } from "../duckdb/paging.ts";
import { selectToParquet } from "../duckdb/parquet.ts";
import { storedTable } from "../duckdb/stored-table.ts";
import { featuresOf, isGeoJson } from "../geometry/geojson.ts";
import { readSketch } from "../geometry/pool.ts";
import { Draft } from "../state/drafts.ts";
import { byUser, lineageFrom } from "../state/lineage.ts";
import { publish, showLayer } from "../state/publish.ts";
import { TABULAR } from "../state/values.ts";
import { bindChart } from "../toolsets/analyst/display/chart-rows.ts";
import { rowsBehind } from "../toolsets/analyst/display/rows-behind.ts";
import { titleOf } from "../transcript/titles.ts";
import {
  boundChartSchema,
  chosenRowsSchema,
  downloadRequestSchema,
  drawingSchema,
  rowChoiceSchema,
  rowPageSchema,
  rowRequestSchema,
  rowsBehindSchema,
  selectionSchema,
  storedSchema,
} from "../wire/rows.ts";
import { HANDLE_PREFIX } from "../wire/values.ts";
import { download } from "./downloads.ts";
import {
  createRouter,
  type HttpServices,
  jsonBody,
  replies,
  repliesWith,
  threadOf,
  threadParams,
  threadToWrite,
  valueParams,
} from "./router.ts";

const tags = ["Tables and maps"];
/** Lineage is sent with every list of values, so it has to stay small. */
const MAX_RECORDED_ROWS = 10_000;

export function rowRoutes(services: HttpServices) {
  const { config, engine } = services;

  return createRouter()
    .openapi(
      createRoute({
        method: "post",
        path: "/threads/{id}/values/{name}/rows",
        tags,
        summary: "A page of a table, sorted and filtered",
        request: { params: valueParams, body: jsonBody(rowRequestSchema) },
        responses: replies("The rows, with their row numbers", rowPageSchema),
      }),
      async (c) => {
        const { values } = await threadOf(services, c);
        const table = await storedTable(
          values,
          await values.get(c.req.valid("param").name, TABULAR),
        );
        return c.json(await pageRows(engine, table, c.req.valid("json"), c.req.raw.signal), 200);
      },
    )
    .openapi(
      createRoute({
        method: "post",
        path: "/threads/{id}/values/{name}/row-numbers",
        tags,
        summary: "Which rows pass a filter, and where they are",
        request: { params: valueParams, body: jsonBody(rowChoiceSchema) },
        responses: replies("Their row numbers and extent", chosenRowsSchema),
      }),
      async (c) => {
        const { values } = await threadOf(services, c);
        const table = await storedTable(
          values,
          await values.get(c.req.valid("param").name, TABULAR),
        );
        return c.json(await chooseRows(engine, table, c.req.valid("json"), c.req.raw.signal), 200);
      },
    )
    .openapi(
      createRoute({
        method: "post",
        path: "/threads/{id}/values/{name}/download",
        tags,
        summary: "The rows that pass a filter, as a file",
        request: { params: valueParams, body: jsonBody(downloadRequestSchema) },
        responses: repliesWith("The file"),
      }),
      async (c) => {
        const thread = await threadOf(services, c);
        const value = await thread.values.get(c.req.valid("param").name, TABULAR);
        const { format, ...chosen } = c.req.valid("json");
        return download(services, { thread, value, format, chosen, signal: c.req.raw.signal });
      },
    )
    .openapi(
      createRoute({
        method: "get",
        path: "/threads/{id}/values/{name}/chart",
        tags,
        summary: "A stored chart with its rows",
        request: { params: valueParams },
        responses: replies("Vega-Lite, ready to draw", boundChartSchema),
      }),
      async (c) => {
        const { values } = await threadOf(services, c);
        const chart = await values.get(c.req.valid("param").name, ["json"]);
        return c.json(await bindChart(engine, values, chart, c.req.raw.signal), 200);
      },
    )
    .openapi(
      createRoute({
        method: "get",
        path: "/threads/{id}/values/{name}/rows-behind",
        tags,
        summary: "Which rows of a layer a query's rows were made from",
        request: { params: valueParams },
        responses: replies("Null if that cannot be told", rowsBehindSchema.nullable()),
      }),
      async (c) => {
        const { values } = await threadOf(services, c);
        const result = await values.get(c.req.valid("param").name, TABULAR);
        return c.json(await rowsBehind(services, values, result, c.req.raw.signal), 200);
      },
    )
    .openapi(
      createRoute({
        method: "post",
        path: "/threads/{id}/drawings",
        tags,
        summary: "Store GeoJSON as a layer, `drawing_n`",
        request: { params: threadParams, body: jsonBody(drawingSchema) },
        responses: replies("The new layer", storedSchema),
      }),
      async (c) => {
        const { geojson: given, sketch, title } = c.req.valid("json");
        const geojson = sketch
          ? await readSketch(sketch, services.config.QUERY_TIMEOUT_SECONDS)
          : given;
        if (!featuresOf(geojson).some(({ geometry }) => geometry) || !isGeoJson(geojson)) {
          throw new Problem("invalid_geojson", "A drawing needs a point, a line or an area.");
        }
        const thread = await threadToWrite(services, c);
        const draft = Draft.geojson(geojson, { title, show: false });
        const { value } = await publish(thread, draft, byUser("drawing", "drawing"));
        // Shown apart from `publish`, which would move the map and hide earlier drawings.
        const layer = { id: value.name, visible: true, title };
        const { revision } = await thread.map.update((intent) => showLayer(intent, layer));
        return c.json({ value, mapRevision: revision }, 200);
      },
    )
    .openapi(
      createRoute({
        method: "post",
        path: "/threads/{id}/selections",
        tags,
        summary: "Store some rows of a table as a table, `selection_n`",
        request: { params: threadParams, body: jsonBody(selectionSchema) },
        responses: replies("The new table", storedSchema),
      }),
      async (c) => {
        const { table: name, title, ...choice } = c.req.valid("json");
        const { signal } = c.req.raw;
        const thread = await threadOf(services, c);
        const parent = await thread.values.get(name, TABULAR);
        const table = await storedTable(thread.values, parent);
        const beyond = choice.rowNumbers?.find((number) => number >= table.rows);
        if (beyond !== undefined) {
          const detail = `${parent.name} has no row ${beyond}: its ${table.rows} rows are numbered from 0.`;
          throw new Problem("invalid_request", detail);
        }
        const lineage = lineageFrom([parent], {
          arguments: {
            table: HANDLE_PREFIX + parent.name,
            ...choice,
            ...((choice.rowNumbers?.length ?? 0) > MAX_RECORDED_ROWS && {
              rowNumbers: "too many to list",
            }),
          },
        });
        const stored = await withScratch(config.cacheDir, async (scratch) => {
          const file = await selectToParquet(selectChosen(table, choice), {
            engine,
            scratch,
            signal,
          });
          const draft = Draft.parquet(file, {
            title: title ?? `Selected from ${titleOf(parent)}`,
            show: false,
          });
          return publish(thread, draft, byUser("selection", "selection", lineage), signal);
        });
        return c.json(stored, 200);
      },
    );
}
