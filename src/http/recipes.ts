import { createRoute } from "@hono/zod-openapi";
import { z } from "zod";
import { withoutSecrets } from "../base/addresses.ts";
import { Problem } from "../base/problem.ts";
import { runAgain } from "../replay/index.ts";
import type { Swap } from "../replay/remake.ts";
import { RecipeSecrets } from "../replay/secrets.ts";
import { lineageOf, readWork } from "../replay/work.ts";
import { recipeText, writeRecipe } from "../replay/write.ts";
import { methodDocument } from "../report/method.ts";
import { parseAlias } from "../state/library-names.ts";
import { sqlName } from "../state/names.ts";
import type { Thread } from "../state/threads.ts";
import {
  neededSecretSchema,
  replayReportSchema,
  replayRequestSchema,
  type SwapRequest,
} from "../wire/replays.ts";
import { attachment } from "./downloads.ts";
import {
  createRouter,
  type HttpServices,
  jsonBody,
  replies,
  repliesWith,
  threadOf,
  threadParams,
} from "./router.ts";
import { withWork } from "./work.ts";

const tags = ["Replay"];

export function recipeRoutes(services: HttpServices) {
  return createRouter()
    .openapi(
      createRoute({
        method: "get",
        path: "/threads/{id}/recipe",
        tags,
        summary: "The thread's steps, as a file that `plumbline replay` runs with no model",
        request: { params: threadParams },
        responses: repliesWith("The recipe, as JSON"),
      }),
      async (c) =>
        c.body(
          recipeText(await withWork(services, c, (work, job) => writeRecipe(services, work, job))),
          200,
          {
            "content-type": "application/json",
          },
        ),
    )
    .openapi(
      createRoute({
        method: "get",
        path: "/threads/{id}/secrets",
        tags,
        summary:
          "The names of the secrets that a replay must be given. Their values are never stored.",
        request: { params: threadParams },
        responses: replies(
          "In the order of their steps",
          z.object({ secrets: z.array(neededSecretSchema) }),
        ),
      }),
      async (c) => {
        const { actions } = await readWork(services, await threadOf(services, c));
        return c.json({ secrets: new RecipeSecrets(actions).needed }, 200);
      },
    )
    .openapi(
      createRoute({
        method: "post",
        path: "/threads/{id}/replays",
        tags,
        summary: "Run the thread's steps again on today's data. The thread itself is not changed.",
        request: { params: threadParams, body: jsonBody(replayRequestSchema) },
        responses: replies("What changed", replayReportSchema),
      }),
      async (c) => {
        const report = await withWork(services, c, async (work, job) => {
          const { swap, ...given } = c.req.valid("json");
          const swaps = new Map<string, Swap>();
          for (const [name, asked] of Object.entries(swap))
            swaps.set(name, await swapFor(services, work.thread, asked));
          return runAgain(services, work, { ...given, swaps, headers: c.req.raw.headers }, job);
        });
        return c.json(report, 200);
      },
    )
    .openapi(
      createRoute({
        method: "get",
        path: "/threads/{id}/method",
        tags,
        summary:
          "A method note for the thread, or for one `value`, written by code from the lineage",
        request: {
          params: threadParams,
          query: z.object({ value: z.string().max(200).optional() }),
        },
        responses: repliesWith("Markdown"),
      }),
      async (c) => {
        const work = await readWork(services, await threadOf(services, c));
        const { value } = c.req.valid("query");
        const actions = value
          ? lineageOf(work, (await work.thread.values.get(value)).name)
          : work.actions;
        return c.body(methodDocument(work, actions), 200, {
          "content-type": "text/markdown; charset=utf-8",
        });
      },
    )
    .openapi(
      createRoute({
        method: "get",
        path: "/threads/{id}/bundle",
        tags,
        summary:
          "All of the work: a report, a GeoPackage, CSVs, charts, and the recipe with its data",
        request: { params: threadParams },
        responses: repliesWith("A zip file"),
      }),
      (c) =>
        withWork(services, c, async (work, job) => {
          const { writeBundle } = await import("../report/bundle.ts");
          const name = sqlName(withoutSecrets(work.thread.title), new Set()).replaceAll("_", "-");
          return attachment(
            await writeBundle(services, work, job),
            `${name}.zip`,
            "application/zip",
          );
        }),
    );
}

async function swapFor(
  { threads }: HttpServices,
  thread: Thread,
  asked: SwapRequest,
): Promise<Swap> {
  const wanted = typeof asked === "string" ? { threadId: thread.name, value: asked } : asked;
  if ("library" in wanted) {
    const { name, version } = parseAlias(wanted.library.toLowerCase());
    return threads.libraryOf(thread.owner).get(name, version);
  }
  const { values } = await threads.open(thread.owner, wanted.threadId);
  const value = await values.get(wanted.value);
  if (value.origin.type !== "upload") {
    throw new Problem("wrong_kind", `${value.name} is not an upload, so it cannot be swapped in.`);
  }
  const { part, corrections: reading } = value.file ?? {};
  const name = String(value.origin.arguments.file);
  return { path: await values.originalFile(value), name, part, reading };
}
