import { Hono } from "hono";
import { cors } from "hono/cors";
import { HTTPException } from "hono/http-exception";
import { asUser } from "../base/fair-queue.ts";
import type { Log } from "../base/log.ts";
import { Problem } from "../base/problem.ts";
import { hasLogins } from "../config/index.ts";
import { explainFailure } from "../postgres/database.ts";
import { limitBodies } from "./access/bodies.ts";
import { hearOut } from "./access/early-replies.ts";
import { loginRoutes, requireLogin } from "./access/login.ts";
import { isSharePage, refuseOtherSites } from "./access/origins.ts";
import { Users } from "./access/users.ts";
import { compress } from "./compress.ts";
import { mcpRoutes } from "./mcp.ts";
import { metricsRoutes } from "./metrics.ts";
import { pageRoutes } from "./page.ts";
import { addReference } from "./reference.ts";
import { RESOURCES } from "./resources.ts";
import { createRouter, type HttpEnv, type HttpServices } from "./router.ts";
import { sharePageRoutes } from "./shares.ts";

export function createHttp(services: HttpServices): Hono<HttpEnv> {
  const { config, database, log } = services;
  const users = new Users(config, database);
  const api = createRouter().route("/", loginRoutes(users));
  for (const resource of RESOURCES) api.route("/", resource(services));

  const documented = createRouter()
    .route("/", api)
    .route("/", metricsRoutes(services))
    .route("/", mcpRoutes(services));
  addReference(documented);

  const http = new Hono<HttpEnv>();
  http.use(hearOut, refuseOtherSites(config));
  if (config.CORS_ORIGINS.length > 0) {
    const origin = config.CORS_ORIGINS.includes("*") ? "*" : config.CORS_ORIGINS;
    http.use(cors({ origin, exposeHeaders: ["Mcp-Session-Id", "Content-Disposition"] }));
  }
  http.use(requireLogin(config, users), limitBodies(config), compress, async (c, next) => {
    // Following whose work is whose slows every promise, and one person needs no fair share.
    await (hasLogins(config) ? asUser(c.var.owner, next) : next());
    c.header("X-Content-Type-Options", "nosniff");
    if (!isSharePage(c)) c.header("X-Frame-Options", "SAMEORIGIN");
  });
  return http
    .route("/", pageRoutes(services))
    .route("/", sharePageRoutes(services))
    .route("/api", api)
    .route("/", documented)
    .notFound((c) =>
      respond(
        new Problem("not_found", `There is no ${c.req.method} ${c.req.path}. See /docs.`, {
          status: 404,
        }),
      ),
    )
    .onError((error, c) => respond(asProblem(error, c.req.raw, log)));
}

function asProblem(thrown: Error, request: Request, log: Log): Problem {
  const error = explainFailure(thrown);
  if (error instanceof Problem) return error;
  if (error instanceof HTTPException)
    return new Problem("invalid_request", error.message, { status: error.status });
  if (!request.signal.aborted)
    log.error({ error, path: new URL(request.url).pathname }, "A request failed");
  return new Problem("internal_error", "The server failed to answer. Its log has more.", {
    status: 500,
  });
}

const HEADERS_BY_STATUS: Record<number, Record<string, string>> = {
  // Not Basic, which would make a browser put its own dialog over our sign-in form.
  401: { "WWW-Authenticate": "Bearer" },
  // A client that stops sending on hearing this leaves the connection of no further use.
  413: { Connection: "close" },
};

function respond(problem: Problem): Response {
  return Response.json(problem, {
    status: problem.status,
    headers: HEADERS_BY_STATUS[problem.status],
  });
}
