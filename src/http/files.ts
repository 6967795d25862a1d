import { createWriteStream } from "node:fs";
import { pipeline } from "node:stream/promises";
import { Busboy } from "@fastify/busboy";
import { createRoute } from "@hono/zod-openapi";
import { z } from "zod";
import { codeOf, describeIssues, Problem } from "../base/problem.ts";
import { withScratch } from "../base/scratch.ts";
import type { Config } from "../config/index.ts";
import { importFile, rereadFile } from "../formats/import.ts";
import { atMost, fileTooLarge } from "../outbound/download.ts";
import { type Reading, readingSchema, uploadReplySchema } from "../wire/files.ts";
import {
  createRouter,
  type HttpServices,
  jsonBody,
  replies,
  threadOf,
  threadParams,
  valueParams,
} from "./router.ts";

/** Room for the form's boundaries and its other fields. */
const FORM_BYTES = 64_000;

// Plain JSON Schema, which is not validated: a validator would hold the whole file in memory.
const uploadForm = {
  type: "object",
  required: ["file"],
  properties: {
    file: { type: "string", format: "binary" },
    ...(z.toJSONSchema(readingSchema).properties as object),
  },
} satisfies object as { type: "object" };

export function fileRoutes(services: HttpServices) {
  const { config, threads } = services;

  return createRouter()
    .openapi(
      createRoute({
        method: "post",
        path: "/threads/{id}/files",
        tags: ["Files"],
        summary: "Upload a file. Makes the thread if it is new.",
        request: {
          params: threadParams,
          body: { content: { "multipart/form-data": { schema: uploadForm } } },
        },
        responses: replies("What was stored, and what was guessed", uploadReplySchema),
      }),
      (c) =>
        withScratch(config.cacheDir, async (scratch) => {
          const path = await scratch("upload");
          const { name, reading } = await receive(c.req.raw, path, config);
          const thread = await threads.openOrCreate(c.var.owner, c.req.valid("param").id);
          const options = { reading, signal: c.req.raw.signal };
          return c.json(await importFile(services, thread, { path, name }, options), 200);
        }),
    )
    .openapi(
      createRoute({
        method: "post",
        path: "/threads/{id}/files/{name}/reread",
        tags: ["Files"],
        summary: "Read an upload again, with corrections of what was guessed",
        request: { params: valueParams, body: jsonBody(readingSchema.strict()) },
        responses: replies("The new value", uploadReplySchema),
      }),
      async (c) => {
        const thread = await threadOf(services, c);
        const value = await thread.values.get(c.req.valid("param").name);
        return c.json(
          await rereadFile(services, thread, value, c.req.valid("json"), c.req.raw.signal),
          200,
        );
      },
    );
}

/** Streams the form's file to `path`. */
async function receive(
  request: Request,
  path: string,
  config: Config,
): Promise<{ name: string; reading: Reading }> {
  const { headers } = request;
  const limit = config.MAX_UPLOAD_MB * 1e6 + FORM_BYTES;
  if (Number(headers.get("content-length")) > limit) throw fileTooLarge(config);
  const malformed = (cause?: unknown) =>
    new Problem("invalid_request", "Send one file, as the field `file` of a multipart form.", {
      cause,
    });
  const { body } = request;
  if (!body) throw malformed();

  const fields = new Map<string, string>();
  const names: string[] = [];
  const stopped = new AbortController();
  let saved: Promise<unknown> | undefined;
  try {
    const form = new Busboy({
      headers: { "content-type": headers.get("content-type") ?? "" },
      limits: { fields: 32, fieldSize: 8000 },
    });
    form.on("field", (field, text) => void (text && fields.set(field, text)));
    form.on("file", (field, stream, name) => {
      if (field !== "file" || names.push(name ?? "") > 1)
        return void stream.on("error", () => {}).resume();
      saved = pipeline(stream, createWriteStream(path), { signal: stopped.signal });
      saved.catch((error) => form.destroy(error));
    });
    // Cancelling the body would close the connection before the refusal could be sent.
    await pipeline(body.values({ preventCancel: true }), atMost(limit, fileTooLarge(config)), form);
    await saved;
  } catch (error) {
    stopped.abort();
    // A client hears the refusal only if someone takes what it is still sending.
    body.pipeTo(new WritableStream()).catch(() => {});
    throw error instanceof Problem || codeOf(error) === "ENOSPC" ? error : malformed(error);
  }
  const [name, second] = names;
  if (name === undefined || second !== undefined) throw malformed();
  const { data: reading, error } = readingSchema.safeParse(Object.fromEntries(fields));
  if (error) throw new Problem("invalid_request", describeIssues(error));
  return { name, reading };
}
