import { createRoute } from "@hono/zod-openapi";
import { z } from "zod";
import { newId } from "../base/ids.ts";
import { Problem } from "../base/problem.ts";
import { threadDocument, turnsDocument } from "../runs/documents.ts";
import { forgetLaterReplacements } from "../state/replacements.ts";
import type { Thread } from "../state/threads.ts";
import {
  threadListSchema,
  threadSchema,
  threadSummarySchema,
  turnsSchema,
} from "../wire/threads.ts";
import {
  createRouter,
  type HttpServices,
  jsonBody,
  replies,
  threadOf,
  threadParams,
} from "./router.ts";

const listQuery = z.object({
  q: z.string().max(200).default(""),
  offset: z.coerce.number().int().min(0).default(0),
  limit: z.coerce.number().int().min(1).max(200).default(50),
});

const changes = z.object({
  title: z.string().trim().min(1).max(200).optional(),
  agent: z.string().nullable().optional(),
});

export function threadRoutes(services: HttpServices) {
  const { threads, runs, profiles } = services;
  const request = { params: threadParams };

  return createRouter()
    .openapi(
      createRoute({
        method: "get",
        path: "/threads",
        summary: "List or search your threads",
        request: { query: listQuery },
        responses: replies("The most recently used first", threadListSchema),
      }),
      async (c) => {
        const { q: search, ...page } = c.req.valid("query");
        return c.json(await threads.list(c.var.owner, { search, ...page }), 200);
      },
    )
    .openapi(
      createRoute({
        method: "get",
        path: "/threads/{id}",
        summary: "Read a thread",
        request,
        responses: replies("Its messages and state", threadSchema),
      }),
      async (c) => c.json(await threadDocument(services, await threadOf(services, c)), 200),
    )
    .openapi(
      createRoute({
        method: "get",
        path: "/threads/{id}/turns",
        summary: "List a thread's turns",
        request,
        responses: replies("Each turn, from 1", turnsSchema),
      }),
      async (c) => c.json(await turnsDocument(services, await threadOf(services, c)), 200),
    )
    .openapi(
      createRoute({
        method: "patch",
        path: "/threads/{id}",
        summary: "Rename a thread, or choose its agent",
        request: { ...request, body: jsonBody(changes) },
        responses: replies(
          "The thread",
          threadSummarySchema.pick({ threadId: true, title: true, agent: true }),
        ),
      }),
      async (c) => {
        const thread = await threadOf(services, c);
        const asked = c.req.valid("json");
        profiles.get(asked.agent);
        const { name, title, agent } = await threads.update(thread, asked);
        return c.json({ threadId: name, title, agent }, 200);
      },
    )
    .openapi(
      createRoute({
        method: "delete",
        path: "/threads/{id}",
        summary: "Delete a thread and all that it stored",
        request,
        responses: { 204: { description: "Deleted" } },
      }),
      async (c) => {
        const thread = await threadOf(services, c);
        const last = await runs.latest(thread);
        if (last?.status === "running") await runs.cancel(thread, last.id);
        await threads.delete(thread);
        return c.body(null, 204);
      },
    )
    .openapi(
      createRoute({
        method: "post",
        path: "/threads/{id}/branches",
        summary: "Start a new thread from a thread's first turns",
        request: { ...request, body: jsonBody(z.object({ turns: z.number().int().min(0) })) },
        responses: replies("The new thread", threadSchema),
      }),
      async (c) => {
        const parent = await threadOf(services, c);
        const { turns } = c.req.valid("json");
        if (turns > parent.endedTurns) {
          throw new Problem(
            "invalid_request",
            `Only ${parent.endedTurns} of this thread's turns have ended.`,
          );
        }
        const title = await branchTitle(services, parent);
        const branch = await threads.branch(parent, newId(), turns);
        await forgetLaterReplacements(branch);
        return c.json(await threadDocument(services, await threads.update(branch, { title })), 200);
      },
    );
}

/** "Cafes (2)", then "Cafes (3)", whichever of them it branches from. */
async function branchTitle({ threads }: HttpServices, { owner, title }: Thread): Promise<string> {
  const stem = title.replace(/ \(\d{1,3}\)$/, "");
  const alike = await threads.list(owner, { search: `${stem} (`, offset: 0, limit: 1000 });
  const taken = new Set(alike.threads.map((other) => other.title));
  let number = 2;
  while (taken.has(`${stem} (${number})`)) number++;
  return stem && `${stem} (${number})`;
}
