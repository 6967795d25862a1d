import type { RouteConfig } from "@hono/zod-openapi";
import type { Context } from "hono";
import { streamSSE } from "hono/streaming";
import { z } from "zod";
import { newId } from "../base/ids.ts";
import { isRecord, parseJson } from "../base/json.ts";
import { Problem } from "../base/problem.ts";
import { agentEndpoint } from "../mcp/server/agents.ts";
import {
  directory,
  directorySchema,
  toolsetHealth,
  toolsetHealthSchema,
} from "../mcp/server/directory.ts";
import {
  type Caller,
  type Endpoint,
  findToolset,
  toolsetEndpoint,
  wholeEndpoint,
} from "../mcp/server/endpoint.ts";
import { answerPlainly, describeEndpoint, PLAIN_METHODS } from "../mcp/server/plain.ts";
import type { streamableHttp } from "../mcp/server/streamable.ts";
import {
  createRouter,
  type HttpEnv,
  type HttpServices,
  jsonBody,
  type Router,
  replies,
  repliesWith,
} from "./router.ts";

const HEARTBEAT_MS = 30_000;
const tags = ["MCP"];
const nameParams = z.object({ name: z.string() });
const toolsetParams = z.object({ toolset: z.string() });

interface Mount {
  path: string;
  params?: z.ZodObject;
  open(c: Context): Endpoint | Promise<Endpoint>;
}

export function mcpRoutes(services: HttpServices): Router {
  const router = createRouter();
  let streamable: Promise<ReturnType<typeof streamableHttp>> | undefined;
  const answerByProtocol = async (endpoint: Endpoint, c: Context<HttpEnv>, body: unknown) => {
    streamable ??= import("../mcp/server/streamable.ts").then((sdk) =>
      sdk.streamableHttp(services),
    );
    const ended = endOf(c);
    return (await streamable)(endpoint, { request: c.req.raw, body, caller: callerOf(c), ended });
  };

  const mounts: Mount[] = [
    { path: "/mcp", open: () => wholeEndpoint(services) },
    {
      path: "/agents/{name}/mcp",
      params: nameParams,
      open: (c) => agentEndpoint(services, c.req.param("name") ?? ""),
    },
    {
      path: "/{toolset}/mcp",
      params: toolsetParams,
      open: (c) => toolsetEndpoint(services, c.req.param("toolset") ?? ""),
    },
  ];

  for (const mount of mounts) {
    const add = routeAdder(router, mount);
    add("post", "", "MCP over Streamable HTTP", async (c) => {
      const [endpoint, body] = [await mount.open(c), await bodyOf(c)];
      const plain = PLAIN_METHODS.find((method) => isRecord(body) && body.method === method);
      if (!plain || wantsStream(c) || c.req.header("mcp-method"))
        return answerByProtocol(endpoint, c, body);
      return c.json(await answerPlainly(endpoint, plain, body, callerOf(c)));
    });
    add("get", "", "Describe the MCP server", async (c) => {
      const endpoint = await mount.open(c);
      // The server never speaks first, so it has no standing stream.
      if (wantsStream(c)) return c.body(null, 405, { Allow: "POST, DELETE" });
      return c.json(describeEndpoint(endpoint, c.req.path));
    });
    add("delete", "", "End a session. Its handles work until they expire", (c) =>
      c.body(null, 204),
    );
    addPlainRoutes(add, mount);
  }

  router.openapi(
    {
      method: "get",
      path: "/{toolset}/health",
      tags,
      summary: "A toolset's tools, and the state that they read and write",
      security: [],
      request: { params: toolsetParams },
      responses: {
        ...replies("Ready", toolsetHealthSchema),
        503: replies("Not ready", toolsetHealthSchema)[200],
      },
    },
    async (c) => {
      const health = await toolsetHealth(findToolset(services, c.req.valid("param").toolset));
      return health.status === "ok" ? c.json(health, 200) : c.json(health, 503);
    },
  );

  return router.openapi(
    {
      method: "get",
      path: "/",
      tags,
      summary: "The directory of toolsets. A browser gets the page",
      responses: replies("Where each toolset is served", directorySchema),
    },
    async (c) => {
      const { protocol, host } = new URL(c.req.url);
      const scheme = c.req.header("x-forwarded-proto") === "https" ? "https:" : protocol;
      return c.json(await directory(services, `${scheme}//${host}`), 200, { Vary: "Accept" });
    },
  );
}

type Add = ReturnType<typeof routeAdder>;

/** Declared but not validated here: a wrong message is owed an answer in JSON-RPC's own form. */
function routeAdder(router: Router, { path: base, params }: Mount) {
  return (
    method: RouteConfig["method"],
    suffix: string,
    summary: string,
    handler: (c: Context<HttpEnv>) => Response | Promise<Response>,
  ): void => {
    const path = base + suffix;
    router.openAPIRegistry.registerPath({
      method,
      path,
      tags,
      summary,
      ...(suffix === "/health" && { security: [] }),
      request: { params, ...(method === "post" && { body: jsonBody(z.looseObject({})) }) },
      responses: repliesWith(method === "post" ? "A JSON-RPC reply" : summary),
    });
    router.on(method, path.replace(/\{(\w+)\}/, ":$1"), handler);
  };
}

function addPlainRoutes(add: Add, { open }: Mount): void {
  for (const method of PLAIN_METHODS) {
    add("post", `/${method}`, `${method} as plain JSON`, async (c) =>
      c.json(await answerPlainly(await open(c), method, await bodyOf(c), callerOf(c))),
    );
  }
  add("get", "/health", "Whether the MCP server is configured", async (c) => {
    const about = { endpoint: c.req.path.replace(/\/health$/, ""), protocol: "MCP" };
    try {
      const { name, tools } = await open(c);
      return c.json({ status: "healthy", service: name, tools: tools.length, ...about });
    } catch (error) {
      if (!(error instanceof Problem) || error.status !== 503) throw error;
      const service = c.req.param("toolset");
      return c.json({ status: "unhealthy", service, tools: 0, ...about, detail: error.message });
    }
  });
  add("get", "/sse", "Heartbeats. This is not MCP's older transport", async (c) => {
    const { name: service, toolsets } = await open(c);
    const ended = endOf(c);
    const response = streamSSE(c, async (stream) => {
      // MATE names its events for a toolset, but not for an agent.
      const send = (event: string, agentsType: string) =>
        toolsets.length > 0
          ? stream.writeSSE({ event, data: JSON.stringify({ type: event, service }) })
          : stream.writeSSE({ data: JSON.stringify({ type: agentsType, service }) });
      const heartbeat = setInterval(() => send("heartbeat", "ping"), HEARTBEAT_MS);
      await Promise.all([
        send("connected", "connection"),
        ended.then(() => clearInterval(heartbeat)),
      ]);
    });
    response.headers.set("X-Accel-Buffering", "no");
    return response;
  });
}

/** A client with no session gets a new thread for each call. Its handles still work. */
export function callerOf(c: Context<HttpEnv>): Caller {
  const { headers, signal } = c.req.raw;
  return { owner: c.var.owner, session: headers.get("mcp-session-id") || newId(), headers, signal };
}

function wantsStream(c: Context): boolean {
  return c.req.header("accept")?.includes("text/event-stream") ?? false;
}

async function bodyOf(c: Context): Promise<unknown> {
  return parseJson(await c.req.text()) ?? {};
}

function endOf({ env: { outgoing } }: Context<HttpEnv>): Promise<void> {
  return new Promise((resolve) => (outgoing.closed ? resolve() : outgoing.once("close", resolve)));
}
