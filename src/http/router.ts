import type { HttpBindings } from "@hono/node-server";
import { OpenAPIHono } from "@hono/zod-openapi";
import type { Context } from "hono";
import { z } from "zod";
import type { Profiles } from "../agent/profiles.ts";
import { describeIssues, Problem } from "../base/problem.ts";
import type { Database } from "../postgres/database.ts";
import type { Runs } from "../runs/runs.ts";
import type { Thread, Threads } from "../state/threads.ts";
import { threadDeleted } from "../state/value-rows.ts";
import type { ToolServices } from "../tools/services.ts";
import type { Toolbox } from "../tools/toolbox.ts";
import { idSchema, problemSchema } from "../wire/threads.ts";

export interface HttpServices extends ToolServices {
  database: Database;
  threads: Threads;
  profiles: Profiles;
  toolbox: Toolbox;
  runs: Runs;
}

export interface HttpEnv {
  Bindings: HttpBindings;
  /** `owner` is the signed-in user, or the one local user. */
  Variables: { owner: string };
}

export type Router = OpenAPIHono<HttpEnv>;

/**
 * Declare routes in one chain, `createRouter().openapi(createRoute(…), …).openapi(…)`, and leave
 * its type to be inferred: each is then validated, in the API reference, and known to the page's client.
 */
export function createRouter(): Router {
  return new OpenAPIHono<HttpEnv>({
    defaultHook(result) {
      if (!result.success) throw new Problem("invalid_request", describeIssues(result.error));
    },
  });
}

export const threadParams = z.object({ id: idSchema });
export const valueParams = threadParams.extend({ name: z.string().max(200) });
export const turnQuery = z.object({ turn: z.coerce.number().int().min(0).max(1e9).optional() });

/** The caller's thread named by the route's `{id}`; 404 for anyone else's. */
export function threadOf(
  { threads }: Pick<HttpServices, "threads">,
  c: Context<HttpEnv>,
): Promise<Thread> {
  return threads.open(c.var.owner, c.req.param("id") ?? "");
}

/** `If-Match: *` is how a client that has seen a thread says that a write must not make it anew. */
export function mustExist(c: Context<HttpEnv>): boolean {
  return c.req.header("if-match") === "*";
}

/** The same, for a write that makes the thread if it is new. */
export async function threadToWrite(
  { threads }: Pick<HttpServices, "threads">,
  c: Context<HttpEnv>,
  options?: { hidden?: boolean },
): Promise<Thread> {
  const name = c.req.param("id") ?? "";
  if (!mustExist(c)) return threads.openOrCreate(c.var.owner, name, options);
  return (await threads.find(c.var.owner, name)) ?? Promise.reject(threadDeleted());
}

export function jsonBody<Schema extends z.ZodType>(schema: Schema) {
  return { required: true, content: { "application/json": { schema } } };
}

const failure = {
  description: "What went wrong, and what to do next",
  content: { "application/json": { schema: problemSchema } },
};

/** The `responses` of a route that answers with JSON: `c.json(body, 200)`. */
export function replies<Schema extends z.ZodType>(description: string, schema: Schema) {
  return { 200: { description, content: { "application/json": { schema } } }, default: failure };
}

/** The `responses` of a route that builds its own Response: a stream, a file or a tile. */
export function repliesWith(description: string) {
  return { 200: { description } };
}
