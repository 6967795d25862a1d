import { Readable } from "node:stream";
import { getConnInfo } from "@hono/node-server/conninfo";
import { createRoute } from "@hono/zod-openapi";
import { create as contentDisposition } from "content-disposition";
import type { Context } from "hono";
import { LRUCache } from "lru-cache";
import { z } from "zod";
import { parseJson } from "../base/json.ts";
import { describeIssues, Problem } from "../base/problem.ts";
import { readWork } from "../replay/work.ts";
import { readContents } from "../report/share/contents.ts";
import { BUSY_PAGE, ENDED_PAGE, sharePage, sharePolicy } from "../report/share/page.ts";
import { takeSnapshot } from "../report/share/snapshot.ts";
import {
  addShare,
  endShare,
  listShares,
  type Packed,
  pack,
  readShare,
  type StoredShare,
} from "../report/share/store.ts";
import { sqlName } from "../state/names.ts";
import {
  type Share,
  shareContentsSchema,
  shareRequestSchema,
  shareSchema,
} from "../wire/shares.ts";
import { idSchema } from "../wire/threads.ts";
import { isLoopback } from "./access/origins.ts";
import {
  createRouter,
  type HttpServices,
  jsonBody,
  type Router,
  replies,
  repliesWith,
  threadOf,
  threadParams,
} from "./router.ts";
import { withWork } from "./work.ts";

/** Of one link from one address. Each opening sends megabytes to someone with no login. */
const MAX_OPENINGS_A_MINUTE = 300;

const tags = ["Sharing"];
const body = { ...jsonBody(shareRequestSchema), required: false };

export function shareRoutes(services: HttpServices) {
  const { config, database } = services;

  function baseUrl(c: Context): string {
    const { protocol, host } = new URL(c.req.url);
    const scheme = c.req.header("x-forwarded-proto") === "https" ? "https:" : protocol;
    return config.PUBLIC_URL ?? `${scheme}//${host}`;
  }
  const describe = (c: Context, { createdAt, ...share }: StoredShare): Share => ({
    ...share,
    url: `${baseUrl(c)}/s/${share.id}`,
    createdAt: createdAt.toISOString(),
  });

  return createRouter()
    .openapi(
      createRoute({
        method: "get",
        path: "/threads/{id}/shares/contents",
        tags,
        summary: "What a share of the thread would make visible",
        request: { params: threadParams },
        responses: replies("Each value, and where it would show", shareContentsSchema),
      }),
      async (c) => {
        const work = await readWork(services, await threadOf(services, c));
        const { items, seen } = await readContents(services, work);
        const isLocal = isLoopback(new URL(baseUrl(c)).hostname);
        return c.json({ turns: work.answers.length, items, seen, isLocal }, 200);
      },
    )
    .openapi(
      createRoute({
        method: "post",
        path: "/threads/{id}/shares",
        tags,
        summary: "Make a read-only snapshot of the thread, at a link that needs no login",
        request: { params: threadParams, body },
        responses: replies("The share", shareSchema),
      }),
      async (c) => {
        const request = await requestOf(c);
        const share = await withWork(services, c, async (work, job) => {
          const taken = await takeSnapshot(services, work, request, job);
          return addShare(services, work.thread, taken, job.scratch);
        });
        return c.json(describe(c, share), 200);
      },
    )
    .openapi(
      createRoute({
        method: "post",
        path: "/threads/{id}/shares/file",
        tags,
        summary: "The same snapshot as one HTML file that works offline. No link is made.",
        request: { params: threadParams, body },
        responses: repliesWith("HTML"),
      }),
      async (c) => {
        const request = await requestOf(c);
        const { snapshot } = await withWork(services, c, (work, job) =>
          takeSnapshot(services, work, request, job),
        );
        return respond(services, await pack(snapshot));
      },
    )
    .openapi(
      createRoute({
        method: "get",
        path: "/threads/{id}/shares",
        tags,
        summary: "The thread's shares, newest first",
        request: { params: threadParams },
        responses: replies("The shares", z.object({ shares: z.array(shareSchema) })),
      }),
      async (c) => {
        const shares = await listShares(database, await threadOf(services, c));
        return c.json({ shares: shares.map((share) => describe(c, share)) }, 200);
      },
    )
    .openapi(
      createRoute({
        method: "delete",
        path: "/threads/{id}/shares/{share}",
        tags,
        summary: "End a share, and delete its snapshot",
        request: { params: threadParams.extend({ share: idSchema }) },
        responses: { 204: { description: "Ended" } },
      }),
      async (c) => {
        await endShare(database, await threadOf(services, c), c.req.valid("param").share);
        return c.body(null, 204);
      },
    );
}

/** Whatever its media type: a choice to withhold must never go unread. */
async function requestOf(c: Context) {
  const text = await c.req.text();
  const parsed = shareRequestSchema.safeParse(text.trim() ? parseJson(text) : {});
  if (!parsed.success) throw new Problem("invalid_request", describeIssues(parsed.error));
  return parsed.data;
}

/** What a link opens. Knowing its address is the only permission. */
export function sharePageRoutes(services: HttpServices): Router {
  const router = createRouter();
  const openings = new LRUCache<string, number>({ max: 10_000, ttl: 60_000, noUpdateTTL: true });
  router.get("/s/:share{\\w+}", async (c) => {
    const id = c.req.param("share");
    const reader = `${getConnInfo(c).remote.address} ${id.slice(0, 64)}`;
    const opened = (openings.get(reader) ?? 0) + 1;
    openings.set(reader, opened);
    if (opened > MAX_OPENINGS_A_MINUTE)
      return c.html(BUSY_PAGE, 429, { "Cache-Control": "no-store", "Retry-After": "60" });
    const share = await readShare(services.database, id);
    if (!share) return c.html(ENDED_PAGE, 404, { "Cache-Control": "no-store" });
    return respond(
      services,
      share,
      c.req.query("download") === undefined ? "?download" : undefined,
    );
  });
  return router;
}

/** With no `downloadUrl`, it is itself the download. */
async function respond({ config }: HttpServices, share: Packed, downloadUrl?: string) {
  const page = await sharePage(config, share, downloadUrl);
  const name = `${sqlName(share.title || "share", new Set()).replaceAll("_", "-")}.html`;
  // The sandbox gives it an origin of its own, so it cannot act for a reader who is signed in here.
  const sandbox =
    "sandbox allow-scripts allow-popups allow-popups-to-escape-sandbox allow-downloads";
  return new Response(Readable.toWeb(page) as ReadableStream, {
    headers: {
      "Content-Type": "text/html; charset=utf-8",
      "Content-Security-Policy": `${sandbox}; ${sharePolicy(config)}`,
      "Cache-Control": "no-store",
      "Referrer-Policy": "no-referrer",
      "X-Robots-Tag": "noindex",
      ...(!downloadUrl && { "Content-Disposition": contentDisposition(name) }),
    },
  });
}
