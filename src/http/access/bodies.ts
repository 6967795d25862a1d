import type { MiddlewareHandler } from "hono";
import { bodyLimit } from "hono/body-limit";
import { nestsDeeperThan, parseJson } from "../../base/json.ts";
import { Problem } from "../../base/problem.ts";
import type { Config } from "../../config/index.ts";

/** Uploads are streamed, under a limit of their own. */
const UPLOAD_PATH = /^(\/api)?\/threads\/[^/]+\/files$/;

/** Every other body is JSON of bounded size and depth, whatever type `curl -d` gave it. */
export function limitBodies(config: Config): MiddlewareHandler {
  const limitSize = bodyLimit({
    maxSize: config.MAX_BODY_MB * 1e6,
    onError() {
      const detail = `A request holds up to ${config.MAX_BODY_MB} MB (MAX_BODY_MB). Upload larger data as a file.`;
      throw new Problem("too_large", detail, { status: 413 });
    },
  });
  return async (c, next) => {
    if (!/^P(OST|UT|ATCH)$/.test(c.req.method) || UPLOAD_PATH.test(c.req.path)) return next();
    return limitSize(c, async () => {
      const text = await c.req.text();
      const body = text ? parseJson(text) : {};
      if (body === undefined)
        throw new Problem("invalid_json", "The request's body is not valid JSON.", { status: 400 });
      if (nestsDeeperThan(body, config.MAX_NESTING)) {
        throw new Problem(
          "too_deep",
          `A request may nest ${config.MAX_NESTING} levels deep (MAX_NESTING).`,
        );
      }
      if (text) c.req.raw.headers.set("content-type", "application/json");
      await next();
    });
  };
}
