import { createRoute } from "@hono/zod-openapi";
import type { Context } from "hono";
import { stream } from "hono/streaming";
import { z } from "zod";
import { describeIssues, Problem } from "../base/problem.ts";
import type { EventStream } from "../runs/follow.ts";
import { idSchema, runPropsSchema, turnStatusSchema } from "../wire/threads.ts";
import {
  createRouter,
  type HttpServices,
  jsonBody,
  mustExist,
  replies,
  repliesWith,
  threadOf,
  threadParams,
} from "./router.ts";

const HEARTBEAT_MS = 5000;

const part = z.looseObject({ type: z.string(), text: z.string().optional() });

const userMessage = z.looseObject({
  id: idSchema.nullish(),
  content: z.union([z.string(), z.array(part)]),
});

/** The parts of AG-UI's RunAgentInput that are read. The rest of it is accepted and ignored. */
const runInput = z.looseObject({
  threadId: idSchema.or(z.literal("")).nullish(),
  runId: idSchema.or(z.literal("")).nullish(),
  messages: z
    .array(z.looseObject({ role: z.string(), content: z.unknown().optional() }))
    .default([]),
  forwardedProps: runPropsSchema.nullish(),
  resume: z
    .array(
      z.object({
        interruptId: z.string(),
        status: z.enum(["resolved", "cancelled"]),
        payload: z.unknown().optional(),
      }),
    )
    .nullish(),
});

const runParams = threadParams.extend({ runId: idSchema });

export function runRoutes(services: HttpServices) {
  const { runs } = services;

  return createRouter()
    .openapi(
      createRoute({
        method: "post",
        path: "/runs",
        summary: "Run one turn",
        request: { body: jsonBody(runInput) },
        responses: repliesWith("AG-UI events, as server-sent events"),
      }),
      async (c) => {
        const { threadId, runId, messages, forwardedProps, resume } = c.req.valid("json");
        const run = await runs
          .start({
            ...forwardedProps,
            owner: c.var.owner,
            threadId: threadId || undefined,
            mustExist: mustExist(c),
            runId: runId || undefined,
            message: readUserMessage(messages.findLast(({ role }) => role === "user")),
            resume: resume ?? undefined,
            headers: c.req.raw.headers,
          })
          .catch((error) => Promise.reject(withWayOut(error, c.req.url)));
        return eventStream(c, run.events(c.req.raw.signal));
      },
    )
    .openapi(
      createRoute({
        method: "get",
        path: "/threads/{id}/runs/{runId}/events",
        summary: "Follow a run, from after Last-Event-ID",
        request: {
          params: runParams,
          headers: z.object({
            "last-event-id": z.coerce.number().int().min(0).max(2e9).default(0),
          }),
        },
        responses: repliesWith("AG-UI events, as server-sent events"),
      }),
      async (c) => {
        const afterId = c.req.valid("header")["last-event-id"];
        const thread = await threadOf(services, c);
        return eventStream(
          c,
          await runs.follow(thread, c.req.valid("param").runId, afterId, c.req.raw.signal),
        );
      },
    )
    .openapi(
      createRoute({
        method: "post",
        path: "/threads/{id}/runs/{runId}/cancel",
        summary: "Stop a run's model and tools",
        request: { params: runParams },
        responses: replies(
          "How the run ended",
          z.object({ runId: z.string(), status: turnStatusSchema }),
        ),
      }),
      async (c) => {
        const { id, status } = await runs.cancel(
          await threadOf(services, c),
          c.req.valid("param").runId,
        );
        return c.json({ runId: id, status }, 200);
      },
    );
}

/** Having no model must not be a dead end. */
function withWayOut(error: unknown, url: string): unknown {
  if (!(error instanceof Problem) || error.kind !== "no_model") return error;
  const body = JSON.stringify({
    messages: [{ role: "user", content: "/get_place place_name=Lisbon" }],
  });
  const detail = `${error.message} Tools run without a model: curl -N ${new URL(url).origin}/runs -d '${body}'`;
  return new Problem(error.kind, detail, { status: error.status, fixHint: error.fixHint });
}

function readUserMessage(given: unknown): { id?: string; text: string } | undefined {
  if (!given) return undefined;
  const { data, error } = userMessage.safeParse(given);
  if (error)
    throw new Problem(
      "invalid_request",
      `The user message cannot be read. ${describeIssues(error)}`,
    );
  const { id, content } = data;
  if (typeof content === "string") return { id: id ?? undefined, text: content };
  if (content.some(({ type }) => type !== "text")) {
    throw new Problem(
      "invalid_request",
      "A message holds only text. Send files to POST /threads/{id}/files.",
    );
  }
  return { id: id ?? undefined, text: content.map(({ text }) => text).join("\n") };
}

function eventStream(c: Context, following: EventStream): Response {
  c.header("Content-Type", "text/event-stream");
  c.header("Cache-Control", "no-store, no-transform");
  c.header("X-Accel-Buffering", "no");
  return stream(c, async (output) => {
    // Proxies close a stream that stays silent, and a local model can think for minutes.
    const heartbeat = setInterval(() => output.write(": waiting\n\n"), HEARTBEAT_MS);
    try {
      for await (const batch of following) {
        const frames = batch.map(
          ({ id, event }) => `${id ? `id: ${id}\n` : ""}data: ${JSON.stringify(event)}\n\n`,
        );
        await output.write(frames.join(""));
        if (output.aborted) return;
      }
    } finally {
      clearInterval(heartbeat);
    }
  });
}
