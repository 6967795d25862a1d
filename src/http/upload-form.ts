import { createWriteStream } from "node:fs";
import { pipeline } from "node:stream/promises";
import { Busboy } from "@fastify/busboy";
import { parseJson } from "../base/json.ts";
import { codeOf, describeIssues, Problem } from "../base/problem.ts";
import type { Scratch } from "../base/scratch.ts";
import { sameShapefile } from "../base/shapefile.ts";
import type { Config } from "../config/index.ts";
import { type LocalFile, tidyFileName } from "../formats/reading/read.ts";
import { zipParts } from "../formats/shapefile-parts.ts";
import { atMost, fileTooLarge } from "../outbound/download.ts";
import { type Reading, readingSchema } from "../wire/reading.ts";

/** Room for the form's boundaries and its other fields. */
const FORM_BYTES = 64_000;
const MAX_SHAPEFILE_PARTS = 12;
/** Corrections that are lists or objects are written as JSON. */
const JSON_FIELDS = ["types", "missing", "fillDown", "keepRows", "dropRows"];

/** Streams the form's file to disk. The parts of one shapefile become one archive. */
export async function receiveUpload(
  request: Request,
  scratch: Scratch,
  config: Config,
): Promise<{ file: LocalFile; reading: Reading }> {
  const { headers } = request;
  const limit = config.MAX_UPLOAD_MB * 1e6 + FORM_BYTES;
  if (Number(headers.get("content-length")) > limit) throw fileTooLarge(config);
  const malformed = (cause?: unknown) =>
    new Problem(
      "invalid_request",
      "Send one file, or the parts of one shapefile, as the field `file` of a multipart form.",
      {
        cause,
      },
    );
  const { body } = request;
  if (!body) throw malformed();

  const fields = new Map<string, unknown>();
  const files: LocalFile[] = [];
  const stem = await scratch("upload");
  let isTooMany = false;
  const stopped = new AbortController();
  const saving: Promise<unknown>[] = [];
  try {
    const form = new Busboy({
      headers: { "content-type": headers.get("content-type") ?? "" },
      limits: { fields: 32, fieldSize: 8000 },
    });
    form.on("field", (field, text) => {
      if (text) fields.set(field, JSON_FIELDS.includes(field) ? (parseJson(text) ?? text) : text);
    });
    form.on("file", (field, stream, name) => {
      const file = { name: tidyFileName(name ?? ""), path: `${stem}${files.length}` };
      const fits =
        files.length < MAX_SHAPEFILE_PARTS &&
        files.every((other) => sameShapefile(other.name, file.name));
      isTooMany ||= field === "file" && !fits;
      if (field !== "file" || !fits) return void stream.on("error", () => {}).resume();
      files.push(file);
      const saved = pipeline(stream, createWriteStream(file.path), { signal: stopped.signal });
      saving.push(saved);
      saved.catch((error) => form.destroy(error));
    });
    // Cancelling the body would close the connection before the refusal could be sent.
    await pipeline(body.values({ preventCancel: true }), atMost(limit, fileTooLarge(config)), form);
    await Promise.all(saving);
  } catch (error) {
    stopped.abort();
    throw error instanceof Problem || codeOf(error) === "ENOSPC" ? error : malformed(error);
  }
  const [first, second] = files;
  if (!first || isTooMany) throw malformed();
  const { data: reading, error } = readingSchema.safeParse(Object.fromEntries(fields));
  if (error) throw new Problem("invalid_request", describeIssues(error));
  return { file: second ? await zipParts(files, scratch) : first, reading };
}
