import { createRoute } from "@hono/zod-openapi";
import type { Context, MiddlewareHandler } from "hono";
import { deleteCookie, getCookie, setCookie } from "hono/cookie";
import { auth as basicCredentials } from "hono/utils/basic-auth";
import ipaddr from "ipaddr.js";
import { z } from "zod";
import { Problem } from "../../base/problem.ts";
import { type Config, hasLogins } from "../../config/index.ts";
import { LOCAL_USER } from "../../state/threads.ts";
import { createRouter, type HttpEnv, jsonBody, replies } from "../router.ts";
import { isSharePage } from "./origins.ts";
import { SESSION_SECONDS, type Users, unauthorized } from "./users.ts";

const COOKIE = "plumbline_session";

/** Health, signing in, and the page's own files, which hold the sign-in form and no data. */
const OPEN_PATH = /^\/(assets\/.*|t\/[^/]+|(api\/)?auth\/\w+)$/;
const HEALTH_PATH =
  /^(?!(\/api)?\/(threads|library)\/)((\/[\w.-]+)?|(\/[\w.-]+){0,2}\/mcp)\/health$/;

export function wantsPage(c: Context): boolean {
  return c.req.header("accept")?.includes("text/html") ?? false;
}

/** Sets `owner`, or refuses with 401. */
export function requireLogin(config: Config, users: Users): MiddlewareHandler<HttpEnv> {
  const proxies = config.AUTH_TRUSTED_PROXIES.map(parseRange);
  if (config.AUTH_HEADER && proxies.length === 0) {
    throw new Problem(
      "invalid_setting",
      "AUTH_HEADER needs AUTH_TRUSTED_PROXIES: the addresses that your proxy connects from.",
    );
  }

  function namedByProxy(c: Context<HttpEnv>): string | undefined {
    const name = config.AUTH_HEADER && c.req.header(config.AUTH_HEADER)?.trim();
    if (!name) return undefined;
    const address = ipaddr.process(addressOf(c));
    return proxies.some((range) => range[0].kind() === address.kind() && address.match(range))
      ? name
      : undefined;
  }

  async function identify(c: Context<HttpEnv>): Promise<string> {
    const proxied = namedByProxy(c);
    if (proxied) return proxied;
    if (basicCredentials(c.req.raw)) return checkBasic(c, users);
    const token =
      c.req.header("authorization")?.match(/^Bearer +(\S+)$/i)?.[1] ?? getCookie(c, COOKIE);
    if (token) return users.ownerOf(token);
    throw unauthorized(
      "Sign in first: send Basic credentials, or a bearer token from POST /auth/token.",
    );
  }

  return async (c, next) => {
    const { path } = c.req;
    const isOpen = OPEN_PATH.test(path) || HEALTH_PATH.test(path) || (path === "/" && wantsPage(c));
    if (!hasLogins(config)) c.set("owner", LOCAL_USER);
    else if (!isOpen && !isSharePage(c)) c.set("owner", await identify(c));
    await next();
  };
}

export function loginRoutes(users: Users) {
  const tokenReply = z.object({
    access_token: z.string(),
    token_type: z.literal("bearer"),
    username: z.string(),
    expires_in: z.number(),
  });

  return createRouter()
    .openapi(
      createRoute({
        method: "post",
        path: "/auth/token",
        summary: "Trade Basic credentials for a bearer token",
        responses: replies("The token", tokenReply),
      }),
      async (c) => {
        const username = checkBasic(c, users);
        const token = await users.issueToken(username);
        return c.json(
          {
            access_token: token,
            token_type: "bearer" as const,
            username,
            expires_in: SESSION_SECONDS,
          },
          200,
        );
      },
    )
    .openapi(
      createRoute({
        method: "post",
        path: "/auth/session",
        summary: "Sign in, and get a cookie",
        security: [],
        request: { body: jsonBody(z.object({ username: z.string(), password: z.string() })) },
        responses: replies("Signed in", z.object({ username: z.string() })),
      }),
      async (c) => {
        const { username, password } = c.req.valid("json");
        users.checkPassword(username, password, addressOf(c));
        const secure =
          c.req.header("origin")?.startsWith("https:") ||
          c.req.header("x-forwarded-proto") === "https";
        setCookie(c, COOKIE, await users.issueToken(username), {
          httpOnly: true,
          sameSite: "Lax",
          secure,
          maxAge: SESSION_SECONDS,
        });
        return c.json({ username }, 200);
      },
    )
    .openapi(
      createRoute({
        method: "delete",
        path: "/auth/session",
        summary: "Sign out",
        security: [],
        responses: { 204: { description: "Signed out" } },
      }),
      async (c) => {
        const token = deleteCookie(c, COOKIE);
        if (token) await users.revoke(token);
        return c.body(null, 204);
      },
    );
}

function checkBasic(c: Context<HttpEnv>, users: Users): string {
  const credentials = basicCredentials(c.req.raw);
  if (!credentials) throw unauthorized("Send your name and password as Basic credentials.");
  users.checkPassword(credentials.username, credentials.password, addressOf(c));
  return credentials.username;
}

function addressOf(c: Context<HttpEnv>): string {
  return c.env.incoming.socket.remoteAddress ?? "::";
}

function parseRange(text: string): [ipaddr.IPv4 | ipaddr.IPv6, number] {
  if (ipaddr.isValidCIDR(text)) return ipaddr.parseCIDR(text);
  if (ipaddr.isValid(text)) return ipaddr.parseCIDR(`${text}/${text.includes(":") ? 128 : 32}`);
  throw new Problem(
    "invalid_setting",
    "AUTH_TRUSTED_PROXIES is not valid. It accepts IP addresses and ranges such as 10.0.0.0/8.",
  );
}
