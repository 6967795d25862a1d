import { createRoute } from "@hono/zod-openapi";
import { stream } from "hono/streaming";
import { Problem } from "../base/problem.ts";
import { hasLogins } from "../config/index.ts";
import {
  modelChoiceSchema,
  modelListSchema,
  modelTrialSchema,
  pullRequestSchema,
} from "../wire/models.ts";
import { createRouter, type HttpServices, jsonBody, replies, repliesWith } from "./router.ts";

const trialRequestSchema = modelChoiceSchema
  .partial()
  .refine(({ model, apiKey, baseUrl }) => model || !(apiKey || baseUrl), {
    path: ["model"],
    error: "name the model that the key or address is for",
  });

export function modelRoutes({ models, config }: HttpServices) {
  return createRouter()
    .openapi(
      createRoute({
        method: "get",
        path: "/models",
        summary: "The model in use, and those that could be connected",
        responses: replies("Providers, and Ollama's models", modelListSchema),
      }),
      async (c) => c.json(await models.list(), 200),
    )
    .openapi(
      createRoute({
        method: "post",
        path: "/models/test",
        summary: "See whether a model can call a tool; with no `model`, the server's own",
        request: { body: jsonBody(trialRequestSchema) },
        responses: replies("Whether it works, and if not, why", modelTrialSchema),
      }),
      async (c) => {
        const { model, ...access } = c.req.valid("json");
        const choice = model ? { model, ...access } : undefined;
        return c.json(await models.test(choice, c.req.raw.signal), 200);
      },
    )
    .openapi(
      createRoute({
        method: "post",
        path: "/models/pull",
        summary: "Have Ollama download a model",
        request: { body: jsonBody(pullRequestSchema) },
        responses: repliesWith("JSON Lines: `progress` events, then `done` or `failed`"),
      }),
      (c) => {
        const { name } = c.req.valid("json");
        if (hasLogins(config)) {
          throw new Problem(
            "pull_refused",
            `On a server with logins, only its operator adds models. Ask them to run \`ollama pull ${name}\`.`,
            { status: 403 },
          );
        }
        c.header("content-type", "application/x-ndjson");
        c.header("cache-control", "no-store");
        return stream(c, async (lines) => {
          for await (const event of models.pull(name, c.req.raw.signal)) {
            await lines.writeln(JSON.stringify(event));
          }
        });
      },
    );
}
