import { createRoute } from "@hono/zod-openapi";
import { z } from "zod";
import { withScratch } from "../base/scratch.ts";
import { importFile } from "../formats/import.ts";
import { previewReading, rereadFile, undoReread } from "../formats/reread.ts";
import { readingPreviewSchema, uploadReplySchema } from "../wire/files.ts";
import { readingSchema } from "../wire/reading.ts";
import {
  createRouter,
  type HttpServices,
  jsonBody,
  replies,
  threadOf,
  threadParams,
  threadToWrite,
  valueParams,
} from "./router.ts";
import { receiveUpload } from "./upload-form.ts";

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
        summary: "Upload a file, or all the parts of a shapefile. Makes the thread if it is new.",
        request: {
          params: threadParams,
          query: z.object({
            hidden: z
              .stringbool()
              .optional()
              .describe("A new thread is not listed, and expires once idle."),
          }),
          body: { content: { "multipart/form-data": { schema: uploadForm } } },
        },
        responses: replies("What was stored, and what was guessed or is asked", uploadReplySchema),
      }),
      (c) =>
        withScratch(config.cacheDir, async (scratch) => {
          // Looked up first: a thread that is deleted while the file arrives stays deleted.
          const known = await threads.find(c.var.owner, c.req.valid("param").id);
          const { file, reading } = await receiveUpload(c.req.raw, scratch, config);
          const thread = known ?? (await threadToWrite(services, c, c.req.valid("query")));
          const options = { reading, signal: c.req.raw.signal };
          return c.json(await importFile(services, thread, file, options), 200);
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
    )
    .openapi(
      createRoute({
        method: "post",
        path: "/threads/{id}/files/{name}/preview",
        tags: ["Files"],
        summary: "See what reading it again would give. Nothing is stored.",
        request: { params: valueParams, body: jsonBody(readingSchema.strict()) },
        responses: replies("Its first rows, and what would be guessed", readingPreviewSchema),
      }),
      async (c) => {
        const thread = await threadOf(services, c);
        const value = await thread.values.get(c.req.valid("param").name);
        const corrections = c.req.valid("json");
        return c.json(
          await previewReading(services, thread, value, corrections, c.req.raw.signal),
          200,
        );
      },
    )
    .openapi(
      createRoute({
        method: "post",
        path: "/threads/{id}/files/{name}/undo",
        tags: ["Files"],
        summary: "Go back to the reading that this one corrected",
        request: { params: valueParams },
        responses: replies("The earlier value, now in use again", uploadReplySchema),
      }),
      async (c) => {
        const thread = await threadOf(services, c);
        const value = await thread.values.get(c.req.valid("param").name);
        return c.json(await undoReread(thread, value), 200);
      },
    );
}
