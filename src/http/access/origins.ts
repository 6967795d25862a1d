import { isIP } from "node:net";
import type { Context, MiddlewareHandler } from "hono";
import { Problem } from "../../base/problem.ts";
import { type Config, hasLogins } from "../../config/index.ts";

export function isLoopback(host: string): boolean {
  return /^(localhost|127(\.\d+){3}|\[?::1\]?)$/.test(host);
}

/** The one thing that anyone may read, from any site and under any name of this server. */
export function isSharePage({ req }: Context): boolean {
  return /^(GET|HEAD)$/.test(req.method) && /^\/s\/\w+$/.test(req.path);
}

/** With no login, anyone who can connect is the one user. */
export function checkExposure(config: Config): void {
  if (isLoopback(config.HOST) || hasLogins(config) || config.AUTH === "off") return;
  throw new Problem(
    "invalid_setting",
    `HOST ${config.HOST} would let others in with no login. Set AUTH_USERS=name:password, or AUTH=off if you mean that.`,
  );
}

/** Stops other web sites from using the server through a user's browser. */
export function refuseOtherSites(config: Config): MiddlewareHandler {
  const refusal = (detail: string) => new Problem("forbidden_origin", detail, { status: 403 });
  return async (c, next) => {
    if (isSharePage(c)) return next();
    const { host, hostname } = new URL(c.req.url);
    // A site can point its own name at this machine, but it cannot be an IP address or localhost.
    const isOurName =
      isIP(hostname.replace(/^\[|\]$/g, "")) ||
      /(^|\.)localhost$/.test(hostname) ||
      config.ALLOWED_HOSTS.includes(hostname);
    if (!isOurName && !hasLogins(config))
      throw refusal(`This server does not answer to ${hostname}. Add it to ALLOWED_HOSTS.`);

    const origin = c.req.header("origin");
    const site = c.req.header("sec-fetch-site");
    const isFollowedLink = c.req.method === "GET" && c.req.header("sec-fetch-dest") === "document";
    const isForeign = site
      ? site !== "same-origin" && site !== "none" && !isFollowedLink
      : origin !== undefined && URL.parse(origin)?.host !== host;
    const isInvited =
      origin !== undefined &&
      config.CORS_ORIGINS.some((allowed) => allowed === origin || allowed === "*");
    if (isForeign && !isInvited)
      throw refusal(
        `Requests from ${origin ?? "other sites"} are refused. Add the origin to CORS_ORIGINS.`,
      );
    await next();
  };
}
