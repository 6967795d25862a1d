import { createRoute } from "@hono/zod-openapi";
import { z } from "zod";
import { toolsetEndpoint } from "../mcp/server/endpoint.ts";
import { readView, sandboxPolicy } from "../mcp/server/views.ts";
import { isOutside } from "../tools/outside.ts";
import { callerOf } from "./mcp.ts";
import { createRouter, type HttpServices, jsonBody, repliesWith } from "./router.ts";

const tags = ["MCP"];
const toolsetParams = z.object({ toolset: z.string() });

export function viewRoutes(services: HttpServices) {
  const { toolsets } = services.profiles.everything;

  return createRouter()
    .openapi(
      createRoute({
        method: "get",
        path: "/views/{toolset}/{view}",
        tags,
        summary: "A view, as an MCP App",
        request: { params: toolsetParams.extend({ view: z.string() }) },
        responses: repliesWith("Self-contained HTML"),
      }),
      async (c) => {
        const view = await readView(toolsets, c.req.valid("param"), services.config);
        return c.html(view.html, 200, { "Content-Security-Policy": sandboxPolicy(view) });
      },
    )
    .openapi(
      createRoute({
        method: "post",
        path: "/views/{toolset}/calls",
        tags,
        summary: "Call one of a toolset's tools for its view",
        request: {
          params: toolsetParams,
          body: jsonBody(z.object({ name: z.string(), arguments: z.looseObject({}).default({}) })),
        },
        responses: repliesWith("An MCP tool result"),
      }),
      async (c) => {
        const { toolset: asked } = c.req.valid("param");
        const { name, arguments: given } = c.req.valid("json");
        const outside = toolsets.filter(isOutside).find((toolset) => toolset.name === asked);
        const caller = callerOf(c);
        if (outside) return Response.json(await outside.callFromView(name, given, caller));
        const endpoint = await toolsetEndpoint(services, asked);
        return Response.json(await endpoint.call(name, given, { ...caller, whole: true }));
      },
    );
}
